"""The one account of what the player's memory held at each turn: its notes, and the handoff that stood.

It reads events alone, so it is quick and serves imported runs. A test holds it equal to what `State` sends.
"""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from harness.record import events as ev

MemoryPart = Literal["notes", "handoff"]
Author = Literal["player", "sculptor", "rollback", "user"]


class Held(Struct, frozen=True):
    """The memory as `event` left it, in which `by` replaced one `part`.

    That part `is_new` unless it merely stood through a cut, a rollback or a fork.
    """

    event: ev.Event
    part: MemoryPart
    by: Author
    notes: str = ""
    handoff: str = ""
    is_new: bool = True

    @property
    def turn(self) -> int:
        return self.event.turn

    @property
    def text(self) -> str:
        return self.notes if self.part == "notes" else self.handoff

    @property
    def ends_window(self) -> bool:
        """Whether the rule ended a window here, with a handoff or a cut."""
        return isinstance(self.event, ev.Handoff | ev.Cut)


class Version(Struct, frozen=True, kw_only=True):
    """Notes and handoffs are each numbered from 1. Number 0 is the blank page before the first."""

    kind: MemoryPart
    number: int = 0
    turn: int = 0
    at: float = 0
    by: str = "player"
    chars: int = 0
    text: str = ""


BLANK = Held(ev.Notes(turn=0, at=0, text="", by="player"), "notes", "player")


class MemoryLog:
    """`add` takes each event from the log's start, so that a run in progress can be followed."""

    def __init__(self, events: Iterable[ev.Event] = ()) -> None:
        self.changes: list[Held] = []
        for event in events:
            self.add(event)

    @property
    def now(self) -> Held:
        return self.changes[-1] if self.changes else BLANK

    def after(self, turn: int) -> Held:
        """What the player had for the next turn: a handoff, a sculptor and a fork at `turn` all count."""
        count = bisect_right(self.changes, turn, key=lambda held: held.turn)
        return self.changes[count - 1] if count else BLANK

    def versions(self, part: MemoryPart) -> list[Version]:
        written = enumerate((held for held in self.changes if held.is_new and held.part == part), 1)
        return [
            Version(
                kind=part,
                number=n,
                turn=held.turn,
                at=held.event.at,
                by=held.by,
                chars=len(held.text),
                text=held.text,
            )
            for n, held in written
        ]

    def version_after(self, turn: int, part: MemoryPart = "notes") -> Version:
        return next((each for each in reversed(self.versions(part)) if each.turn <= turn), Version(kind=part))

    def add(self, event: ev.Event) -> Held | None:
        """The memory as it now is, if this event replaced a part of it."""
        match event:
            case ev.Notes():
                self.changes.append(Held(event, "notes", event.by, event.text, self.now.handoff))
            case ev.Handoff(text=str(text)):
                self._hand_off(event, "player", text)
            case ev.Cut():
                self._hand_off(event, "player", event.handoff)
            case ev.Sculpted(action="rewrite_context"):
                self._hand_off(event, "sculptor", event.context)
            case ev.Sculpted(action="rollback", to_turn=int(to_turn)):
                self._hand_off(event, "rollback", self.after(to_turn).handoff)
            case ev.Forked(fresh_window=True):
                self._hand_off(event, "user", event.handoff)
            case ev.Remark(tag="state") if event.text.startswith("--fresh"):  # An imported run began anew.
                self._hand_off(event, "user", None)
            case _:
                return None
        return self.now

    def _hand_off(self, event: ev.Event, by: Author, text: str | None) -> None:
        """If the notes change as well, an event of their own follows."""
        handoff = text or ""
        is_new = isinstance(event, ev.Handoff) or handoff != self.now.handoff
        self.changes.append(Held(event, "handoff", by, self.now.notes, handoff, is_new))
