"""Token counts and prefix caches.

The weights are a least-squares fit to the usage lines of the published Fable 5 run of Qingze Hu's
pokemon-vision-agent; docs/measurements.md gives the method. Every host is counted with them.
"""

import math
import re
import struct
import time
from collections import OrderedDict
from functools import lru_cache
from typing import NamedTuple

import msgspec

from harness.models.interface import Usage
from tests.support.server.view import fingerprint

_WEIGHTS = [
    (re.compile(pattern), weight)
    for pattern, weight in [
        (r"[a-z]+", 0.375),
        (r"[A-Z]+", 0.8),
        (r"[\x00-\x1f!-@\[-`{-\x7f]+", 1.46),
        (r"[^\x00-\x7f]+", 1.73),
    ]
]
_JSON_SYNTAX = str.maketrans("", "", '{}[]"')
_STATED_TOKENS = re.compile(r"_t(\d+)\Z")
TOOLS_OVERHEAD = 100
CALL_OVERHEAD = 50
FURTHER_RESULT_OVERHEAD = 55
UNCACHED_TAIL = 2

LOOKBACK_BLOCKS = 20
LIFETIME_SECONDS = 300
MAX_ENTRIES = 50_000
_AUTOMATIC_MINIMUM = {"moonshot": 256, "openai": 1024, "gemini": 1024, "openrouter": 256, "local": 0}


@lru_cache(maxsize=1024)
def text_tokens(text):
    return round(sum(weight * sum(map(len, pattern.findall(text))) for pattern, weight in _WEIGHTS))


def reply_tokens(thinking, text, calls):
    arguments = sum(CALL_OVERHEAD + text_tokens(call.arguments.translate(_JSON_SYNTAX)) for call in calls)
    return text_tokens(thinking) + text_tokens(text) + arguments


def call_id(prompt, number, output_tokens):
    """An id carries its reply's size, so that the server needs no memory to count it as input."""
    return f"call_{prompt.history[-1][:12]}_{number}_t{output_tokens}"


def _part_tokens(part):
    if isinstance(part, str):
        return text_tokens(part)
    width, height = struct.unpack(">II", part[16:24])
    return math.ceil(width / 28) * math.ceil(height / 28)


class Prefix(NamedTuple):
    """The prompt up to the end of one block."""

    key: int
    tokens: int
    marked: bool


def prefixes(prompt):
    tools = msgspec.json.encode(prompt.tools).decode().translate(_JSON_SYNTAX)
    tokens = text_tokens(prompt.system) + (TOOLS_OVERHEAD + text_tokens(tools) if prompt.tools else 0)
    key = hash((prompt.model, prompt.history[0]))
    found = [Prefix(key, tokens, prompt.system_marked)]
    if _has_breakpoints(prompt):
        settings = [prompt.options.get(name) for name in ("tool_choice", "thinking", "output_config")]
        key = hash((key, fingerprint(settings)))
    previous_role = None
    for message in prompt.messages:
        if message.role == "assistant":
            stated = _STATED_TOKENS.search(message.calls[0].id) if message.calls else None
            size = int(stated[1]) if stated else reply_tokens(message.thinking, message.text, message.calls)
            count = bool(message.thinking or message.signature) + len(message.parts) + len(message.calls)
            sizes = [size, *[0] * (count - 1)]
            names = [(message.part_digests[0], message.thinking)] * len(sizes)
        else:
            sizes, names = [_part_tokens(part) for part in message.parts], message.part_digests
            if message.role == previous_role == "tool":
                sizes[0] += FURTHER_RESULT_OVERHEAD
        for index, (name, size) in enumerate(zip(names, sizes, strict=True)):
            key, tokens = hash((key, name)), tokens + size
            found.append(Prefix(key, tokens, index in message.marks))
        previous_role = message.role
    if prompt.options.get("cache_control"):
        found[-1] = found[-1]._replace(marked=True)
    return found


def input_tokens(prompt):
    return prefixes(prompt)[-1].tokens + UNCACHED_TAIL


def _has_breakpoints(prompt):
    return "claude" in prompt.model


class Meter:
    def __init__(self):
        self._used_at = OrderedDict()

    def measure(self, prompt, output):
        blocks = prefixes(prompt)
        if _has_breakpoints(prompt):
            minimum = 4096 if "haiku-4" in prompt.model else 512
            marked = [at for at, block in enumerate(blocks) if block.marked and block.tokens >= minimum]
            stored = [blocks[at] for at in marked]
            sought = [block for at in marked for block in blocks[max(at + 1 - LOOKBACK_BLOCKS, 0) : at + 1]]
        else:
            sought = stored = [block for block in blocks if block.tokens >= _AUTOMATIC_MINIMUM[prompt.host]]

        now = time.monotonic()
        hits = [block for block in sought if now - self._used_at.get(block.key, -math.inf) < LIFETIME_SECONDS]
        read = max((block.tokens for block in hits), default=0)
        for block in (*hits, *stored):
            self._used_at[block.key] = now
            self._used_at.move_to_end(block.key)
        while len(self._used_at) > MAX_ENTRIES:
            self._used_at.popitem(last=False)
        reports_writes = _has_breakpoints(prompt) or prompt.host in ("moonshot", "openai")
        written = stored[-1].tokens - read if stored and reports_writes else 0
        return Usage(blocks[-1].tokens + UNCACHED_TAIL - read - written, written, read, output)
