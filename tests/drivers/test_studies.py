"""Sweeps and forks that are laid out for a player from outside."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import harness as api
from tests.support.command import HARNESS, harness, report
from tests.support.manual import blocks

# It plays one window, and logs that it was started.
AGENT = f"""#!{sys.executable}
import json, re, subprocess, sys
command = re.search("`(.*)`", sys.argv[2])[1].split()
def turn(*answer):
    return json.loads(subprocess.check_output([*command, *answer, "--json"]))["due"]
print(command[-1], file=open("starts", "a"))
due = turn()
while due in ("press", "handoff"):
    due = turn("--press", "a") if due == "press" else turn("--say", "so far")
"""


def players_of(folder):
    return {
        run.parent.name: api.open_run(run.parent).header.setup.model
        for run in Path(folder).glob("*/run.json")
    }


def test_the_manuals_loop_plays_every_run_with_a_new_agent_for_each_window(short):
    script = next(block for block in blocks("players.md", "sh") if "for run in" in block)
    script = script.replace("--rule tight", f"--rule {short} --turns 3")
    Path("bin").mkdir()
    for name, text in {"claude": AGENT, "harness": f'#!/bin/sh\nexec {shlex.join(HARNESS)} "$@"'}.items():
        Path("bin", name).write_text(text)
        Path("bin", name).chmod(0o755)
    path = f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert "wait for their player: 2" in done.stderr and done.returncode == 0, done.stderr
    assert len(Path("starts").read_text().split()) == 4
    again = report(*shlex.split(script.splitlines()[0])[1:])
    assert [run["status"] for run in again["runs"]] == ["turn_limit"] * 2 and not again["unfinished"]


def test_laying_out_again_leaves_the_runs_alone_unless_their_limit_is_raised():
    command = (
        "sweep",
        "--model",
        "agent",
        "--model",
        "random",
        "--name",
        "sam",
        "--one-window",
        "--out",
        "s",
    )
    assert list(report(*command, "--turns", 1)["unfinished"]) == ["sam-new-seed1"]
    players = players_of("s")
    assert players["sam-new-seed1"].one_window and not players["random-new-seed1"].external
    log = Path("s/sam-new-seed1/events.jsonl")
    before = log.read_bytes()
    harness(*command, "--turns", 1)
    assert log.read_bytes() == before
    assert report("turn", "s/sam-new-seed1", "--press", "a")["ended"]
    harness(*command, "--turns", 2)
    assert report("turn", "s/sam-new-seed1")["due"] == "press"


def test_a_sweeps_cap_does_not_stop_an_agent_which_reports_no_costs():
    (run,) = api.sweep("agent", rom="clerk", turns=22, max_cost=1, out="s")
    with api.start(run, name="agent") as game:
        while request := game.request():
            game.answer(api.Reply(text="so far") if request.is_handoff else api.act("a"))
    assert api.open_run(run).status == "turn_limit"


def test_a_dry_run_and_python_lay_out_the_same_runs():
    command = ("sweep", "--model", "agent", "--name", "sam", "--one-window", "--out", "dry", "--dry-run")
    for words in report(*command)["commands"]:
        harness(*words[1:])
    (run,) = api.sweep("agent", name="sam", one_window=True, out="python")
    assert run.status == "waiting" and players_of("dry") == players_of("python")


def test_a_fresh_agent_plays_a_fork_from_mid_window_under_another_rule():
    harness("turn", "run", "--rom", "clerk", "--name", "sam", "--one-window")
    harness("turn", "run", "--press", "a", "--notes", "kept", "--say", "a passing thought")
    harness("fork", "run@1", "--rule", "append", "--out", "forks/same")
    shown = report("turn", "forks/same")
    assert "kept" in shown["text"] and "a passing thought" not in shown["text"] and shown["due"] == "press"
    assert report("turn", "forks/same", "--press", "a")["due"] == "press"
    assert api.replay("forks/same")

    harness("--model", "random", "--turns", 2, "--out", "machine")
    harness("fork", "machine@1", "--model", "agent", "--one-window", "--out", "forks/taken")
    harness("fork", "run@1", "--name", "kim", "--out", "forks/renamed")
    players = players_of("forks")
    assert {name: each.name for name, each in players.items()} == {
        "same": "sam",
        "taken": "agent",
        "renamed": "kim",
    }
    assert all(each.is_agent and each.one_window for each in players.values())


def test_their_options_are_refused_for_any_other_player():
    for command in ("play", "sweep"):
        for option in (("--name", "sam"), ("--one-window",)):
            assert option[0] in harness(command, "--model", "random", *option, expect=2).stderr
