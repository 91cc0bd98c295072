"""Putting replies together from streams, odd ones and damaged ones."""

import json
import re

import anthropic
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.models.connect import WIRES
from harness.models.failures import Setback
from harness.models.hosts import HOSTS
from harness.models.interface import Reply, Request, Usage
from harness.models.wholeness import Judge
from tests.support.conversation import talking_to
from tests.support.server import KEY, Answer, Canned, Prompt, chat, messages, notes, press, responses
from tests.support.server.view import Call

ANSWER = Answer(
    "Go 北.", [Call("update_notes", '{"notes":"x"}', "n"), Call("press_button", "{}", "p")], "Hm, so."
)
FINISH = re.compile(r'_reason": "|response.completed')
SERVERS = {"moonshot": chat, "gemini": chat, "openrouter": chat, "anthropic": messages, "openai": responses}


def read(provider, events):
    host = HOSTS[provider]
    lines = (event if isinstance(event, str) else json.dumps(event) for event in events)
    request = Request(system="", tools=(), messages=())
    reader = WIRES[host.wire].Reader(host, request, str)
    reader.read(lines)
    return Judge(None).reply_in(reader.draft(), reader)


def streamed(provider, answer=ANSWER, piece=4):
    options = {
        "stream_options": {"include_usage": True},
        "thinking": {"display": "summarized"},
        "reasoning": {"summary": "auto"},
    }
    prompt = Prompt(provider, "gpt-6", "", [], [], options=options)
    return SERVERS[provider].stream(prompt, answer, Usage(1, 2, 3, 4), piece)


def read_deltas(*deltas, provider="vllm", **last):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    return read(provider, [*chunks, {"choices": [{"finish_reason": "stop"}], **last}, "[DONE]"])


def call_piece(name=None, arguments=None, **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **fields}]}


@pytest.mark.parametrize(
    "pieces",
    [
        pytest.param(
            [("aa", "{", 0, "1"), ("b", "{", 1, "2"), (None, "}", 0, None), (None, "}", 1, None)],
            id="interleaved",
        ),
        pytest.param([("aa", "{}", 0, "1"), ("b", "{}", 0, "2")], id="index is always 0"),
        pytest.param([("aa", "{}", None, ""), ("b", "{}", None, "")], id="neither index nor id"),
        pytest.param(
            [("aa", "{", 0, "1"), ("aa", "}", 0, "1"), ("b", "{}", 1, "2")], id="name and id repeat"
        ),
        pytest.param([("aa", "{", 0, None), ("aa", "}", 0, None), ("b", "{}", 1, None)], id="name repeats"),
        pytest.param([("aa", {}, 0, "1"), ("b", {}, 1, "2")], id="arguments as objects"),
    ],
)
def test_ways_in_which_servers_stream_two_calls(pieces):
    reply = read_deltas(*(call_piece(name, text, index=index, id=id) for name, text, index, id in pieces))
    assert [(call.name, call.arguments) for call in reply.calls] == [("aa", "{}"), ("b", "{}")]
    assert [call["id"] for call in json.loads(bytes(reply.raw))["tool_calls"]] == [c.id for c in reply.calls]
    assert len({call.id for call in reply.calls} - {""}) == 2


def test_a_name_in_pieces_and_the_same_tool_twice():
    reply = read_deltas(
        call_piece("press_", id="1"), call_piece("button", "{}"), call_piece("press_button", "{}")
    )
    assert [(call.name, call.arguments) for call in reply.calls] == [("press_button", "{}")] * 2


def test_unknown_fields_go_back_and_a_split_character_is_joined():
    reply = read_deltas(
        {"role": "assistant", "content": "\ud83d", "future": {"list": [1], "text": "a"}},
        {"role": "assistant", "content": "\udeaa", "future": {"list": [2], "text": "b"}},
    )
    assert json.loads(bytes(reply.raw)) == {
        "role": "assistant",
        "content": "🚪",
        "future": {"list": [1, 2], "text": "ab"},
    }


def test_reasoning_details_keep_their_blocks_and_order():
    text = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "index": 0, "data": "x"}
    pieces = [
        text | {"text": "a"},
        text | {"text": "b", "signature": "s"},
        text | {"text": "c"},
        sealed,
        sealed,
    ]
    reply = read_deltas(*({"reasoning_details": [piece]} for piece in pieces), provider="openrouter")
    assert json.loads(bytes(reply.raw))["reasoning_details"] == [
        text | {"text": "ab", "signature": "s"},
        *pieces[2:],
    ]
    assert reply.thinking == "ab\n\nc"


@pytest.mark.parametrize(
    ("usage", "tokens", "cost"),
    [
        (None, None, None),
        ({"prompt_tokens": "many", "completion_tokens": float("nan"), "cost": float("inf")}, None, None),
        (
            {"prompt_tokens": 10, "cached_tokens": 4, "completion_tokens": -1, "cost": -1},
            Usage(6, 0, 4, 0),
            None,
        ),
        ({"prompt_tokens": 10, "cost": 0}, Usage(10), 0),
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, None, 5.25),
    ],
)
def test_usage_reports(usage, tokens, cost):
    reply = read_deltas({"content": "Hi"}, usage=usage)
    assert (reply.text, reply.usage, reply.cost_usd) == ("Hi", tokens, cost)


def test_without_counts_a_paid_reply_is_estimated_and_a_local_one_is_free():
    chunk = '{"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}'
    body = f"\r\n: alive\r\ndata:{chunk}\r\n\r\ndata: [DONE]"
    bare = Canned(body, headers={"content-type": "text/plain"})
    for name, cost in [("kimi-k3", pytest.approx(0.006, rel=0.3)), ("ollama/x", 0), ("some-model", None)]:
        with talking_to(name, lambda _: bare) as talk:
            reply = talk.turn()
            assert (reply.cost_usd, reply.estimated) == (cost, name == "kimi-k3")


def test_a_claude_reply_is_what_the_sdk_itself_makes_of_the_stream():
    with talking_to(
        "claude-fable-5-2", lambda _: Answer("Go.", [notes("北"), press("a")], "Hm."), piece=2
    ) as talk:
        reply = talk.turn()
        request = json.loads(talk.server.bodies[0])
        del request["stream"]
        with anthropic.Anthropic(api_key=KEY, base_url=talk.server.url).messages.stream(**request) as stream:
            message = stream.get_final_message()
    assert json.loads(bytes(reply.raw))["content"] == [block.to_dict() for block in message.content]


def test_a_reply_of_many_calls_does_not_lose_claudes_cache():
    with talking_to("claude-fable-5-2", lambda _: Answer(calls=[press("a")] * 30)) as talk:
        first, second, third = talk.turn(), talk.turn(), talk.turn()
    assert (second.usage.cache_read, third.usage.cache_read) == (
        first.usage.input - 2,
        second.usage.input - 2,
    )


@pytest.mark.parametrize("provider", SERVERS)
def test_a_stream_is_whole_from_its_finish_reason_on(provider):
    events = streamed(provider)
    finish = next(at for at, event in enumerate(events) if FINISH.search(json.dumps(event)))
    for length in range(finish + 1):
        with pytest.raises(Setback, match="ended before"):
            read(provider, events[:length])
    for length in range(finish + 1, len(events) + 1):
        assert read(provider, events[:length]).calls == read(provider, events).calls != ()


@given(st.sampled_from(list(SERVERS)), st.text(), st.text(), st.integers(1, 9))
def test_any_text_survives_any_division(provider, text, page, piece):
    arguments = json.dumps({"notes": page}, ensure_ascii=False)
    reply = read(provider, streamed(provider, Answer(text, [Call("update_notes", arguments, "1")]), piece))
    assert (reply.text, reply.calls[0].arguments) == (text if text.strip() else "", arguments)


_WORDS = st.sampled_from(
    ["type", "text", "id", "index", "name", "error", "content", "tool_use", "\ud800", ""]
)
_JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.just(10**400) | _WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_WORDS, inner, max_size=2),
    max_leaves=4,
) | st.just(json.loads("[" * 300 + "]" * 300))


def _places(value):
    names = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for name in names:
        yield value, name
        yield from _places(value[name])


@settings(max_examples=600)
@given(
    st.sampled_from(list(SERVERS)), st.lists(st.tuples(st.randoms(use_true_random=True), _JUNK), max_size=3)
)
def test_a_damaged_stream_gives_a_failure_or_a_reply_that_can_be_recorded(provider, damage):
    events = json.loads(json.dumps(streamed(provider, piece=99)))
    places = list(_places(events))
    for chance, junk in damage:
        holder, name = chance.choice(places)
        holder[name] = junk
    try:
        reply = read(provider, events)
    except Setback:
        return
    line = msgspec.json.encode(reply)
    assert b"\n" not in line
    assert msgspec.json.decode(line, type=Reply) == reply
    assert len({call.id for call in reply.calls} - {""}) == len(reply.calls)
