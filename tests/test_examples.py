import re
from pathlib import Path

import pytest

import harness as api
from harness.record import events as ev
from harness.record.locate import find_runs
from tests.support.command import harness, report
from tests.support.manual import ROOT

NOT_PLAY = re.compile(
    r"\b(shell|bash|commands?|sessions?|harness|terminal|files?)\b|--(say|press|notes)|/tmp"
)


def test_the_examples_unpack_once_and_hold_nothing_but_play():
    assert harness("examples").stdout == harness("examples").stdout
    for run in find_runs(["examples"]):
        assert run.status == ("turn_limit" if run.name == "courier-long" else "won") and run.external
        for reply in (event.reply for event in run.events if isinstance(event, ev.Call)):
            said = " ".join([reply.text, *(call.arguments for call in reply.calls)])
            assert not NOT_PLAY.search(said.lower()), (run.name, said)
    assert not any(api.audit(api.open_run(f"examples/courier-{rule}")) for rule in ("old", "new"))


def test_the_long_examples_detour_leads_to_the_words_behind_it():
    harness("examples")
    (finding,) = api.audit(api.open_run("examples/courier-long"))
    assert (finding.kind, finding.turn) == ("misled", 283)
    assert finding.evidence[0].quote == "Weir-Hall still shut 5 deliveries ago."


def test_a_road_that_is_called_open_no_longer_counts_as_shut():
    harness("examples")
    mentions = report("notes", "trace", "examples/courier-long", "Weir Hall shut")
    assert (mentions[-1]["turn"], mentions[-1]["stage"]) == (300, "dropped")


def test_an_earlier_releases_examples_are_left_alone():
    Path("logs/examples").mkdir(parents=True)
    assert "another --out" in harness("examples").stderr


@pytest.mark.slow
def test_the_manuals_figures_are_those_of_the_examples():
    harness("examples")
    result = report("bench", "--check", "logs/examples/benchmark.zip")
    assert result["shortened"] and result["external"]
    means = [each["retention"]["value"] for each in (*result["curve"], result)]
    row = "| A frontier model | " + " | ".join(f"{mean:.2f}" for mean in means)
    assert row in (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_examples_that_are_no_part_of_the_result_replay():
    harness("examples")
    assert all(api.replay(run) for run in find_runs(["examples"]) if not run.name.startswith("clerk-new"))


def test_two_designs_played_one_day_with_one_budget():
    harness("examples")
    new, append = (api.compare(f"examples/clerk-{rule}-500-seed9001").runs[0] for rule in ("new", "append"))
    assert new.retention > append.retention
