"""`MemoryLog` against what players are really sent."""

import os
import random
import re
from unittest import mock

import pytest

import harness as package
from harness.record.events import Call
from harness.record.held import MemoryLog
from harness.record.run import Run
from harness.state import State
from tests.support.command import report
from tests.support.playing import play
from tests.support.sculpting import decide, turn_of
from tests.support.server import Answer, Server, notes, press
from tests.support.stored import copy_of, stored_names


def framed(tag, text):
    return "".join(re.findall(rf"<{tag}>\n(.*?)\n</{tag}>", text, re.DOTALL))


def assert_agrees_with_state(run):
    """At every request to the player, both while the log is followed and with hindsight."""
    state, following, whole = State(run), MemoryLog(), MemoryLog(run.events)
    for event in state.walk():
        if isinstance(event, Call) and event.role == "player":
            context, held = state.conversation.context, following.now
            assert (held.notes, held.handoff) == (context.notes, context.handoff or "")
            if not state.conversation.exchange.has_begun:
                assert whole.after(event.turn - 1) == held
            if not context.messages:
                assert framed("handoff", state.request("player").new_text) == held.handoff
        following.add(event)


@pytest.mark.parametrize("name", stored_names())
def test_it_agrees_with_state_on_every_stored_run(name):
    run = Run(copy_of(name))
    if run.header.imported:
        assert MemoryLog(run.events).now.notes == run.turns[-1].notes
    else:
        assert_agrees_with_state(run)


def erratic(chance):
    """A player that fails many handoffs, and a sculptor that rewrites and rolls back."""

    def words():
        return f"w{chance.randrange(10**6)} " * chance.randint(1, 9) + "end"

    def script(prompt):
        if prompt.buttons is None:
            return chance.choice(
                [
                    *[decide("pass_through")] * 5,
                    decide("rewrite_context", context=words()),
                    decide("rewrite_context", context=words(), notes=words()),
                    decide("rollback", turn=turn_of(prompt) - chance.randint(1, 5)),
                ]
            )
        if prompt.is_handoff and chance.random() < 0.3:
            return Answer(words())
        return Answer("", [notes(words())] * (chance.random() < 0.5) + [press("a")])

    return script


@pytest.mark.parametrize(
    ("rule", "budget"),
    [
        ("new", None),
        ("new", 200),
        ("new-1", None),
        ("new-1", 200),
        ("old", None),
        ("handoff-only", None),
        ("notes-only", None),
        ("sliding", None),
    ],
)
def test_it_agrees_with_state_through_failed_handoffs_sculptors_and_forks(rule, budget):
    chance = random.Random(f"{rule} {budget}")
    settings = {"handoff_every": 2, "max_failed_handoffs": 100} | ({"memory_bytes": budget} if budget else {})
    forks = [{}, {"fresh_window": True}, {"fresh_memory": True}, {"plant": "A lie."}]
    with Server(erratic(chance)) as server, mock.patch.dict(os.environ, server.env):
        addresses = dict.fromkeys(["base_url", "sculptor_base_url"], server.base_url("kimi-k3"))
        sculptor = {"sculptor": "kimi-k3", "sculptor_policy": "targeted", "max_cost": 9}
        run = play(server, rule=rule, set=settings, turns=16, **sculptor, **addresses)
        for options in chance.sample(forks, len(forks)):
            moment = f"{run.path}@{run.totals.turns - chance.randrange(3)}"
            run = package.fork(moment, turns=run.totals.turns + 8, max_cost=9, **addresses, **options)
    assert {held.by for held in MemoryLog(run.events).changes} >= {"player", "sculptor", "rollback", "user"}
    assert_agrees_with_state(run)


def test_the_notes_commands_show_the_handoff_that_a_fork_was_sent():
    def player(request):
        return package.Reply(text="The key is in the shed.") if request.is_handoff else package.act("a")

    package.play(player, rule="handoff-only", set={"handoff_every": 2}, rom="courier", turns=3, out="parent")
    package.fork("parent", player, turns=4, fresh_memory=True, out="fresh")
    package.fork("parent", player, turns=4, plant="The well is dry.", out="planted")
    assert report("notes", "show", "fresh@3", "--handoff")["text"] == ""
    shown = report("notes", "show", "planted@3", "--handoff")
    assert (shown["text"], shown["by"]) == ("The key is in the shed.\nThe well is dry.", "user")
    (born,) = report("notes", "trace", "planted", "well is dry")
    assert (born["turn"], born["source"], born["by"]) == (3, "handoff", "user")
