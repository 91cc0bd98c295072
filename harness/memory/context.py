"""All that the player carries from one request to the next. It is a value, so a rollback is a swap."""

from msgspec import Struct

from harness.models.interface import Message, Reply


class Context(Struct, frozen=True):
    """`messages` is the window, in which each turn begins at one of `turn_starts`.

    `tokens` is the window's size by its host's latest count. `past` is the reach of a search.
    """

    notes: str = ""
    handoff: str | None = None
    past: tuple[range, ...] = ()
    messages: tuple[Message, ...] = ()
    turn_starts: tuple[int, ...] = ()
    turns_since_handoff: int = 0
    notes_in_doubt: bool = False
    previous_input: int | None = None
    tokens: int = 0

    def emptied(self, handoff: str | None = None) -> "Context":
        return Context(self.notes, handoff, self.past)


def goes_back(reply: Reply) -> bool:
    """Whether a reply may stay in a conversation. Any other is recorded and billed, and that is all."""
    return reply.stop == "done" and bool(reply.calls or reply.text.strip())
