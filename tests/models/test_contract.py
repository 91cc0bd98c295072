"""What every provider must do alike, over real HTTP."""

import json
from itertools import pairwise

import pytest
from msgspec.structs import replace

from harness.models.interface import ModelError, Usage
from harness.models.prices import cost_of
from tests.support.conversation import SCHEMA, SYSTEM, TOOLS, screenshot, talking_to
from tests.support.server import KEY, Answer, Call, Canned, in_order, notes, press

MODELS = [
    "kimi-k3",
    "claude-fable-5-2",
    "gpt-6-sol",
    "gemini/gemini-3.5-flash",
    "openrouter/anthropic/claude-fable-5.1",
    "openrouter/moonshotai/kimi-k3",
    "ollama/qwen3-vl",
    "lmstudio/qwen3-vl",
    "vllm/qwen3-vl",
    "llamacpp/qwen3-vl",
    "some-model",
]
pytestmark = pytest.mark.parametrize("name", MODELS)


def test_the_model_is_shown_the_request_and_its_answer_comes_back_whole(name):
    answer = Answer("I see 门 🚪.\r\nGo.", [notes("第一页\u2028"), press("up", "a")], "A door, I think.")
    with talking_to(name, lambda _: answer, piece=3) as talk:
        reply = talk.say("Look.", screenshot(1))
        talk.turn()
    assert (reply.stop, reply.text) == ("done", answer.text)
    assert reply.thinking == ("" if "gemini" in name else answer.thinking)
    assert [(call.name, call.arguments) for call in reply.calls] == [
        (c.name, c.arguments) for c in answer.calls
    ]
    assert reply.served_by == talk.settings.model

    prompt = talk.server.prompts[1]
    assert prompt.system == SYSTEM
    assert [tool["parameters"] for tool in prompt.tools] == [tool.parameters for tool in TOOLS]
    first, echoed, *results, _ = prompt.messages
    assert first.parts == ("Look.", screenshot(1).png)
    assert (echoed.text, echoed.thinking) == (reply.text, reply.thinking)
    assert [json.loads(call.arguments) for call in echoed.calls] == [
        json.loads(c.arguments) for c in reply.calls
    ]
    assert [(result.call_id, result.text) for result in results] == [(call.id, "ok") for call in reply.calls]


def test_the_cache_stays_warm_through_a_handoff_and_the_bill_is_the_servers(name):
    with talking_to(name) as talk:
        replies = [*(talk.turn() for _ in range(6)), talk.hand_off(), talk.turn()]
    for before, after in pairwise(replies[:7]):
        assert after.usage.cache_read >= before.usage.input - 2
    assert replies[-1].usage.cache_read > 1000
    assert sum((reply.usage for reply in replies), Usage()) == talk.server.usage
    assert talk.server.connections == 1
    for reply in replies:
        if name.startswith("openrouter"):
            assert reply.cost_usd == pytest.approx((reply.usage.input + reply.usage.output) / 1e6)
        else:
            assert reply.cost_usd == (talk.settings.prices and cost_of(reply.usage, talk.settings.prices))


def test_json_mode_asks_through_a_schema_and_its_handoff_without_one(name):
    with talking_to(name, settings={"json_mode": True}) as talk:
        replies = [talk.turn(), talk.turn(), talk.hand_off()]
    assert json.loads(replies[1].text)["buttons"]
    assert [(prompt.json_schema, prompt.tools) for prompt in talk.server.prompts] == [
        (SCHEMA, []),
        (SCHEMA, []),
        (None, []),
    ]


def test_effort_and_the_output_cap_reach_the_host(name):
    with talking_to(name, settings={"effort": "low", "max_output_tokens": 1234}) as talk:
        talk.turn()
    assert b'effort":"low"' in talk.server.bodies[0]
    assert b'_tokens":1234' in talk.server.bodies[0]


def test_no_reply_makes_the_next_request_unacceptable(name):
    broken = "done" if name.startswith("gpt") else "malformed"
    cases = [
        (Answer("Half a", stop="cut_off"), "cut_off"),
        (Answer(calls=[Call("press_button", '{"butt')], stop="cut_off"), "cut_off"),
        (Answer("No", stop="refused"), "refused"),
        (Answer(), "done"),
        (Answer(thinking="Only thought."), "done"),
        (Answer("Only words."), "done"),
        (Answer("\n\n", [press("a")]), "done"),
        (Answer(calls=[Call("press_button", '{"buttons": [')]), broken),
        (Answer(calls=[Call("press_button", '["a"]')]), broken),
        (Answer(calls=[Call("press_button", '{"buttons": NaN}')]), broken),
        (Answer(calls=[Call("press_button", '{"buttons": 1e999}')]), broken),
        (Answer(calls=[Call("press_button", '{"buttons": "\\ud83d"}')]), broken),
        (Answer(calls=[Call("press_button", '{"a":' + "[" * 2000 + "]" * 2000 + "}")]), broken),
        (Answer(calls=[Call("", "{}")]), "malformed"),
        (Answer("Half \ud83d of it", [Call("press_button", '{"buttons": "\udc00"}')]), "done"),
        (Answer(calls=[Call("press_button", "{}", id=""), Call("press_button", "{}", id="")]), "done"),
        (Answer(calls=[Call("press_button", "{}", id="x"), Call("update_notes", "{}", id="x")]), "done"),
    ]
    with talking_to(name, in_order(*(answer for answer, _ in cases))) as talk:
        for answer, stop in cases:
            reply = talk.turn()
            assert reply.stop == stop, answer
            assert len({call.id for call in reply.calls} - {""}) == len(answer.calls)
            assert reply.usage.input > 0
        assert talk.turn().calls
    assert talk.retries == []


def test_failures_that_pass_are_ridden_out_and_change_nothing(name):
    with talking_to(name) as clean:
        expected = clean.turn()
    in_a_200 = Canned({"error": {"message": "upstream failed", "code": 502}})
    faults = ["rate_limit", "overloaded", "gateway_timeout", "cut", "dropped", "stream_error", in_a_200]
    with talking_to(name, faults=[*faults, Canned(["{not json"])]) as talk:
        reply = talk.turn()
    # The broken attempts have warmed the cache, so only the cost may differ.
    assert replace(reply, usage=expected.usage, cost_usd=expected.cost_usd) == expected
    assert len(talk.fragments) == 4
    assert len(set(talk.server.bodies)) == 1
    expected_words = ["429", "Overloaded", "504", "ended before", "broke", "", "upstream failed", "garbled"]
    for (reason, _), words in zip(talk.retries, expected_words, strict=True):
        assert words in reason


@pytest.mark.parametrize(("fault", "words"), [("no_balance", "no balance"), ("bad_key", "_API_KEY")])
def test_an_empty_balance_or_a_bad_key_is_tried_once_and_named(name, fault, words):
    with talking_to(name, faults=[fault]) as talk, pytest.raises(ModelError, match=words) as caught:
        talk.turn()
    assert (caught.value.failure, talk.server.requests) == (fault, 1)
    assert KEY not in str(caught.value)
    assert caught.value.__context__ is None


def test_an_overflow_is_tried_once_and_says_what_to_change(name):
    with talking_to(name, context=100) as talk, pytest.raises(ModelError, match="hands off sooner") as caught:
        talk.turn()
    assert (caught.value.failure, talk.server.requests) == ("context_overflow", 1)


def test_a_key_that_the_server_echoes_is_never_recorded(name):
    escaped = "".join(f"\\u{ord(char):04X}" for char in KEY)
    answers = [
        Answer(f"Your key is {KEY}.", [notes(KEY), Call("update_notes", f'{{"notes": "{escaped}"}}')]),
        Answer("Hm.", [Call(KEY, "{}", id=KEY)]),
        Answer("Hm.", thinking=f"I know {KEY}."),
    ]
    echo = Canned({"error": {"type": KEY, "message": "x" * 360 + KEY}}, 503)
    with talking_to(name, in_order(*answers), faults=[echo], piece=5) as talk:
        replies = [talk.turn() for _ in range(4)]
    assert [json.loads(call.arguments) for call in replies[0].calls] == [{"notes": "[key]"}] * 2
    recorded = [talk.retries, replies, [bytes(reply.raw) for reply in replies], talk.server.bodies]
    assert KEY[:10] not in repr(recorded)


def test_a_redirect_is_not_followed(name):
    moved = Canned("", 307, {"location": "/v1/elsewhere"})
    with talking_to(name, faults=[moved]) as talk, pytest.raises(ModelError, match="redirect"):
        talk.turn()
    assert talk.server.requests == 1
