"""Requests and replies as a script sees them, in no wire format."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import cached_property

_ASKS_FOR_TEXT = re.compile("plain text|text that was asked for, |text that was asked for in")


class Refusal(Exception):
    """A request that the real host would not take."""

    def __init__(self, message, status=400, code="invalid_request_error"):
        super().__init__(message)
        self.status, self.code = status, code


def require(condition, message):
    if not condition:
        raise Refusal(message)


def fingerprint(*values):
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]


def is_json_object(text):
    def refuse(constant):
        raise ValueError(constant)

    try:
        return isinstance(json.loads(text, parse_constant=refuse), dict)
    except (ValueError, RecursionError):
        return False


@dataclass(frozen=True)
class Call:
    """`arguments` is sent as it is, so it may be broken. Without an `id`, the server makes one."""

    name: str
    arguments: str
    id: str | None = None


@dataclass(frozen=True)
class Message:
    """`role` is user, assistant or tool. `parts` holds texts as str and PNG files as bytes.

    `marks` says which parts carry a cache breakpoint.
    """

    role: str
    parts: tuple = ()
    calls: tuple = ()
    call_id: str = ""
    thinking: str = ""
    signature: str | None = None
    marks: tuple = ()
    is_summary: bool = False

    @property
    def texts(self):
        return [part for part in self.parts if isinstance(part, str)]

    @property
    def text(self):
        return "\n".join(self.texts)

    @property
    def pngs(self):
        return [part for part in self.parts if isinstance(part, bytes)]

    @cached_property
    def part_digests(self):
        if self.role == "assistant":
            return [fingerprint(self.parts, self.calls)]
        encoded = (part if isinstance(part, bytes) else part.encode() for part in self.parts)
        return [hashlib.sha256(data).hexdigest()[:24] + self.call_id for data in encoded]


@dataclass
class Prompt:
    """`tools` are dicts with a name, a description and parameters. `options` is the rest of the body."""

    host: str
    model: str
    system: str
    tools: list
    messages: list
    json_schema: dict | None = None
    options: dict = field(default_factory=dict)
    system_marked: bool = False

    @property
    def buttons(self):
        """The buttons on offer, or None in a sculptor's request and in a handoff in JSON mode."""
        schema = self.json_schema or (self.tools[0]["parameters"] if self.tools else {})
        items = schema.get("properties", {}).get("buttons", {}).get("items")
        return items and items.get("enum", ["a", "start", "up:20", "down", "left+b", "right+a:12"])

    @property
    def is_handoff(self):
        if "compaction" in self.options:
            return True
        last = self.messages[-1].parts[-1]
        for_player = self.buttons is not None or not (self.tools or self.json_schema)
        for_player |= "handoff" in (self.json_schema or {}).get("properties", ())
        asked = next((m.parts[-1] for m in reversed(self.messages) if m.role == "user"), last)
        return for_player and isinstance(asked, str) and bool(_ASKS_FOR_TEXT.search(asked))

    @property
    def png(self):
        """The newest screenshot."""
        return next((message.pngs[-1] for message in reversed(self.messages) if message.pngs), None)

    @property
    def replies(self):
        """How many replies the window holds."""
        return sum(message.role == "assistant" for message in self.messages)

    @cached_property
    def history(self):
        """For each message, a digest of all that precedes it, and last a digest of the whole prompt."""
        digests = [fingerprint(self.system, self.tools)]
        for message in self.messages:
            digests.append(fingerprint(digests[-1], message.role, message.part_digests))
        return digests


@dataclass(frozen=True)
class Answer:
    """`stop` is done, cut_off or refused.

    `output_tokens` overrides the meter's count, and is what the reply then weighs as input if it has calls.
    `tier` serves it in place of the tier that was asked for.
    """

    text: str = ""
    calls: tuple | list = ()
    thinking: str = ""
    stop: str = "done"
    output_tokens: int | None = None
    tier: str | None = None


@dataclass(frozen=True)
class Canned:
    """An HTTP response to the byte, as a fault or from a script. A list is sent as events."""

    body: bytes | str | dict | list
    status: int = 200
    headers: dict = field(default_factory=dict)


def pieces(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]
