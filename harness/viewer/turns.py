"""A block of turns, as the page shows them."""

from msgspec import Raw, Struct
from msgspec.structs import replace

from harness.common.paths import without_folders
from harness.record import events as ev
from harness.viewer.index import LogIndex

_NO_RAW = Raw(b"null")


class ShownTurn(Struct):
    """`version` is that of the notes after the turn. `events` are the rest of what the log holds for it."""

    version: int
    played: ev.Played | None = None
    events: list[ev.Event] = []


class TurnBlock(Struct):
    turns: list[ShownTurn]
    notes: dict[int, ev.Notes]


def read_block(index: LogIndex, block: int) -> TurnBlock:
    turns = {number: ShownTurn(index.version_after(number)) for number in index.turns_of(block)}
    for event, end in index.run.read(index.block_offsets[block]):
        if isinstance(event, ev.Played) and event.turn not in turns:
            break
        is_for_the_next = isinstance(event, ev.Hooked) and event.hook == "show"
        if turn := turns.get(event.turn + is_for_the_next):
            if isinstance(event, ev.Played):
                turn.played = event
            elif isinstance(event, ev.Call):
                reply = replace(event.reply, raw=_NO_RAW, served_by=without_folders(event.reply.served_by))
                turn.events.append(replace(event, reply=reply, sent=None))
            elif isinstance(event, ev.Hooked):
                turn.events.append(replace(event, pieces=()))
            elif isinstance(event, ev.Ended) and event.outcome == "waiting":
                pass  # An outside player's every command ends so, and that is no break.
            elif not isinstance(event, ev.Notes | ev.Checkpoint | ev.Opened | ev.Consulted | ev.Effects):
                turn.events.append(event)
        if end >= index.length:
            break
    versions = sorted({turn.version for turn in turns.values()})
    return TurnBlock(list(turns.values()), {version: index.notes(version) for version in versions})
