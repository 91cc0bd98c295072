"""The life of a line that was planted in a fork's memory, or struck from it."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from harness.analysis.notes.trace import Query
from harness.record.events import Event, Forked
from harness.record.held import MemoryLog


class LineLife(Struct, frozen=True, kw_only=True):
    """A planted line `lasted` until it left the notes and the handoff for the last time.

    The absence of a struck line lasted until it first came back. Turns count from the fork, and with
    `to_the_end` nothing more is known than that it lasted as long as the run.
    """

    text: str
    planted: bool
    lasted: int
    to_the_end: bool


def line_life(fork: Forked, events: Sequence[Event], turns: int) -> LineLife | None:
    """`turns` were played after the fork."""
    lines = [fork.planted] if fork.planted else fork.struck
    if not lines:
        return None
    queries, is_held = list(map(Query, lines)), {0: bool(fork.planted)}
    for held in MemoryLog(events).changes:
        if held.turn > fork.turn:
            pages = (held.notes, held.handoff)
            is_held[held.turn - fork.turn] = any(each.is_held_in(page) for each in queries for page in pages)
    changes = [turn for before, turn in pairwise(is_held) if is_held[turn] != is_held[before]]
    to_the_end = is_held[max(is_held)] if fork.planted else not changes
    lasted = turns if to_the_end else changes[-1 if fork.planted else 0]
    return LineLife(text=" / ".join(lines), planted=bool(fork.planted), lasted=lasted, to_the_end=to_the_end)
