"""What the wire formats share: the shape of a conversation, and making a server's JSON safe to record."""

import hashlib
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from io import StringIO
from typing import Any, ClassVar, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from harness.models.failures import Setback, cut_stream, from_error, is_error
from harness.models.hosts import Host
from harness.models.interface import (
    ModelSettings,
    Reply,
    Request,
    Screenshot,
    ToolCall,
    Usage,
    UserMessage,
)

MAX_DEPTH = 32
MAX_TOKENS = 1 << 32
SCHEMA_NAME = "turn"
EPHEMERAL = {"type": "ephemeral"}

JsonObject = dict[str, Any]
T = TypeVar("T")

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class StreamReader(ABC):
    """Puts one reply together. `wholeness.py` decides what it is worth.

    `finish` is the server's own finish reason, and `tier` the tier that it names.
    A stream is `closed` once it has said that no more follows. If it never does, `breakage` says why.
    A reply is `malformed` if its host would refuse to have it back.
    """

    # Servers parse old calls again, and refuse for ever a history with broken JSON in one.
    parses_old_calls: ClassVar = True

    host: Host
    request: Request
    redact: Callable[[str], str]
    finish: str | None = None
    begun: bool = False
    closed: bool = False
    breakage: Setback = field(default_factory=cut_stream)
    malformed: bool = False
    served_by: str = ""
    tier: object = None
    usage: Any = None
    calls: dict[str, ToolCall] = field(default_factory=dict)

    @abstractmethod
    def add(self, data: str) -> None:
        """Take an event. An error in it is a `Setback`, and what cannot be followed a `ValueError`."""

    @abstractmethod
    def reply(self) -> Reply:
        """What came, with each call passed through `take_call`."""

    def read(self, events: Iterable[str]) -> None:
        try:
            for data in events:
                self.add(data)
                self.begun = True
                if self.closed:
                    break
        except (ValueError, RecursionError) as error:
            self.breakage = _garbled(error)

    def draft(self) -> Reply:
        try:
            reply = self.reply()
        except (ValueError, RecursionError) as error:
            self.finish = None
            self.closed = False
            self.breakage = _garbled(error)
            return Reply()
        stop = "malformed" if self.malformed and reply.stop == "done" else reply.stop
        return replace(
            reply, stop=stop, calls=tuple(self.calls.values()), served_by=self.tidy(self.served_by)
        )

    def take_call(self, given_id: object, name: object, arguments: object) -> ToolCall:
        """It keeps the server's id, unless that is missing or was used before in this reply."""
        call_id = whole_text(given_id) or f"call_{len(self.request.messages)}"
        while call_id in self.calls:
            call_id += f"_{len(self.calls)}"
        call = self.calls[call_id] = ToolCall(call_id, whole_text(name), encoded_once(whole_text(arguments)))
        self.malformed |= not call.name or (self.parses_old_calls and not is_object(call.arguments))
        return call

    def tidy(self, value: Any, depth: int = 0) -> Any:
        """`value` as plain JSON: without the key, half characters, or depth that a reader would choke on."""
        if isinstance(value, str | StringIO):
            return self.redact(whole_text(value))
        if depth > MAX_DEPTH:
            return None
        if isinstance(value, list):
            return [self.tidy(item, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        if value.get("signature"):  # Hiding a key in signed reasoning breaks its signature.
            signed = whole_text(value.get("thinking") or value.get("text"))
            self.malformed |= self.redact(signed) != signed
        return {self.tidy(name): self.tidy(item, depth + 1) for name, item in value.items()}


class Wire(Protocol):
    """A module for a wire format."""

    PATH: str

    def encode(self, settings: ModelSettings, host: Host, request: Request) -> bytes: ...

    def written_out(self, reply: Reply, host: Host) -> object:
        """The `raw` for a reply that no host gave."""

    @property
    def Reader(self) -> type[StreamReader]: ...


def _garbled(error: Exception) -> Setback:
    return Setback("outage", f"the stream was garbled: {error}")


def parse_event(data: str, kind: type[T]) -> T:
    # Unlike msgspec, `json` takes the halves of a character that a server split between two events.
    event = json.loads(data)
    if is_error(event):
        raise from_error(event)
    return msgspec.convert(event, kind)


def append_text(table: JsonObject, name: str, text: str) -> None:
    """Lengthen a streamed string in constant time."""
    if not isinstance(held := table.get(name), StringIO):
        table[name] = StringIO(newline="")
        table[name].write(held if isinstance(held, str) else "")
    table[name].write(text)


def whole_text(value: object) -> str:
    """A streamed string with split characters joined and lone halves replaced, or "" for anything else."""
    text = value.getvalue() if isinstance(value, StringIO) else value
    if not isinstance(text, str):
        return ""
    if not text.isascii() and _SURROGATE.search(text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def parse_arguments(arguments: str) -> JsonObject | None:
    """None unless a host that parses the arguments would take them."""
    try:
        parsed = msgspec.json.decode(arguments, type=JsonObject)
    except (ValueError, RecursionError):
        return None
    many_brackets = arguments.count("[") + arguments.count("{") > MAX_DEPTH
    return None if many_brackets and too_deep(parsed) else parsed


def is_object(text: str) -> bool:
    return parse_arguments(text) is not None


def encoded_once(text: str) -> str:
    """Some servers encode a JSON object a second time, as a string."""
    if text.lstrip().startswith('"'):
        with suppress(ValueError):
            if is_object(inner := msgspec.json.decode(text, type=str)):
                return inner
    return text


def too_deep(value: Any, depth: int = 0) -> bool:
    """A fixed limit, since the depth at which Python gives up depends on who is calling."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > MAX_DEPTH or any(too_deep(item, depth + 1) for item in items)


def tokens(table: object, *path: str) -> int:
    """A count from a usage report, or 0. A garbled count must not cost the reply."""
    for name in path:
        table = table.get(name) if isinstance(table, dict) else None
    return int(table) if isinstance(table, int | float) and 0 <= table <= MAX_TOKENS else 0


def split_usage(total_input: int, cache_read: int, cache_write: int, output: int) -> Usage | None:
    """For hosts whose input count includes the cached tokens."""
    if not total_input and not output:
        return None
    return Usage(max(total_input - cache_read - cache_write, 0), cache_write, cache_read, output)


def as_raw(value: Any) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))


def joined(values: Iterable[object]) -> str:
    """Those that are text, as paragraphs."""
    return "\n\n".join(text for text in map(whole_text, values) if text.strip())


def content(
    message: UserMessage, text_type: str, picture: Callable[[Screenshot], JsonObject]
) -> list[JsonObject]:
    """Hosts refuse a text part that is blank."""
    shown = (part for part in message.parts if not isinstance(part, str) or part.strip())
    return [{"type": text_type, "text": part} if isinstance(part, str) else picture(part) for part in shown]


def data_url(screenshot: Screenshot) -> str:
    return f"data:image/png;base64,{screenshot.base64}"


def cache_key(request: Request) -> str:
    """The same all through a window, so that its requests reach the machine that holds its cache."""
    first = request.messages[0]
    parts = first.parts if isinstance(first, UserMessage) else ()
    names = [request.system, *(part if isinstance(part, str) else part.frame for part in parts)]
    return hashlib.sha256("\n".join(names).encode()).hexdigest()[:32]
