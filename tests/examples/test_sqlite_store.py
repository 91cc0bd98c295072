import random
from pathlib import Path

import pytest

import harness
from harness.record.events import Call, Hooked
from tests.examples.helpers import EXAMPLES
from tests.support import command
from tests.support.killing import kill_and_resume
from tests.support.records import course, events
from tests.support.server import ENV, Answer, Server

STORE = EXAMPLES / "sqlite_store.py"
pytestmark = pytest.mark.slow


def test_one_sweep_compares_it_with_the_shipped_designs(monkeypatch):
    monkeypatch.setenv("CHEAP_MODEL", "scribe")
    rules = [word for rule in ("new", "masked", "recall") for word in ("--rule", rule)]
    command.harness(
        *("sweep", "--model", "scribe", "--rom", "clerk", "--notebook", STORE, *rules),
        *("--set", "memory_bytes=1000", "--seeds", 2, "--out", "study"),
    )
    arms = command.report("compare", "study", "--plots", "plots")["arms"]
    new, store, masked, recall = sorted(arms, key=lambda arm: arm["stored_bytes"]["value"])
    assert "masked" in masked["name"] and "recall" in recall["name"]
    bounded = [arm["stored_bytes"]["value"] for arm in (new, store)]
    assert 900 < min(bounded) <= max(bounded) <= 1000 < masked["stored_bytes"]["value"]
    assert min(arm["retention"]["value"] for arm in (new, store)) > 0.2
    assert min(arm["retention"]["value"] for arm in (masked, recall)) > 0.9
    plot = Path("plots/stored_bytes.svg").read_text(encoding="utf-8")
    assert "Bytes stored" in plot and "Retention" in plot and "Store" in plot


def test_a_cheaper_model_writes_the_handoff_and_is_paid_for(monkeypatch):
    with Server(lambda prompt: Answer("é" * 200)) as server:
        monkeypatch.setenv("CHEAP_BASE_URL", server.url)
        run = harness.play("scribe", rom="clerk", notebook=STORE, set={"memory_bytes": 500}, turns=41)
    assert (run.status, server.requests, server.refusals) == ("turn_limit", 2, [])
    assert run.turns[19].handoff == "é" * 62
    assert run.totals.own.cost_usd == sum(call.reply.cost_usd for call in events(run, Call)) > 0
    assert harness.replay(run)


def test_a_killed_run_equals_one_that_never_was():
    def saved(run):
        return [(each.turn, each.hook, each.text, each.pieces) for each in events(run, Hooked)]

    with Server(lambda prompt: Answer(f"{len(prompt.messages)} messages.")) as server:
        env = ENV | {"CHEAP_BASE_URL": server.url}
        own = ["--notebook", STORE]
        arguments = ["--model", "scribe", "--rom", "clerk", "--set", "memory_bytes=600", *own]
        command.harness(*arguments, "--out", "whole", env=env)
        struck = kill_and_resume(Path("killed"), arguments, env, Path("whole"), 8, random.Random(1), own)
    assert struck >= 5
    assert (course("killed"), saved("killed")) == (course("whole"), saved("whole"))
    command.harness("replay", "killed")
