"""A run names whoever really played it, under what, and how it ended."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import harness as package
from harness.errors import InputError
from harness.record.locate import find_runs
from harness.session.named_rules import find_rule
from tests.support.command import harness, report
from tests.support.playing import play, rule_file
from tests.support.records import contents, edit_event, edit_header
from tests.support.server import ENV, Answer, Server, notes, press
from tests.support.stored import copy_of


def pressing(button, request):
    return package.act(button)


def presser(button):
    return lambda request: package.act(button)


def test_only_the_player_that_played_a_run_resumes_it():
    with Server() as server:
        hosted = play(server, turns=1)
    own = package.play(presser("a"), turns=1)
    before = contents(Path("logs"))
    for run, player in [(hosted, presser("a")), (own, partial(pressing, "a"))]:
        with pytest.raises(InputError, match="Fork"):
            package.resume(run, player, turns=2)
    assert contents(Path("logs")) == before
    assert package.resume(own, presser("a"), turns=2).totals.turns == 2
    assert package.resume(own, partial(pressing, "b"), name="<lambda>", turns=3).totals.turns == 3


def test_functions_that_are_given_one_name_are_one_arm():
    runs = [package.play(presser(button), name="mine", turns=1, seed=ord(button)) for button in "ab"]
    assert [(arm.name, arm.runs) for arm in package.compare(*runs).arms] == [("mine / new", 2)]


@pytest.mark.parametrize("base", ["old", "new"])
def test_the_prompt_states_the_real_bound(base):
    with Server(keep=True) as server:
        play(server, turns=1, rule=rule_file(base=base, max_notes_bytes=500))
    (prompt,) = server.prompts
    for text in (prompt.system, prompt.tools[1]["description"]):
        assert "at most 500 bytes" in text and "1,000" not in text
    shown = harness("rules", "show", "quick.toml").stdout
    Path("edited.toml").write_text(
        shown.replace("max_notes_bytes = 500", "max_notes_bytes = 300"), encoding="utf-8"
    )
    assert "at most 300 bytes" in find_rule("edited.toml")[1].prompts.memory


@pytest.mark.parametrize(
    "command",
    [
        "--model random --rom courier --rom=courier-gba",
        "sweep --model random --turns 1 --turns 2",
        "fork a@1 --effort low --effort high",
        "--model random --model explorer",
        "--model random --seed 1 --seed 2",
        "export run --format csv --format jsonl",
    ],
)
def test_no_repeated_option_is_dropped(command):
    assert "more than once" in harness(*command.split(), expect=2).stderr


def test_a_fork_says_what_it_forgets_and_has_a_matched_control():
    with Server(keep=True) as server:
        play(server, turns=4, out="run")
        said = harness("fork", "run@3", "--rule", "old", env=ENV).stderr
        harness("fork", "run@3", "--fresh-window", env=ENV)
        assert "keeps the conversation" in harness("fork", "run@3", env=ENV).stderr
    assert "forgets the 3 turns" in said and "--fresh-window" in said
    changed, control, plain = server.prompts[-3:]
    assert changed.messages == control.messages != plain.messages


def edit_outcome(run, **fields):
    edit_event(run, "ended", 2, lambda event: event.update(fields))


def add_a_win(run):
    log = run / "events.jsonl"
    *before, last = log.read_text("utf-8").splitlines(keepends=True)
    win = {"type": "milestone", "turn": 2, "name": "The end", "number": 1, "of": 1, "final": True}
    log.write_text("".join([*before, json.dumps(win), "\n", last]), encoding="utf-8")
    edit_event(
        run, "ended", 2, lambda event: event["totals"].update(milestones=1) or event.update(outcome="won")
    )


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (partial(edit_outcome, outcome="won"), "outcome `won`"),
        (partial(edit_outcome, outcome="cost_limit"), "outcome `cost_limit`"),
        (partial(edit_outcome, limits={"turns": 9}), "other limits"),
        (partial(edit_header, change=lambda header: header["setup"].update(rule_name="old")), "called 'old'"),
        (
            partial(edit_header, change=lambda header: header["setup"]["model"].update(name="kimi-k3")),
            "called 'kimi-k3'",
        ),
        (add_a_win, "no milestone file"),
    ],
)
def test_replay_checks_whatever_follows_from_the_log(edit, named):
    edit(package.play("random", turns=2, milestones="none", out="run").path)
    assert named in harness("replay", "run", expect=1).stdout


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"turns": 2.0}, "turns=2.0"),
        ({"turns": True}, "turns=True"),
        ({"max_cost": "5"}, "max_cost='5'"),
        ({"tool_mode": "JSON"}, "native, json"),
        ({"sead": 1}, "Did you mean 'seed'"),
        ({"notes": "n.txt"}, "no option 'notes'"),
        ({"out": 5}, "out=5"),
        ({"effort": "high"}, "for a hosted model"),
        ({"name": "two\nlines"}, "one line"),
    ],
)
def test_python_options_are_checked_as_on_the_command_line(options, named):
    with pytest.raises(InputError, match=named):
        package.play(presser("a"), **options)
    assert not Path("logs").exists()


def test_resume_takes_no_rule_and_numpy_numbers_are_numbers():
    run = package.play("random", turns=np.int64(1), seed=np.uint32(7), max_cost=np.float32(1))
    assert (run.header.seed, run.limits.max_cost) == (7, 1)
    with pytest.raises(InputError, match="resume has no option 'rule'"):
        package.resume(run, rule="old")


@pytest.mark.parametrize(("outcome", "raised"), [(ZeroDivisionError, ZeroDivisionError), ("up", InputError)])
def test_a_player_that_fails_leaves_a_recorded_stop(outcome, raised):
    def player(request):
        if isinstance(outcome, str):
            return outcome
        raise outcome("sk-secret")

    with pytest.raises(raised):
        package.play(player, out="run")
    assert package.open_run("run").status == "failed"
    assert b"sk-secret" not in Path("run/events.jsonl").read_bytes()
    harness("replay", "run")


def test_a_run_that_went_through_git_with_autocrlf_replays():
    with Server(lambda _: Answer(calls=[notes("One\r\nTwo"), press("a")])) as server:
        play(server, turns=2, out="repo/run")
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=x", "-c", "user.email=x@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "A run"], ["clone", ".", "../clone"]):
        subprocess.run([*git, *command], cwd="repo", check=True, capture_output=True)
    assert b"\r\n" in Path("clone/run/events.jsonl").read_bytes()
    harness("replay", "clone/run")
    harness("export", "clone/run", "--format", "zip", "--out", "run.zip")


def test_runs_that_start_in_one_second_get_a_folder_each(monkeypatch):
    monkeypatch.setattr("time.strftime", lambda _: "now")
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: package.play("random", turns=1), range(4)))
    assert len({run.path for run in runs}) == len(find_runs(["logs"])) == 4


def test_a_policy_file_is_shown():
    Path("mine.toml").write_text('extends = "gated"\ncooldown_turns = 7', encoding="utf-8")
    assert report("rules", "show", "mine.toml")["cooldown_turns"] == 7
    assert [row["key"] for row in report("rules", "diff", "gated", "mine.toml")] == ["cooldown_turns"]


def test_a_sweep_of_format_1_goes_on_under_its_own_rules():
    folder = str(copy_of("format-1-sweep"))
    with Server() as server:
        rules = ["--rule", "old-1", "--rule", "new-1"]
        command = ["sweep", *server.options("kimi-k3"), *rules, "--seeds", 3, "--turns", 4, "--out", folder]
        assert "--rule new-1" in harness(*command, "--dry-run").stdout
        found = report(*command, env=ENV)
    assert (found["path"], [run["turns"] for run in found["runs"]]) == (folder, [4] * 6)
    assert {run["fingerprint"] for run in found["runs"]} == {"30240b2f9c702e76", "5ad1f7640acebfeb"}
    assert [arm["runs"] for arm in report("compare", folder)["arms"]] == [3, 3]
