"""Requests are kept by the window, and each must still come back byte for byte."""

import pytest

import harness
from harness.state import State
from harness.viewer.conversations import conversations_in, request_bytes
from harness.viewer.run_view import RunView
from tests.support import playing
from tests.support.server import Answer, Server, in_order, play, press


@pytest.mark.parametrize(
    ("model", "options"),
    [("claude-sonnet-4-5", {}), ("gpt-5", {}), ("kimi-k3", {"tool_mode": "json"})],
)
def test_every_request_is_rebuilt_across_unusable_replies_and_handoffs(model, options):
    stumbles = in_order(Answer(stop="refused"), Answer("I wonder."), Answer(calls=[press("jump")]), then=play)
    with Server(stumbles, keep=True) as server:
        run = playing.play(server, model, turns=7, rule=playing.rule_file(handoff_every=3), **options)
    block = conversations_in(State(run), 0)
    requests, windows = block["requests"], block["windows"]
    assert [request_bytes(run, 0, number) for number in range(len(requests))] == server.bodies
    # In JSON mode a handoff is asked for without the schema, so each is kept as a window of its own.
    assert len(requests) > 9 and [window["verified"] for window in windows] == [True] * (5 if options else 3)


def test_a_block_is_the_same_whichever_was_asked_for_before():
    run = harness.play("random", rom="courier", turns=120)
    view = RunView("key", "name", run.path)
    for block in (1, 2, 2, 0, 1, 0, 2):
        assert view.conversations(block) == conversations_in(State(run), block)
