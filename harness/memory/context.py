"""What the player carries between requests. Its fields are values, so a copy keeps a moment."""

from msgspec import Struct

from harness.memory.journal import Journal, ObservedTurn
from harness.models.interface import Message, Reply
from harness.rules import Hook


class Context(Struct):
    """`messages` is the window, in which each turn begins at one of `turn_starts`.

    `tokens` is the window's size by its host's latest count. `past` is the reach of a search.

    The rest is a custom notebook's. Since the last turn it has had its `hooks_run`, which gave the text to
    be `shown` and the handoff that it `compacted`. It `must_save` where a fork has ended its window early.
    """

    notes: str = ""
    handoff: str | None = None
    past: tuple[range, ...] = ()
    messages: tuple[Message, ...] = ()
    turn_starts: tuple[int, ...] = ()
    turns_since_handoff: int = 0
    notes_in_doubt: bool = False
    tokens: int = 0
    journal: Journal = Journal()
    unobserved: ObservedTurn | None = None
    must_save: bool = False
    hooks_run: frozenset[Hook] = frozenset()
    shown: str | None = None
    compacted: str | None = None

    def emptied(self, handoff: str | None = None) -> "Context":
        return Context(self.notes, handoff, self.past, journal=self.journal)


def goes_back(reply: Reply) -> bool:
    """Whether a reply may stay in a conversation. Any other is recorded and billed, and that is all."""
    return reply.stop == "done" and bool(reply.calls or reply.text.strip())
