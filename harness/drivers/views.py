"""What a player from outside is shown. It holds nothing that a model would not have been sent."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from harness.models.interface import Request, Screenshot, ToolResult, UserMessage, parts_in
from harness.models.transcript import spell_out

TextOrPicture = str | Screenshot
Awaited = Literal["press", "handoff", "stop", "end"]

# Agents cut a longer result: Claude Code at 30,000 characters from a shell, Codex at about 40,000 bytes.
_MOST_BYTES = 28_000


@dataclass(frozen=True)
class PlayerView:
    """`new` is to be answered. A `briefing` is for a newcomer. If `refused`, the game has not moved.

    `mishaps` are what went wrong with the last answer, where `new` does not tell.
    """

    due: Awaited
    new: tuple[TextOrPicture, ...]
    screenshot: Screenshot | None = None
    briefing: Request | None = None
    refused: bool = False
    mishaps: tuple[str, ...] = ()


ENDED = PlayerView("end", ("The run has ended. Stop here.",))
STOP = PlayerView(
    "stop", ("Your part is done. Stop now, and call nothing more: a fresh start takes it from here.",)
)


def latest(request: Request) -> PlayerView:
    """For a player who has followed along."""
    new = request.new_messages
    screenshot = request.screenshot
    parts = list(parts_in(new))
    has_error = any(isinstance(each, ToolResult) and each.is_error for each in new)
    return PlayerView(
        "handoff" if request.is_handoff else "press",
        tuple(part for part in parts if part is not screenshot),
        screenshot,
        refused=has_error and screenshot not in parts,
    )


def is_bulky(part: TextOrPicture) -> bool:
    """Such a part goes last, so that a cut spares the screen and the question."""
    return isinstance(part, str) and len(part.encode()) > _MOST_BYTES // 3


def retold(request: Request, beside: Iterable[TextOrPicture], picture_bytes: int) -> list[TextOrPicture]:
    """As much of the window's end as fits `beside` the present, which has the notes and the handoff."""

    def size(part: TextOrPicture) -> int:
        return len(part.encode()) + len("\n\n") if isinstance(part, str) else picture_bytes

    room = _MOST_BYTES - sum(map(size, beside))
    parts: list[TextOrPicture] = []
    for message in reversed(request.messages[: -len(request.new_messages)]):
        told = list(spell_out([message]))
        if isinstance(message, UserMessage):
            told = [part for part in told if isinstance(part, Screenshot)]
        room -= sum(map(size, told))
        if room < 0:
            return ["(Older turns are left out.)", *parts]
        parts[:0] = told
    return parts
