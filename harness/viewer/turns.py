"""A block of turns, as the page shows them."""

from typing import Any

from msgspec import Raw, Struct
from msgspec.structs import replace

from harness.common.paths import without_folders
from harness.record import events as ev
from harness.viewer.index import FrozenRun, LogIndex


class ShownTurn(Struct):
    """`version` is that of the notes after the turn. `events` are the rest of what the log holds for it."""

    version: int
    played: ev.Played | None = None
    events: list[ev.Event] = []

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.Played():
                self.played = event
            case ev.Call(reply=reply):
                reply = replace(reply, raw=Raw(b"null"), served_by=without_folders(reply.served_by))
                self.events.append(replace(event, reply=reply, sent=None))
            case ev.Hooked():
                self.events.append(replace(event, pieces=()))
            case ev.Ended(outcome="waiting"):
                pass  # An outside player's every command ends so, and that is no break.
            case _ if not isinstance(event, ev.Notes | ev.Checkpoint | ev.Opened | ev.Consulted | ev.Effects):
                self.events.append(event)


def read_block(index: LogIndex, block: int) -> dict[str, Any]:
    turns = {number: ShownTurn(index.version_after(number)) for number in index.turns_of(block)}
    offset, version, standing = index.block_starts[block]
    notes = {version: standing}
    for event, _ in FrozenRun(index).read(offset):
        if isinstance(event, ev.Played) and event.turn not in turns:
            break
        if isinstance(event, ev.Notes):
            notes[version + len(notes)] = event
        is_for_the_next = isinstance(event, ev.Hooked) and event.hook == "show"
        if turn := turns.get(event.turn + is_for_the_next):
            turn.add(event)
    return {"turns": list(turns.values()), "notes": notes}
