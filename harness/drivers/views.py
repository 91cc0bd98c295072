"""What a player from outside is shown. It is made from requests alone, so it holds nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from harness.models import neutral
from harness.models.interface import Message, Reply, Request, Screenshot, ToolResult, UserMessage

Part = str | Screenshot
Due = Literal["press", "handoff", "stop", "end"]

# A window may never end, and a newcomer is not sent all of such a one.
_MAX_EARLIER_TURNS = 50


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


def whole(request: Request | None, *, retell: bool = True) -> View:
    """For a player who may know nothing yet."""
    if request is None:
        return ENDED
    earlier = request.messages[: -len(request.new_messages)] if retell else ()
    return _view(request, request.new_messages, earlier=tuple(_retold(earlier)), briefing=request)


def following(before: Request, request: Request | None, *, one_window: bool, answered: int = 0) -> View:
    """For the player who has just answered `before`."""
    if request is None:
        return ENDED
    if not _extends(before, request):
        return STOP if one_window else whole(request)
    added = request.messages[len(before.messages) :]
    return _view(request, [each for each in added if not isinstance(each, Reply)][answered:])


def parts_of(messages: Iterable[Message]) -> Iterator[Part]:
    for message in messages:
        if isinstance(message, Reply):
            calls = (f"You called: {call.name} {call.arguments}" for call in message.calls)
            yield "\n".join([f"You said: {message.text}", *calls] if message.text else calls)
        elif isinstance(message, ToolResult):
            yield message.text
        else:
            yield from message.parts


def _view(
    request: Request, new: Sequence[Message], earlier: tuple[Part, ...] = (), briefing: Request | None = None
) -> View:
    screenshot = request.screenshot
    parts = tuple(part for part in parts_of(new) if part is not screenshot)
    refused = any(isinstance(each, ToolResult) and each.is_error for each in new)
    return View("handoff" if request.is_handoff else "press", parts, screenshot, earlier, briefing, refused)


def _extends(before: Request, request: Request) -> bool:
    """Within a window the conversation only grows. A handoff, a cut and a sculptor all break that."""
    length = len(before.messages)
    start = replace(request, messages=request.messages[:length])
    return len(request.messages) > length and neutral.encode(start) == neutral.encode(before)


def _retold(messages: Sequence[Message]) -> Iterator[Part]:
    """Notes that a rule repeats on every turn are given only where they changed."""
    replies = [at for at, message in enumerate(messages) if isinstance(message, Reply)]
    if len(replies) > _MAX_EARLIER_TURNS:
        gap = UserMessage(("(Older turns are left out.)",))
        messages = [*messages[: replies[0]], gap, *messages[replies[-_MAX_EARLIER_TURNS] :]]
    said = ""
    for message in messages:
        for part in parts_of([message]):
            if isinstance(message, UserMessage) and isinstance(part, str):
                if said.endswith(part):
                    continue
                said = part
            yield part
