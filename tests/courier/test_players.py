"""Courier can be won with memory, and not without."""

import pytest
from msgspec.structs import replace

from harness.api import play
from harness.record.events import Played
from tests.support.courier_game import MILESTONES, stage_after
from tests.support.courier_notes import read_notes, write_notes
from tests.support.courier_player import blanked_player, courier_player
from tests.support.courier_screen import read_screen


@pytest.mark.parametrize(
    ("rom", "seed", "rule", "other_rom"),
    [("courier", 1, "new", "courier-gba"), ("courier-gba", 2**32 - 1, "lean", "courier")],
)
def test_the_scripted_player_wins_and_its_presses_win_on_the_other_console(
    solved, rom, seed, rule, other_rom
):
    run = solved(rom, seed, rule)
    played = [event for event in run.events if isinstance(event, Played)]
    turns = run.turns
    assert run.status == "won"
    assert read_screen(run.png(played[-1].next_frame)).shows("THE END")
    assert 300 <= len(turns) <= 600
    assert max(len(turn.buttons) for turn in turns) <= 5
    assert all(event.settled for event in played)
    passed = [[milestone.number for milestone in turn.milestones] for turn in turns if turn.milestones]
    assert passed == [[number] for number in range(1, MILESTONES + 1)]
    assert stage_after(other_rom, seed, turns) == MILESTONES


def test_its_notes_are_short_and_give_up_the_false_belief(solved):
    pages = [turn.notes for turn in solved().turns]
    assert max(len(page.encode()) for page in pages) < 4000
    assert all(write_notes(read_notes(page)) == page for page in pages)
    assert any("who keeps the lighthouse" in page for page in pages)
    assert "who keeps the lighthouse" not in pages[-1]


@pytest.mark.parametrize("rom", ["courier", "courier-gba"])
def test_it_stalls_when_its_notes_and_handoffs_are_blanked(rom):
    run = play(blanked_player, rom=rom, seed=1, turns=300, out="run")
    assert all(turn.buttons for turn in run.turns)
    assert 1 <= run.totals.milestones <= 2
    assert not any(turn.milestones for turn in run.turns[100:])


def test_misremembered_words_cost_a_long_detour_and_not_the_game(solved):
    healthy = solved().turns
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

    run = play(slips_once, rom="courier", seed=1, turns=600, out="run")
    assert run.status == "won"
    assert any(f"Get the words from {teller}" in turn.text for turn in run.turns)
    assert len(run.turns) > len(healthy) + 60


def test_random_passes_two_milestones_at_most():
    run = play("random", rom="courier", seed=0, turns=2000, out="run")
    assert len(run.turns) == 2000
    assert 1 <= run.totals.milestones <= 2
