"""All that it takes to build a user's notebook again: its last saved state, and what it has done since."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from harness.models.interface import Screenshot
from harness.record.events import Call


class ObservedTurn(Struct, frozen=True):
    """What the player saw, said and pressed in a turn, and its `notes` after it."""

    turn: int
    screenshot: Screenshot
    text: str
    buttons: tuple[str, ...]
    notes: str


class MethodCall(Struct, frozen=True):
    method: str
    arguments: tuple[Any, ...]
    side_calls: tuple[Call, ...] = ()


class Journal(Struct, frozen=True):
    """The saved state has `size` bytes, in the stored `pieces`. It has none before the first save."""

    pieces: tuple[str, ...] | None = None
    size: int = 0
    since: tuple[MethodCall, ...] = ()

    def then(self, calls: list[MethodCall], side_calls: tuple[Call, ...]) -> "Journal":
        """The calls of one reply share their `side_calls`, which stand with the first."""
        return replace(self, since=(*self.since, replace(calls[0], side_calls=side_calls), *calls[1:]))
