"""The windows that keep the player's words, or let the host sum them up, and what each design stores."""

import json
from pathlib import Path

import pytest
from anthropic import Anthropic
from anthropic.types.beta.message_create_params import MessageCreateParamsStreaming
from pydantic import TypeAdapter

import harness
from harness.errors import InputError
from harness.record.events import Call, Cut, Handoff
from tests.support.playing import billed, play
from tests.support.records import events
from tests.support.server import Answer, Server, press
from tests.support.server.app import KEY

SHORT = {"handoff_every": 3}
CLAUDE = "claude-fable-5-2"


def talker(request):
    turn = sum(isinstance(each, harness.Reply) for each in request.messages) + 1
    return (
        harness.Reply(text="On.")
        if request.is_handoff
        else harness.act("a", notes=f"page {turn}", text=f"Move {turn}.")
    )


def parts(request):
    return [part for each in request.messages if isinstance(each, harness.UserMessage) for part in each.parts]


def test_masked_keeps_the_words_and_drops_the_screenshots_and_old_pages():
    run = harness.play(talker, rule="masked", set=SHORT, turns=8)
    request = run.request_at(8)
    assert [each.text for each in request.messages if isinstance(each, harness.Reply)] == [
        f"Move {turn}." for turn in range(1, 8)
    ]
    assert sum(isinstance(part, harness.Screenshot) for part in parts(request)) == 2
    assert parts(request).count("[screenshot erased]") == 6
    assert [part for part in parts(request) if "page" in str(part)] == [
        f"<notes>\npage {n}\n</notes>" for n in (6, 7)
    ]
    assert not events(run, Handoff) and harness.replay(run)


def test_masked_keeps_the_handoff_that_a_fork_began_with():
    parent = harness.play(talker, set=SHORT, turns=3)
    fork = harness.fork(f"{parent.path}@3", talker, rule="masked", set=SHORT, turns=8)
    assert "<handoff>\nOn.\n</handoff>" in parts(fork.request_at(8))[0]


def summarising(*summaries):
    waiting = list(summaries)
    return lambda prompt: Answer(waiting.pop(0)) if prompt.is_handoff else Answer("Go.", [press("a")], "Hm.")


def strictly(wanted, given):
    """Pydantic drops what a type does not name, and checks a list only when it is walked."""
    if isinstance(wanted, dict):
        return wanted.keys() == given.keys() and all(strictly(wanted[name], given[name]) for name in given)
    if isinstance(given, list):
        return all(strictly(one, other) for one, other in zip(wanted, given, strict=True))
    return wanted == given


def test_the_hosts_summary_opens_the_next_window_as_it_came():
    with Server(summarising("First.", "Second."), keep=True) as server:
        run = play(server, CLAUDE, rule="compacted", set=SHORT, turns=7)
    assert (run.status, server.refusals) == ("turn_limit", [])
    assert [each.text for each in events(run, Handoff)] == ["First.", "Second."]
    bodies = list(map(json.loads, server.bodies))
    assert [at for at, body in enumerate(bodies) if "compaction" in body] == [3, 7]
    assert bodies[3]["messages"][-1]["content"][0]["type"] == "tool_result"
    summary, opening = bodies[4]["messages"]
    assert [(block["type"], block["content"]) for block in summary["content"]] == [("compaction", "First.")]
    assert "First." not in json.dumps(opening) and "First." not in json.dumps(bodies[8])
    assert run.totals.own.cost_usd == pytest.approx(sum(billed(server, run)))
    assert harness.replay(run)
    params = TypeAdapter(MessageCreateParamsStreaming)
    assert all(strictly(params.validate_python(body), body) for body in bodies)


def test_the_sdk_reads_the_same_summary_from_the_strict_server():
    with Server(summarising("First.", "First."), keep=True) as server:
        run = play(server, CLAUDE, rule="compacted", set=SHORT, turns=3)
        asked = json.loads(server.bodies[-1])
        del asked["stream"]
        client = Anthropic(api_key=KEY, base_url=server.url)
        with client.beta.messages.stream(**asked, betas=["compact-2026-09-04"]) as stream:
            message = stream.get_final_message()
    ours = events(run, Call)[-1].reply
    assert [block.to_dict() for block in message.content] == json.loads(bytes(ours.raw))["content"]
    assert message.usage.iterations[0].output_tokens == ours.usage.output > 0


def test_a_failed_compaction_is_asked_for_again_and_then_ends_the_window():
    with Server(summarising("", "First.", "", "", ""), keep=True) as server:
        run = play(server, CLAUDE, rule="compacted", set=SHORT, turns=7)
    assert server.refusals == [] and server.bodies[3] == server.bodies[4]
    assert [(each.failed_handoff, each.handoff) for each in events(run, Cut)] == [(True, "First.")]
    assert harness.replay(run)


@pytest.mark.parametrize("model", ["kimi-k3", "gpt-6-sol", "openrouter/anthropic/claude-fable-5-2"])
def test_compacted_is_refused_before_any_call_on_a_host_that_lacks_it(model):
    with Server() as server, pytest.raises(InputError, match="Only Anthropic's does"):
        play(server, model, rule="compacted")
    assert not server.requests and not Path("logs").exists()


def test_stored_bytes_counts_all_that_each_design_carries_on():
    def measured(rule, **settings):
        run = harness.play(talker, rule=rule, set=SHORT | settings, turns=3)
        return harness.compare(run).runs[0].stored_bytes, [len(run.png(turn.frame)) for turn in run.turns]

    page = len("page 3")
    reply = len('Move 3.{"notes":"page 3"}{"buttons":["a"]}') + len("savedok")
    assert measured("no-memory")[0] == 0
    assert measured("new")[0] == page + len("On.")
    stored, pictures = measured("recall")
    assert stored == page + len("On.") + 3 * len("Move 1.page 1") + len("On.") + sum(pictures)
    stored, pictures = measured("sliding", **{"window.keep_turns": 1})
    assert stored == page + len("<notes>\npage 2\n</notes>") + pictures[-1] + reply
    assert page + 3 * reply < measured("masked")[0] < 500
    stored, pictures = measured("whole")
    assert sum(pictures) < stored < sum(pictures) + 1000
