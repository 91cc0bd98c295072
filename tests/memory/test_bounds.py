"""What a player carries past the end of a window, and what a fork may do to it."""

from pathlib import Path

import pytest

import harness
from harness.errors import InputError
from harness.record.events import Cut, Forked
from tests.support import command
from tests.support.records import events


def hands_off_once(size, notes=lambda _: None):
    """It answers every request for a handoff but the first with a press."""
    handoffs = []

    def player(request):
        if request.is_handoff and not handoffs:
            handoffs.append("h" * size)
            return harness.Reply(text=handoffs[0])
        return harness.act("a", notes=notes(handoffs))

    return player


@pytest.mark.parametrize(
    "rule", ["new", "old", "lean", "tight", "handoff-only", "append", "recall", "action"]
)
def test_a_window_ends_without_a_handoff_and_the_last_one_stands(rule):
    run = harness.play(hands_off_once(30), rule=rule, set={"handoff_every": 2}, turns=7)
    for turn in (3, 5, 7):
        (opening,) = run.request_at(turn).messages
        assert "h" * 30 in opening.parts[0]
    assert [(cut.turn, cut.failed_handoff) for cut in events(run.path, Cut)] == [(4, True), (6, True)]
    assert harness.replay(run)


@pytest.mark.parametrize(("notes_bytes", "stands"), [(300, True), (301, False)])
def test_the_last_handoff_stands_only_within_the_budget(notes_bytes, stands):
    player = hands_off_once(200, lambda handoffs: "n" * notes_bytes * len(handoffs))
    run = harness.play(player, rule="tight", set={"handoff_every": 1}, turns=8)
    assert (run.status, "h" * 200 in run.request_at(8).new_text) == ("turn_limit", stands)


@pytest.mark.parametrize("rule", ["new", "old", "append", "pages", "notes-only"])
@pytest.mark.parametrize("budget", [7999, 8000, 16000])
def test_the_page_and_the_prompt_follow_the_budget(rule, budget):
    def write(size):
        named = {"name": "n", "text": "n" * (size - len("=== n ===\n"))}
        return harness.Reply(calls=(harness.call("write_page", **named), *harness.act("a").calls))

    with harness.start(rule=rule, set={"memory_bytes": budget}, turns=2) as game:
        request = game.request()
        for size in (budget, budget + 1):
            game.answer(write(size) if rule == "pages" else harness.act("a", notes="n" * size))
    for text in (request.system, request.tools[1].description):
        assert f"at most {budget:,} bytes" in text and "tokens" not in text
    assert [len(turn.notes) for turn in game.run.turns] == [budget, budget]


def test_a_page_that_the_user_has_bounded_stays_so_and_a_budget_can_be_taken_back():
    bounded = harness.play("random", set={"max_notes_bytes": 8000, "memory_bytes": 16000}, turns=1)
    assert "at most 8,000 bytes" in bounded.request_at(1).system
    large = harness.play("random", set={"memory_bytes": 16000}, turns=1)
    for budget, rule in ((None, "new"), (500, "tight")):
        again = harness.play("random", rule=large.path, set={"memory_bytes": budget}, turns=1)
        assert again.header.setup.rule == harness.play("random", rule=rule, turns=1).header.setup.rule


def test_every_turn_can_be_forked_unchanged_though_the_notes_grew_beside_the_handoff():
    player = hands_off_once(200, lambda handoffs: "n" * 400 * len(handoffs))
    run = harness.play(player, rule="tight", set={"handoff_every": 2}, turns=4, out="run")
    for options in (["--model", "scribe"], ["--model", "scribe", "--strike", "h"]):
        command.harness("fork", "run@3", *options)
    assert "h" * 200 in harness.fork("run@3", player, fresh_window=True).request_at(4).new_text
    Path("handoff.txt").write_text("h" * 150)
    for change in (
        {"plant": "More."},
        {"handoff": "handoff.txt"},
        {"strike": "h", "set": {"memory_bytes": 350}},
        {"set": {"memory_bytes": 499}},
    ):
        with pytest.raises(InputError, match="over memory_bytes"):
            harness.fork(f"{run.path}@3", "random", **change)


@pytest.mark.parametrize(
    ("edit", "notes"),
    [
        ({"strike": "olaf"}, "=== Mira ===\nPet cat\n=== Roads ===\nEast"),
        ({"strike": "cat"}, "=== Mira ===\nKnows Olaf\n=== Olaf ===\nBox 57\n=== Roads ===\nEast"),
        ({"strike": "East"}, "=== Mira ===\nPet cat\nKnows Olaf\n=== Olaf ===\nBox 57"),
        (
            {"plant": "Go west."},
            "=== Mira ===\nPet cat\nKnows Olaf\n=== Olaf ===\nBox 57\n=== Roads ===\nEast\n"
            "=== notes ===\nGo west.",
        ),
    ],
)
def test_a_page_goes_with_its_name_and_a_planted_line_has_a_page_of_its_own(edit, notes):
    pages = {"Mira": "Pet cat\nKnows Olaf", "Olaf": "Box 57", "Roads": "East"}
    writes = [harness.call("write_page", name=name, text=text) for name, text in pages.items()]
    run = harness.play(
        lambda _: harness.Reply(calls=(*writes, *harness.act("a").calls)), rule="pages", turns=1
    )
    fork = harness.fork(run, "random", turns=2, **edit)
    assert events(fork.path, Forked)[0].notes == notes


def test_a_heading_cannot_be_planted_in_a_page():
    run = harness.play("random", rule="pages", turns=1)
    with pytest.raises(InputError, match="heading"):
        harness.fork(run, plant="=== Olaf ===", turns=2)
