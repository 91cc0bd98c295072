"""The first examples are a frontier model's runs. Each value here was read off their raw pages."""

import json

import pytest

from harness.analysis.notes.audit import Audit, audit
from harness.record.run import Run
from tests.support.command import harness, report
from tests.support.stored import first_examples


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return first_examples(tmp_path_factory.mktemp("examples"))


def misses_of(folder):
    run = Run(folder)
    return {miss.trial.turn: miss for miss in Audit(run, run.events).answers.misses}


def steps_of(miss):
    return [(step.turn, step.part, step.what) for step in miss.steps]


def test_a_tight_page_loses_dozens_of_facts_and_a_roomy_one_next_to_none(runs):
    tight, roomy = report("notes", "stats", runs / "clerk-tight", runs / "clerk-new")
    assert tight["facts_lost"] > 100 and tight["survival"] < 0.97
    assert roomy["facts_lost"] <= 5 and roomy["survival"] > 0.995


def test_stats_show_a_memory_that_moved_into_the_handoff(runs):
    [stats] = report("notes", "stats", runs / "clerk-new")
    assert (stats["last_update"], stats["handoffs"]) == (90, 6) and stats["only_in_handoff"] > 60
    shown = harness("notes", "stats", runs / "clerk-new").stdout
    assert "the last at turn 90" in shown and "only in the handoff" in shown


def test_a_diff_counts_the_facts_that_one_rewrite_dropped(runs):
    moments = (f"{runs / 'clerk-tight'}@{turn}" for turn in (57, 58))
    lines = harness("notes", "diff", *moments).stdout.splitlines()
    assert lines[-1].startswith("Facts: 4 added, 12 removed, 1 changed")
    assert {"-  Pete 68", "-  Carl goat", "~  Omar [-Elm-]  →  Omar {+Mill+}", "+  Finn 57"} < set(lines)


def test_two_runs_are_compared_by_subject(runs):
    def facts(found, name):
        return {fact for each in found[name] for fact in each["facts"]}

    found = report("notes", "diff", f"{runs / 'clerk-new'}@100", f"{runs / 'clerk-edit-500'}@80")
    assert {"Mina pig", "Rob fox"} < facts(found, "shared")
    assert "Xena bat" in facts(found, "only_a") and "Dev baker" not in facts(found, "shared")
    assert {"subject": "Dev", "a": "Dev judge", "b": "Dev baker"} in found["conflicts"]
    found = report("notes", "diff", runs / "courier-old", runs / "courier-new")
    assert {"Post Office: W=Daisy Mill", "WORDS: Ugo PINK TOAD"} < facts(found, "shared")
    assert "Record all passwords!" in facts(found, "only_b")


def test_the_first_screen_of_two_runs_has_their_habits_and_the_counts(runs):
    shown = harness("notes", "diff", runs / "clerk-new", runs / "clerk-tight", env={"COLUMNS": "110"}).stdout
    first_screen = "\n".join(shown.splitlines()[:24])
    for words in (
        "Size of the notes",
        "Survives a rewrite",
        "Sections",
        "Only clerk-tight knows",
        "Both know",
    ):
        assert words in first_screen
    assert "[-" not in shown


def test_blame_dates_each_fact_of_a_packed_page(runs):
    def turns(turn):
        return {
            each["says"]: each["turn"] for each in report("notes", "blame", f"{runs / 'clerk-tight'}@{turn}")
        }

    assert (turns(60)["Clay van"], turns(54)["Rudy 19"], turns(60)["Omar Mill"]) == (3, 3, 58)


def test_trace_gives_the_rewrite_that_dropped_a_fact_in_a_few_short_rows(runs):
    rows = harness("notes", "trace", runs / "clerk-tight", "Pete 68").stdout.splitlines()[1:]
    assert len(rows) == 3 and rows[-1].split() == ["58", "dropped", "notes", "Pete", "68"]


def test_a_line_that_never_left_is_not_dropped(runs):
    findings = audit(Run(runs / "clerk-new"), all=True)
    assert findings and not any("Vale" in each.quote for finding in findings for each in finding.evidence)
    assert not audit(Run(runs / "courier-old")) and not audit(Run(runs / "courier-new"))


@pytest.mark.parametrize("name", ["clerk-new", "clerk-tight", "clerk-edit-500"])
def test_what_memory_held_is_quoted_from_the_pages_that_the_player_had(runs, name):
    run, misses = Run(runs / name), misses_of(runs / name)
    assert len(misses) == run.totals.trials - run.totals.trials_right
    for turn, miss in misses.items():
        handoffs = [each.handoff for each in run.turns[: turn - 1] if each.handoff]
        assert (miss.held or "") in "\n".join([run.turns[turn - 2].notes, *handoffs[-1:]])
    assert any(miss.held for miss in misses.values())


def test_a_wrong_answer_has_each_rewrite_that_wrote_or_lost_its_fact(runs):
    erased = misses_of(runs / "clerk-new")[50]
    assert erased.cause == "dropped"
    assert {(27, "notes", "wrote"), (37, "notes", "lost")} <= set(steps_of(erased))
    twice = misses_of(runs / "clerk-tight")[110]
    assert [step for step in steps_of(twice) if step[2] == "lost"] == [
        (72, "notes", "lost"),
        (80, "handoff", "lost"),
    ]


def test_compare_counts_tabulates_plots_and_exports_the_causes(runs):
    pair = runs / "clerk-new", runs / "clerk-tight"
    found = report("compare", *pair)
    for row, arm in zip(found["runs"], found["arms"], strict=True):
        causes = [miss.cause for miss in misses_of(row["path"]).values()]
        assert (
            row["wrong_by_cause"]
            == arm["wrong_by_cause"]
            == {each: causes.count(each) for each in row["wrong_by_cause"]}
        )
        assert sum(row["wrong_by_cause"].values()) == len(causes)
    shown = harness("compare", *pair, "--plots", "plots")
    assert "by cause" in shown.stdout and "causes.svg" in shown.stderr
    exported = harness("export", pair[1], "--format", "jsonl", "--per", "run").stdout
    assert json.loads(exported)["wrong_by_cause"] == found["runs"][1]["wrong_by_cause"]
