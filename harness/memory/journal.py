"""All that it takes to build a user's notebook again: its last saved state, and what it has done since."""

from typing import Any

from msgspec import Struct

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
    """The calls of one reply share their `side_calls`, which stand with the first."""

    method: str
    arguments: tuple[Any, ...]
    side_calls: tuple[Call, ...] = ()


class Journal(Struct, frozen=True):
    """The saved state has `size` bytes, in the stored `pieces`. It has none before the first save."""

    pieces: tuple[str, ...] | None = None
    size: int = 0
    since: tuple[MethodCall, ...] = ()
