"""The versions of a run's notes, and its handoffs, whoever wrote them."""

from collections.abc import Iterable

from msgspec import Struct

from harness.record.events import Event
from harness.record.held import MemoryLog, MemoryPart


class Version(Struct, frozen=True, kw_only=True):
    """Notes and handoffs are each numbered from 1. Number 0 is the blank page before the first."""

    kind: MemoryPart
    number: int
    turn: int
    at: float
    by: str
    chars: int
    text: str


def versions_of(events: Iterable[Event], *, handoffs: bool = False) -> list[Version]:
    found = []
    counts = {"notes": 0, "handoff": 0}
    for held in MemoryLog(events).changes:
        if held.is_new and (handoffs or held.part == "notes"):
            counts[held.part] += 1
            found.append(
                Version(
                    kind=held.part,
                    number=counts[held.part],
                    turn=held.turn,
                    at=held.event.at,
                    by=held.by,
                    chars=len(held.text),
                    text=held.text,
                )
            )
    return found


def version_at(events: Iterable[Event], turn: int, kind: MemoryPart = "notes") -> Version:
    """What stands after `turn`."""
    earlier = [each for each in versions_of(events, handoffs=True) if each.kind == kind and each.turn <= turn]
    return (
        earlier[-1] if earlier else Version(kind=kind, number=0, turn=0, at=0, by="player", chars=0, text="")
    )
