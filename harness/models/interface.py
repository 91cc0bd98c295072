"""What the rest of the harness knows of a model: a request goes in, and a reply comes out."""

import base64
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, Protocol

from msgspec import Raw, Struct, field

from harness.errors import HarnessError

HUMAN = "human"


class Screenshot:
    """A picture in a conversation, read only if a request needs it. A `recalled` one is of the past."""

    def __init__(self, frame: str, read_png: Callable[[str], bytes], *, recalled: bool = False) -> None:
        self.frame = frame
        self.recalled = recalled
        self._read_png = read_png
        self._base64 = ""

    @property
    def png(self) -> bytes:
        return self._read_png(self.frame)

    @property
    def base64(self) -> str:
        # On Python 3.11 a `cached_property` has one lock, for which all the runs of a sweep would queue.
        self._base64 = self._base64 or base64.b64encode(self.png).decode()
        return self._base64


class Tool(Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]

    @property
    def arguments(self) -> dict[str, Any]:
        """The schema of each, by name. A user's own tool may list none."""
        return dict(self.parameters.get("properties", {}))


class ToolCall(Struct, frozen=True):
    """`arguments` is JSON as the model wrote it, and may be broken."""

    id: str
    name: str
    arguments: str


class Usage(Struct, frozen=True, omit_defaults=True):
    """Tokens. The three kinds of input do not overlap, and `output` includes reasoning."""

    fresh_input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0

    @property
    def input(self) -> int:
        return self.fresh_input + self.cache_write + self.cache_read

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.fresh_input + other.fresh_input,
            self.cache_write + other.cache_write,
            self.cache_read + other.cache_read,
            self.output + other.output,
        )


# `malformed`: the host would refuse this reply if it were sent back, or it holds control tokens.
# `trimmed`: the server dropped part of the request before the model read it.
# `stray_call`: a handoff held control tokens, or was a tool call in disguise.
# `quit`: a player in Python ends the run.
Completion = Literal["done", "cut_off", "refused", "malformed", "trimmed", "stray_call", "quit"]


class Reply(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a model said. `raw` is the same in its provider's own JSON, which goes back untouched.

    The cost is `estimated` where counts were missing. An `unconfirmed` reply has no known finish reason.
    An `uprooted` one stands in a conversation that has since lost its beginning. `flex` says that the host's
    flex tier served it. A `partial` one is a single call, from a player who cannot put several in
    a reply. A `relayed` one is a function's, whose side calls have counted what it used.
    """

    text: str = ""
    thinking: str = ""
    calls: tuple[ToolCall, ...] = ()
    stop: Completion = "done"
    usage: Usage | None = None
    cost_usd: float | None = None
    estimated: bool = False
    unconfirmed: bool = False
    uprooted: bool = False
    served_by: str = ""
    flex: bool = False
    partial: bool = False
    relayed: bool = False
    raw: Raw = field(default_factory=lambda: Raw(b"null"))


class UserMessage(Struct, frozen=True):
    parts: tuple[str | Screenshot, ...]


class ToolResult(Struct, frozen=True):
    call_id: str
    text: str
    is_error: bool = False


Message = UserMessage | Reply | ToolResult


def parts_in(messages: Iterable[Message]) -> Iterator[str | Screenshot]:
    for message in messages:
        yield from message.parts if isinstance(message, UserMessage) else (message.text,)


def screenshots_in(messages: Iterable[Message]) -> list[Screenshot]:
    return [part for part in parts_in(messages) if isinstance(part, Screenshot)]


class Request(Struct, frozen=True, kw_only=True):
    """All that a model is shown.

    Each call in a reply is followed by its result, and the last message is never a reply. Two user
    messages may stand side by side. With `json_schema`, the answer is asked for in that form and
    there are no tools. `is_handoff` is not sent. A request that `compacts` asks the host for a summary.
    """

    system: str
    tools: tuple[Tool, ...]
    messages: tuple[Message, ...]
    json_schema: dict[str, Any] | None = None
    is_handoff: bool = False
    compacts: bool = False

    @property
    def new_messages(self) -> tuple[Message, ...]:
        """Those after the player's latest reply, which at the start of a window are all."""
        replies = (at for at in reversed(range(len(self.messages))) if isinstance(self.messages[at], Reply))
        return self.messages[next(replies, -1) + 1 :]

    @property
    def new_text(self) -> str:
        """The words of `new_messages`: answers to the latest calls, the notes, or a question."""
        return "\n\n".join(part for part in parts_in(self.new_messages) if isinstance(part, str))

    @property
    def screenshot(self) -> Screenshot:
        """The game as it stands. Every window opens with one."""
        shown = (each for message in reversed(self.messages) for each in reversed(screenshots_in([message])))
        return next(each for each in shown if not each.recalled)

    @property
    def counts(self) -> dict[int, int]:
        """By a reply's place, how many tokens the host counted before it. Its summary has none before it."""
        replies = ((at, each) for at, each in enumerate(self.messages) if at and isinstance(each, Reply))
        counts = {at: each.usage.input for at, each in replies if each.usage and not each.uprooted}
        return {at: count for at, count in counts.items() if count}


class Prices(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """USD for a million tokens. A request with more input than a tier's `above` pays that tier's prices."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    above: int = 0
    tiers: tuple["Prices", ...] = ()


class ModelSettings(Struct, frozen=True, kw_only=True):
    """A model, as a run records it. It holds no key and no address.

    `name` is as the user typed it and `model` as the provider knows it. `prices` is None where they
    are unknown. `own_address` says that the user gave `--base-url`, and `ask_for_thinking` that the
    model is one that returns its reasoning only on request. `variant` keeps a function in Python
    apart from all others, and is None where the user named it. An `external` player is an agent or a
    person; with `one_window`, it was told to stop at the end of each window.
    `pinned` is the only provider to which OpenRouter may pass a request.
    """

    name: str
    provider: str
    model: str
    effort: str | None = None
    max_output_tokens: int | None = None
    prices: Prices | None = None
    own_address: bool = False
    ask_for_thinking: bool = False
    variant: str | None = None
    external: bool = False
    one_window: bool = False
    pinned: str | None = None

    @property
    def is_person(self) -> bool:
        return self.external and self.variant == HUMAN

    @property
    def is_agent(self) -> bool:
        return self.external and not self.is_person


Tier = Literal["standard", "flex"]
Failure = Literal["bad_key", "no_balance", "context_overflow", "rejected", "outage"]


class ModelError(HarnessError):
    """No reply could be had, after any retries that made sense. The text holds no key.

    Where asking again cannot help, `fork_with` holds the options of the fork that will.
    """

    def __init__(self, failure: Failure, message: str, fork_with: str = "") -> None:
        super().__init__(message)
        self.failure = failure
        self.fork_with = fork_with


class Quote(Struct, frozen=True):
    """What an attempt will probably cost, and the most that it can."""

    likely_usd: float
    most_usd: float


class Supervisor:
    """Hears of each attempt to get a reply, and may end the asking by raising. This one only waits."""

    def attempting(self, quote: Quote) -> None:
        """A paid request is about to be sent."""

    def lost(self, reason: str, fragment: Reply) -> None:
        """The attempt reached a model and gave no reply. `fragment` holds what came, and the cost."""

    def retrying(self, reason: str, wait: float) -> None:
        time.sleep(wait)

    def recorded(self, body: bytes) -> Reply | None:
        """The reply to this side call, if it was paid for before."""

    def called(self, model: str, body: bytes, transcript: str, reply: Reply, seconds: float) -> None:
        """A user's code has had a reply from a `model` of its own. `transcript` is the request in words."""


class Model(Protocol):
    def ask(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        """Answer `request`. `body` is its wire form from `encode`, and is what must be sent."""

    def close(self) -> None:
        return
