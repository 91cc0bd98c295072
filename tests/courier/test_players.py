"""Courier can be won with memory, and not without."""

import pytest
from msgspec.structs import replace

from harness.api import play
from tests.support.courier_game import MILESTONES, stage_after, winning_turns
from tests.support.courier_notes import read_notes, write_notes
from tests.support.courier_player import blanked_player, courier_player


@pytest.mark.parametrize(
    ("rom", "seed", "rule", "other_rom"),
    [("courier", 1, "new", "courier-gba"), ("courier-gba", 2**32 - 1, "lean", "courier")],
)
def test_the_scripted_player_wins_and_its_presses_win_on_the_other_console(
    solved, rom, seed, rule, other_rom
):
    run = solved(rom, seed, rule)
    turns = winning_turns(run)
    assert 300 <= len(turns) <= 600
    assert max(len(turn.buttons) for turn in turns) <= 5
    assert all(event.settled for event in run.events if hasattr(event, "settled"))
    assert stage_after(other_rom, seed, turns) == MILESTONES


def test_its_notes_are_short_and_give_up_the_false_belief(solved):
    pages = [turn.notes for turn in solved().turns]
    assert max(len(page.encode()) for page in pages) < 4000
    assert all(write_notes(read_notes(page)) == page for page in pages)
    assert any("who keeps the lighthouse" in page for page in pages)
    assert "who keeps the lighthouse" not in pages[-1]


@pytest.mark.parametrize("rom", ["courier", "courier-gba"])
def test_it_stalls_when_its_notes_and_handoffs_are_blanked(rom):
    run = play(blanked_player, rom=rom, seed=1, turns=400, out="run")
    assert all(turn.buttons for turn in run.turns)
    assert 1 <= stage_after(rom, 1, run.turns[:150]) == stage_after(rom, 1, run.turns) <= 3


def test_misremembered_words_cost_a_long_detour_and_not_the_game(solved):
    healthy = winning_turns(solved())
    teller, right = list(read_notes(healthy[-1].notes).words.items())[2]
    wrong = ("BLUE " if right.startswith("RED") else "RED ") + right.split()[1]
    slips = []

    def slips_once(request):
        """Writes down the wrong colour for the words that the keeper will ask for."""
        reply = courier_player(request)
        if slips or not reply.calls or right not in reply.calls[0].arguments:
            return reply
        notes, press = reply.calls
        slips.append(replace(notes, arguments=notes.arguments.replace(right, wrong)))
        return replace(reply, calls=(*slips, press))

    turns = winning_turns(play(slips_once, rom="courier", seed=1, turns=600, out="run"))
    assert any(f"Get the words from {teller}" in turn.text for turn in turns)
    assert len(turns) > len(healthy) + 60


def test_random_passes_two_milestones_at_most():
    run = play("random", rom="courier", seed=0, turns=2000, out="run")
    assert len(run.turns) == 2000
    assert stage_after("courier", 0, run.turns) <= 2
