"""The life of a line that was planted in a fork's memory, or struck from it."""

from collections.abc import Sequence

from msgspec import Struct

from harness.analysis.notes.trace import Query
from harness.record.events import Cut, Event, Forked, Handoff, Notes, Played, Sculpted


class LineLife(Struct, frozen=True, kw_only=True):
    """A planted line `lasted` until it left the notes and the handoff for the last time.

    The absence of a struck line lasted until it first came back. Turns count from the fork, and with
    `to_the_end` nothing more is known than that it lasted as long as the run.
    """

    text: str
    planted: bool
    lasted: int
    to_the_end: bool


def line_life(fork: Forked, own: Sequence[Event]) -> LineLife | None:
    lines = [fork.planted] if fork.planted else fork.struck
    if not lines:
        return None
    queries = list(map(Query, lines))
    pages, turn = {"notes": fork.notes or "", "handoff": fork.handoff or ""}, 0
    held, changes = bool(fork.planted), []
    for event in own:
        match event:
            case Played():
                turn = event.turn - fork.turn
                continue
            case Notes():
                pages["notes"] = event.text
            case Handoff(text=str(text)) | Sculpted(action="rewrite_context", context=str(text)):
                pages["handoff"] = text
            case Cut():
                pages["handoff"] = ""
            case _:
                continue
        if held != (held := any(query.is_held_in(page) for query in queries for page in pages.values())):
            changes.append(event.turn - fork.turn)
    to_the_end = held if fork.planted else not changes
    lasted = turn if to_the_end else changes[-1 if fork.planted else 0]
    return LineLife(text=" / ".join(lines), planted=bool(fork.planted), lasted=lasted, to_the_end=to_the_end)
