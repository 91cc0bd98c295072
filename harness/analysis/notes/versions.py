"""The versions of a run's notes, and its handoffs, as they were written."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from harness.record.events import Event, Handoff, Notes


class Version(Struct, frozen=True, kw_only=True):
    """Notes and handoffs are each numbered from 1. Number 0 is the blank page before the first."""

    kind: Literal["notes", "handoff"]
    number: int
    turn: int
    at: float
    by: str
    chars: int
    text: str


def versions_of(events: Iterable[Event], *, handoffs: bool = False) -> list[Version]:
    found = []
    counts = {"notes": 0, "handoff": 0}
    for event in events:
        kind: Literal["notes", "handoff"]
        if isinstance(event, Notes):
            kind, by, text = "notes", event.by, event.text
        elif handoffs and isinstance(event, Handoff) and event.text is not None:
            kind, by, text = "handoff", "player", event.text
        else:
            continue
        counts[kind] += 1
        found.append(
            Version(
                kind=kind,
                number=counts[kind],
                turn=event.turn,
                at=event.at,
                by=by,
                chars=len(text),
                text=text,
            )
        )
    return found


def version_at(events: Iterable[Event], turn: int, kind: Literal["notes", "handoff"] = "notes") -> Version:
    """What stands after `turn`."""
    earlier = [each for each in versions_of(events, handoffs=True) if each.kind == kind and each.turn <= turn]
    return (
        earlier[-1] if earlier else Version(kind=kind, number=0, turn=0, at=0, by="player", chars=0, text="")
    )
