"""Replay derives the referee's events again: trials, numbers and milestones alike."""

import json
from pathlib import Path

import pytest

import harness

FILE = """
trials = "clerk"
valid = [{ address = 0xC000, size = 2, equals = 0xC1E4 }]
[[number]]
name = "second"
address = 0xC018
[[milestone]]
name = "Served two"
when = [{ address = 0xC018, at_least = 2 }]
"""


@pytest.fixture
def log():
    """Turn 4 has a trial, a number and a milestone."""
    Path("all.toml").write_text(FILE, encoding="utf-8")
    return (
        harness.play("scribe", rom="clerk", seed=1, turns=5, milestones="all.toml", out="run").path
        / "events.jsonl"
    )


def place_of(kind, lines):
    return next(at for at, line in enumerate(lines) if (line["type"], line["turn"]) == (kind, 4))


def write(log, lines):
    log.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")


@pytest.mark.parametrize(
    ("kind", "change", "named"),
    [
        ("trial", {"outcome": "wrong"}, "trial 2 is"),
        ("number", {"value": 3}, "the number 'second' is"),
        ("milestone", {"of": 9}, "the milestone 'Served two' is"),
    ],
)
def test_a_ruling_that_is_changed_repeated_or_removed_is_found(log, kind, change, named):
    # Without its last line, which repeats the totals and would give the forgery away.
    *lines, _ = map(json.loads, log.read_text(encoding="utf-8").splitlines())
    at = place_of(kind, lines)
    for forged in ([lines[at] | change], [lines[at]] * 2, []):
        write(log, [*lines[:at], *forged, *lines[at + 1 :]])
        mismatch = harness.replay("run").mismatch
        assert mismatch.turn == 4 and mismatch.what.startswith(named)


@pytest.mark.parametrize("last", ["played", "trial", "number"])
def test_a_run_killed_while_it_was_scored_replays_and_so_does_its_fork(log, last):
    lines = list(map(json.loads, log.read_text(encoding="utf-8").splitlines()))
    write(log, lines[: place_of(last, lines) + 1])
    assert harness.replay("run")
    fork = harness.fork("run@4", turns=5)
    assert fork.totals.milestones == 1 and harness.replay(fork)
