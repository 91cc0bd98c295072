"""What a player from outside is shown. It is made from requests alone, so it holds nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from harness.models.interface import Message, Reply, Request, Screenshot, ToolResult, UserMessage

Part = str | Screenshot
Due = Literal["press", "handoff", "stop", "end"]


@dataclass(frozen=True)
class View:
    """`earlier` retells the window, and `new` is to be answered. A `briefing` is for a newcomer."""

    due: Due
    new: tuple[Part, ...]
    screenshot: Screenshot | None = None
    earlier: tuple[Part, ...] = ()
    briefing: Request | None = None
    refused: bool = False


ENDED = View("end", ("The run has ended. Stop here.",))
STOP = View(
    "stop", ("Your part is done. Stop now, and call nothing more: a fresh start takes it from here.",)
)


def whole(request: Request, replies_retold: int) -> View:
    """For a player who may know nothing yet."""
    earlier = request.messages[: -len(request.new_messages)] if replies_retold else ()
    return replace(
        latest(request), earlier=tuple(_retold(earlier, replies_retold)), briefing=request, refused=False
    )


def latest(request: Request | None, answered: int = 0) -> View:
    """For a player who has followed along, and has had the first `answered` results already."""
    if request is None:
        return ENDED
    new, screenshot = request.new_messages[answered:], request.screenshot
    return View(
        "handoff" if request.is_handoff else "press",
        tuple(part for part in _parts_of(new) if part is not screenshot),
        screenshot,
        refused=any(isinstance(each, ToolResult) and each.is_error for each in new),
    )


def _parts_of(messages: Iterable[Message]) -> Iterator[Part]:
    for message in messages:
        if isinstance(message, Reply):
            calls = (f"You called: {call.name} {call.arguments}" for call in message.calls)
            yield "\n".join([f"You said: {message.text}", *calls] if message.text else calls)
        elif isinstance(message, ToolResult):
            yield message.text
        else:
            yield from message.parts


def _retold(messages: Sequence[Message], most: int) -> Iterator[Part]:
    """Notes that a rule repeats on every turn are given only where they changed."""
    replies = [at for at, message in enumerate(messages) if isinstance(message, Reply)]
    if len(replies) > most:
        gap = UserMessage(("(Older turns are left out.)",))
        messages = [*messages[: replies[0]], gap, *messages[replies[-most] :]]
    said = ""
    for message in messages:
        for part in _parts_of([message]):
            if isinstance(message, UserMessage) and isinstance(part, str):
                if said.endswith(part):
                    continue
                said = part
            yield part
