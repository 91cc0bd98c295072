"""A loopback server that is as strict as the real model hosts, and meters their caches.

    with Server() as server:
        harness(*server.options("kimi-k3"), "--turns", 50, env=server.env)
        assert server.usage.cache_read > 0.9 * server.usage.input

The path and the model's name choose the host that it imitates: `claude-*` is Anthropic, `gpt-*` OpenAI,
`kimi-*` Moonshot, `gemini-*` Gemini, a name with a slash OpenRouter, and any other a local server.

A script turns a `Prompt` into an `Answer`, whatever the wire format. The default, `play`, is a pure
function of the prompt.

    def script(prompt):
        return Answer(text="Summary.") if prompt.is_handoff else Answer(calls=[press("up"), notes("Hi")])

    Server(script)
    Server(in_order(Answer(stop="refused"), Answer(calls=[Call("press_button", "{broken")])))
    Server(faults=itertools.cycle([None, "rate_limit", "cut"]))   # One for each request; see FAULTS.
    Server(delay=0.2)                                             # Seconds before each reply.
    Server(context=4096, trims=True)                              # Drops old messages, as Ollama does.
    Server(keep=True)                                             # Fills `bodies` and `prompts`.

`python -m tests.support.server` runs it as a process of its own, and so does `with own_process() as url`.
"""

from tests.support.server.app import ENV, FAULTS, KEY, Server, base_url, own_process
from tests.support.server.meter import text_tokens
from tests.support.server.scripts import chat_stream, in_order, notes, play, press
from tests.support.server.view import Answer, Call, Canned, Message, Prompt

__all__ = [
    "ENV",
    "FAULTS",
    "KEY",
    "Answer",
    "Call",
    "Canned",
    "Message",
    "Prompt",
    "Server",
    "base_url",
    "chat_stream",
    "in_order",
    "notes",
    "own_process",
    "play",
    "press",
    "text_tokens",
]
