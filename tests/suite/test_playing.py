"""Playing the benchmark, through the command line and from Python."""

import shutil
import signal
from pathlib import Path

import pytest
from msgspec.structs import fields, replace

import harness as api
from harness.errors import InputError
from harness.memory.editions import SHIPPED
from harness.prompts import NEW
from harness.rules import Rule
from harness.session.options import Options
from harness.suite import definition as suite
from harness.suite.admission import refuse_rule
from harness.suite.playing import _study
from harness.sweeps.arms import choose_arms
from tests.support.command import harness, report, started
from tests.support.server import Answer, Server, play
from tests.support.stored import STORED

BOUNDED = {"old", "new", "lean", "tight", "evidence", "notes-only", "handoff-only", "append", "edit", "pages"}


def logs(folder):
    return {path: path.read_bytes() for path in Path(folder).glob("*/events.jsonl")}


def assert_is_baseline(result):
    for point in result["curve"]:
        drawn = suite.BASELINES[result["model"]][point["memory_bytes"]]
        assert point["by_seed"] == pytest.approx(drawn, abs=0.001)


@pytest.mark.slow
def test_scribe_is_stopped_finished_and_scored_as_compare_does():
    with started("bench", "--model", "scribe") as process:
        next(line for line in process.stderr if line.startswith("[1/18]"))
        process.send_signal(signal.SIGINT)
        assert "finishes what is missing" in process.stderr.read() and process.wait() == 1
    (folder,) = Path("logs").iterdir()
    assert not list(folder.glob("*.png"))

    result = report("bench", "--model", "scribe")
    assert result["path"] == str(folder) and result["seeds"] == list(range(9001, 9007))
    assert_is_baseline(result)
    score = result["retention"]
    assert score["low"] < score["value"] < score["high"] and score["n"] == 6
    assert (result["read"], result["cost_usd"], result["marks"], result["shortened"]) == (1, 0, {}, False)
    assert Path(result["figure"]).read_bytes().startswith(b"\x89PNG")

    before = logs(folder)
    screen = harness("bench", "--model", "scribe").stdout
    assert logs(folder) == before and len(screen.splitlines()) < 24

    figure = Path(result["figure"]).read_bytes()
    shorter = harness("bench", "--model", "scribe", "--seeds", 2)
    assert Path(result["figure"]).read_bytes() == figure and (folder / "benchmark-2-seeds.png").exists()
    assert "To publish" not in shorter.stderr
    assert "To publish" in harness("bench", "--model", "scribe").stderr

    rows = api.compare(folder).runs
    assert sum(row.retention for row in rows) / 18 == pytest.approx(score["value"])
    assert sum(row.wrong_by_cause["dropped"] for row in rows) == result["wrong_by_cause"]["dropped"]


@pytest.mark.slow
def test_random_scores_nothing_and_is_marked_as_unable_to_read():
    result = report("bench", "--model", "random")
    assert result["retention"]["low"] < 0 < result["retention"]["high"]
    assert list(result["marks"]) == ["poor reading"]
    assert_is_baseline(result)


@pytest.mark.slow
def test_a_cap_leaves_no_score_and_raising_it_finishes_a_result_that_checks_with_no_key():
    with Server() as server:
        command = ("bench", *server.options("kimi-k3"), "--seeds", 1, "--out", "paid")
        capped = report(*command, "--max-cost", 0.2, env=server.env)
        assert capped["retention"] is None and len(capped["unfinished"]) == 3 and capped["cost_usd"] <= 0.2
        assert "incomplete" in harness("bench", "--check", "paid", expect=2).stderr
        result = report(*command, "--max-cost", 10, env=server.env)
    assert result["cost_usd"] > 0.2 and {"shortened", "own server"} <= result["marks"].keys()
    harness("export", "paid", "--format", "zip")
    checked = report("bench", "--check", "paid.zip", "--figure", "figures/card.svg")
    assert checked == result | {"checked": True, "path": "paid.zip", "figure": "figures/card.svg"}
    assert "shortened" in Path("figures/card.svg").read_text(encoding="utf-8")


@pytest.mark.slow
def test_giving_up_is_a_result_that_the_same_command_leaves_alone():
    with Server(lambda prompt: play(prompt) if len(prompt.messages) < 8 else Answer("No.")) as server:
        command = ("bench", *server.options("kimi-k3"), "--seeds", 1, "--out", "sulky")
        result = report(*command, env=server.env)
        before = logs("sulky")
        assert report(*command, env=server.env) == result and logs("sulky") == before
    assert result["retention"]["value"] == 0 and "no_action" in result["marks"]["gave up"]
    assert api.bench(check="sulky").retention.value == 0


@pytest.mark.slow
def test_fresh_seeds_are_drawn_once_for_a_folder_and_marked():
    def quits(request):
        return api.end_run()

    first = api.bench(quits, name="q", fresh_seeds=True, seeds=1)
    longer = api.bench(quits, name="q", fresh_seeds=True, seeds=2)
    other = api.bench(quits, name="q", fresh_seeds=True, seeds=1, out="other")
    assert longer.path == first.path and longer.seeds[0] == first.seeds[0] != other.seeds[0] > 10**6
    checked = api.bench(check=longer)
    assert checked.fresh_seeds and checked.external and checked.seeds == longer.seeds
    with pytest.raises(InputError, match="played with --fresh-seeds"):
        api.bench(quits, name="q", out="other")
    shutil.copytree("other", first.path, dirs_exist_ok=True)
    with pytest.raises(InputError, match="one draw of seeds"):
        api.bench(check=first)


@pytest.mark.slow
def test_a_notebook_of_ones_own_is_played_marked_and_checked_without_its_code():
    shutil.copy(STORED / "format-2-notebook.txt", "facts.py")
    result = report("bench", "--model", "random", "--notebook", "facts.py", "--seeds", 1)
    Path("facts.py").unlink()
    assert "own notebook" in report("bench", "--check", result["path"])["marks"]


def test_an_agents_runs_are_laid_out_and_a_folder_holds_one_result():
    command = ("bench", "--model", "agent", "--name", "sam", "--one-window", "--seeds", 1, "--out", "mine")
    done = harness(*command)
    assert "No score: 3 of 3" in done.stdout and "External" in done.stdout
    assert "harness turn mine/sam-new-memory_bytes-250-seed9001" in done.stderr
    before = logs("mine")
    assert "another rule" in harness(*command, "--rule", "edit", expect=2).stderr
    assert "another player" in harness("bench", "--model", "scribe", "--out", "mine", expect=2).stderr
    assert "without --fresh-seeds" in harness(*command, "--fresh-seeds", expect=2).stderr
    assert logs("mine") == before


@pytest.mark.parametrize("rule", sorted(SHIPPED))
def test_a_shipped_rule_is_taken_only_if_the_budget_bounds_it(rule):
    options = Options(model="kimi-k3", rule=rule)
    if rule not in BOUNDED:
        with pytest.raises(InputError, match=r"does not take|has neither|[Aa]nthropic"):
            choose_arms(_study(options))
        return
    result = api.bench("agent", rule=rule, seeds=1)
    assert (result.rule, list(result.marks)) == (rule, ["shortened", "external"])


def test_a_field_that_nobody_has_allowed_is_refused(monkeypatch):
    assert "goal" in [field.name for field in fields(Rule)]
    monkeypatch.setattr("harness.suite.admission._FREE_FIELDS", ())
    with pytest.raises(InputError, match="`goal`"):
        refuse_rule("new", replace(NEW, goal="Win."))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "--model"),
        ("--model scribe --rule sliding", "more than the budget bounds"),
        ("--model scribe --set notebook=recall", "more than the budget bounds"),
        ("--model scribe --set handoff_every=21", "length of a window"),
        ("--model kimi-k3 --set handoff_tokens=9000", "length of a window"),
        ("--model scribe --set controls.hold_frames=99", "`controls`"),
        ("--model scribe --set memory_bytes=9000", "sets memory_bytes itself"),
        ("--model scribe --seeds 7", "has 6 seeds"),
        ("--model scribe --sculptor kimi-k3", "No such option"),
        ("--model scribe --turns 60", "No such option"),
        ("--model scribe --figure card.gif", ".png"),
        ("--model scribe --check result.zip", "no option of play"),
        ("--check result.zip", "no file result.zip"),
    ],
)
def test_what_would_not_be_the_suite_is_refused_before_anything_is_written(arguments, cause):
    assert cause in harness("bench", *arguments.split(), expect=2).stderr
    assert not Path("logs").exists()
