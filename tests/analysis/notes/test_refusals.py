"""Writes that the rule refused, in every report."""

import json
import re
from pathlib import Path

import pytest

from harness import api
from harness.analysis.notes.stats import notes_stats
from harness.export.rows import rows
from harness.record.run import Run
from tests.support import playing
from tests.support.command import harness, report
from tests.support.server import Answer, Call, Server, in_order, notes, press

LONG, SHORT = "x" * 501, "The door is east."
PAGES = [LONG, SHORT, LONG, 7]


def tight_run(*answers, turns=4, **options):
    with Server(in_order(*answers)) as server:
        rule = playing.rule_file(max_notes_bytes=500, handoff_every=4)
        return playing.play(server, rule=rule, turns=turns, out="run", **options)


def test_every_report_counts_them():
    run = tight_run(*(Answer(calls=[notes(page), press("a")]) for page in PAGES))
    [stats] = report("notes", "stats", "run")
    assert (stats["updates"], stats["refused_writes"], stats["over_budget"]) == (1, 3, 2)
    log = harness("notes", "log", "run").stdout.splitlines()
    assert log[1] == "The rule refused 3 writes of the notes."
    assert [line.split()[0] for line in log[3:]] == ["refused", "1", "refused", "refused"]
    assert report("notes", "diff", "run@1", "run")["refused_writes"] == {"old": 1, "new": 3}
    assert api.audit(run)[0].text == "The rule refused 3 of 4 writes, 2 as too long."
    assert [row["refused_writes"] for row in rows(run, run.events)] == [1, 0, 1, 1]
    shown = " ".join(harness("compare", "run").stdout.split())
    assert "notes over budget 2.0 notes writes refused 3.0" in shown and "run (3 of 4)" in shown


def test_json_mode():
    answers = [Answer(json.dumps({"notes": page, "buttons": ["a"]})) for page in [*PAGES[:3], None]]
    stats = notes_stats(tight_run(*answers, tool_mode="json"))
    assert (stats.updates, stats.refused_writes, stats.over_budget) == (1, 2, 2)


def test_each_write_of_a_reply_or_a_handoff_counts_and_a_discarded_reply_does_not():
    run = tight_run(
        Answer(calls=[notes(LONG), press("a")], stop="cut_off"),
        Answer(calls=[notes(LONG), notes(SHORT), notes(LONG), Call("other", "{}"), press("a")]),
        *[Answer(calls=[press("a")])] * 3,
        Answer(calls=[notes(LONG)]),
    )
    assert [row["refused_writes"] for row in rows(run, run.events)] == [2, 0, 0, 1]


def test_a_fork_reads_each_turn_by_the_rule_that_was_in_force():
    with Server(lambda prompt: Answer(calls=[notes(LONG), press("a")])) as server:
        playing.play(server, rule=playing.rule_file(max_notes_bytes=500), turns=2, out="run")
        address = ["--base-url", server.base_url("kimi-k3")]
        harness("fork", "run@2", "--rule", "new", "--turns", 3, "--out", "fork", *address, env=server.env)
    assert [row["refused_writes"] for row in rows(Run("fork"), Run("fork").events)] == [1, 1, 0]
    assert notes_stats(Run("fork")).refused_writes == 2
    assert api.compare("fork").runs[0].notes.refused_writes == 0


@pytest.mark.parametrize(("name", "refused"), [("feedback", 2), ("gated-sculptor", 0)])
def test_stored_runs_of_format_1(name, refused):
    run = Run(Path(__file__).parents[2] / "stored_runs/format-1-more" / name)
    assert notes_stats(run).refused_writes == refused


def test_stats_count_failed_handoffs_and_calls_of_unknown_tools():
    def player(request):
        guess = [] if request.is_handoff else [api.call("save_memory", text="Key: shed")]
        return api.Reply(calls=(*guess, api.call("press_button", buttons=["a"])))

    api.play(player, rom="courier", set={"handoff_every": 2}, turns=5, out="run")
    [stats] = report("notes", "stats", "run")
    assert (stats["failed_handoffs"], stats["unknown_tool_calls"]) == (2, 5)
    assert re.search(
        r"Failed handoffs +2\b.*\nCalls of unknown tools +5\b", harness("notes", "stats", "run").stdout
    )
