"""Hosts through the real command line, on Courier."""

import itertools
from pathlib import Path

import pytest

from harness.record.events import Retry
from harness.record.run import Run
from tests.support.command import harness
from tests.support.server import KEY, Answer, Server, notes, press

PASSING_FAULTS = [None, "rate_limit", None, "overloaded", "cut", None, None, "dropped", "stream_error"]


def play(server, name, out, *options, expect=0):
    arguments = [*server.options(name), "--rom", "courier", "--out", out, *options]
    return harness(*arguments, env=server.env, expect=expect)


def story(folder):
    return [(t.frame, t.buttons, t.notes, t.handoff, t.thinking) for t in Run(folder).turns]


@pytest.mark.parametrize(
    ("name", "rule"), [("kimi-k3", "new"), ("claude-fable-5-2", "old"), ("gpt-6-sol", "lean")]
)
@pytest.mark.slow
def test_a_run_keeps_its_cache_and_is_the_same_under_faults(name, rule):
    with Server() as server:
        play(server, name, "clean", "--rule", rule, "--turns", 59)
    with Server(faults=itertools.cycle(PASSING_FAULTS)) as faulty:
        play(faulty, name, "faulty", "--rule", rule, "--turns", 59)

    assert server.refusals == faulty.refusals == []
    assert Run("clean").totals.player.usage == server.usage
    assert server.usage.cache_read >= 0.9 * server.usage.input
    assert sum(turn.handoff is not None for turn in Run("clean").turns) == 2
    assert story("faulty") == story("clean")
    assert (
        sum(isinstance(event, Retry) for event in Run("faulty").events)
        == faulty.requests - server.requests
        > 45
    )
    harness("replay", "faulty")


@pytest.mark.parametrize(("fault", "words"), [("no_balance", "no balance"), ("bad_key", "MOONSHOT_API_KEY")])
def test_an_empty_balance_or_a_bad_key_ends_the_run_at_once(fault, words):
    with Server(faults=[None, None, fault]) as server:
        done = play(server, "kimi-k3", "run", expect=1)
    assert (server.requests, Run("run").status, len(Run("run").turns)) == (3, fault, 2)
    assert words in done.stderr


def test_a_missing_key_is_reported_before_anything_starts():
    with Server() as server:
        done = harness(*server.options("kimi-k3"), "--rom", "courier", "--out", "run", expect=2)
    assert "MOONSHOT_API_KEY" in done.stderr
    assert server.requests == 0
    assert not Path("run").exists()


def test_a_key_from_an_env_file_reaches_the_server_and_no_file_or_message():
    Path(".env").write_bytes(f"\ufeffMOONSHOT_API_KEY={KEY}\r\n".encode())
    echo = Answer(KEY, [notes(KEY), press("a")], KEY)
    with Server(lambda _: echo, faults=[None, None, "bad_key"], piece=7) as server:
        done = harness(*server.options("kimi-k3"), "--rom", "courier", "--out", "run", expect=1)
    assert Run("run").turns[-1].notes == "[key]"
    assert KEY not in done.stdout + done.stderr
    assert not [
        path for path in Path("run").rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]


def test_a_server_that_trims_stops_the_run_and_the_setting_is_named():
    with Server(context=2048, trims=True) as server:
        done = play(server, "ollama/qwen3-vl", "run", "--tool-mode", "json", expect=1)
    assert Run("run").status == "context_overflow"
    assert "OLLAMA_CONTEXT_LENGTH" in done.stderr
