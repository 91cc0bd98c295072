"""Replay compares the hash of each request, so the bytes for given settings may never change."""

import hashlib

import pytest
from msgspec import Raw

from harness.models.connect import encode
from harness.models.hosts import HOSTS
from harness.models.interface import (
    ModelSettings,
    Reply,
    Request,
    Screenshot,
    ToolCall,
    ToolResult,
    UserMessage,
)
from tests.support.conversation import SCHEMA, TOOLS

RELEASED = {
    "builtin": "de9ad87b6cf7",
    "python": "de9ad87b6cf7",
    "moonshot": "955c4ce7dcef",
    "anthropic": "1b3028e2f295",
    "openai": "78fbb796b708",
    "gemini": "69994b68338a",
    "openrouter": "b57e257b9872",
    "ollama": "69994b68338a",
    "lmstudio": "69994b68338a",
    "vllm": "69994b68338a",
    "llamacpp": "69994b68338a",
    "custom": "69994b68338a",
}


def bodies(provider):
    screenshot = Screenshot("0" * 32, lambda _: b"picture")
    reply = Reply(
        text="Go.", calls=(ToolCall("1", "press_button", "{}"),) * 5, raw=Raw(b'[{"as": "it came"}]')
    )
    messages = (
        UserMessage(("Look: 门\n", screenshot, " ")),
        reply,
        ToolResult("1", "ok"),
        ToolResult("2", "no", is_error=True),
        UserMessage(("Again.",)),
        UserMessage((screenshot,)),
    )
    plain = ModelSettings(name="n", provider=provider, model="m", max_output_tokens=9)
    full = ModelSettings(
        name="n",
        provider=provider,
        model="anthropic/m",
        max_output_tokens=9,
        effort="low",
        ask_for_thinking=True,
    )
    return [
        encode(plain, Request(system="Play.", tools=TOOLS, messages=messages)),
        encode(full, Request(system="Play.", tools=(), messages=messages, json_schema=SCHEMA)),
    ]


@pytest.mark.parametrize("provider", ["builtin", "python", *HOSTS])
def test_released_bodies_never_change(provider):
    assert hashlib.sha256(b"".join(bodies(provider))).hexdigest()[:12] == RELEASED[provider]
