"""The other tests lean on the server's refusals and its meter, so these show that it has teeth."""

import json

import httpx
import pytest

from tests.support.conversation import talking_to
from tests.support.server import KEY, own_process

PATHS = {"claude": "/v1/messages", "gpt": "/responses"}


def resend(name, edit):
    """Play three turns, then send the last request again with `edit` made to it."""
    with talking_to(name) as talk:
        for _ in range(3):
            talk.turn()
        body = json.loads(talk.server.bodies[-1])
        edit(body)
        url = talk.server.base_url(name) + PATHS.get(name.partition("-")[0], "/chat/completions")
        headers = {"authorization": f"Bearer {KEY}", "anthropic-version": "2023-06-01"}
        before = talk.server.usage
        response = httpx.post(url, json=body, headers=headers, trust_env=False)
        return response, talk.server.usage.cache_read - before.cache_read


@pytest.mark.parametrize(
    ("name", "edit", "words"),
    [
        (
            "claude-fable-5-2",
            lambda b: b["messages"][0]["content"][0].update(text="x"),
            "different conversation",
        ),
        ("claude-fable-5-2", lambda b: b["messages"][0]["content"].pop(), "different conversation"),
        ("claude-fable-5-2", lambda b: b["system"][0].update(text="x"), "different conversation"),
        ("claude-fable-5-2", lambda b: b["messages"][1]["content"][0].update(thinking="x"), "signature"),
        ("claude-fable-5-2", lambda b: b.update(tool_choice={"type": "any"}), "force"),
        ("claude-fable-5-2", lambda b: b["messages"][-1]["content"].pop(0), "without results"),
        ("kimi-k3", lambda b: b["messages"][2].pop("reasoning_content"), "reasoning_content"),
        ("kimi-k3", lambda b: b["messages"][3].update(tool_call_id="x"), "not found"),
        ("kimi-k3", lambda b: b.update(temperature=0), "temperature"),
        ("kimi-k3", lambda b: b.update(thinking={}), "thinking"),
        ("gpt-6-sol", lambda b: b["input"][1].pop("encrypted_content"), "not stored"),
        (
            "gemini-3.5-flash",
            lambda b: b["messages"][2]["tool_calls"][0].pop("extra_content"),
            "thought_signature",
        ),
        ("openrouter/a/b", lambda b: b["messages"][2].pop("reasoning_details"), "unaltered"),
        ("ollama/x", lambda b: b["messages"].append(b["messages"][-1]), "alternate"),
    ],
)
def test_it_refuses_what_the_real_hosts_refuse(name, edit, words):
    response, _ = resend(name, edit)
    assert response.is_client_error
    assert words in response.text


def test_claudes_cache_follows_breakpoints_tool_choice_and_the_lookback():
    def cached(edit):
        response, tokens = resend("claude-fable-5-2", edit)
        assert response.is_success
        return tokens

    def add_blocks(count):
        return lambda body: body["messages"][-1]["content"].extend([{"type": "text", "text": "x"}] * count)

    everything, system_only = cached(add_blocks(0)), cached(lambda body: body.pop("cache_control"))
    assert everything > system_only > 0
    assert cached(add_blocks(19)) == everything
    assert cached(add_blocks(20)) == system_only
    assert cached(lambda body: body.update(tool_choice={"type": "none"})) == system_only


def test_it_runs_as_a_process_of_its_own():
    with own_process("--faults", "rate_limit") as url:
        response = httpx.post(
            f"{url}/v1/chat/completions", json={"model": "m", "messages": []}, trust_env=False
        )
    assert response.status_code == 429
