"""The player writes a handoff, which replaces the conversation."""

from harness.memory.notebooks.base import Kind
from harness.memory.windows.base import Window
from harness.models.interface import Reply
from harness.rules import Rule
from harness.tools import TooLong, read_json_handoff


class HandoffWindow(Window):
    ends_in = "handoff"


def handoff_in(reply: Reply, rule: Rule) -> str | None:
    """Text beside a call is usually a remark on that call, and so no handoff."""
    if reply.calls:
        return None
    return read_json_handoff(reply) if rule.json_mode else reply.text


def room_for_handoff(rule: Rule, notebook: Kind, notes: str, saved: int) -> int | None:
    """Beside the notes and what the notebook has `saved`. A host's summary has no bound."""
    if not rule.memory_bytes or rule.window:
        return None
    return rule.memory_bytes - len(notebook.shrunk(notes, 0).encode()) - saved


def tell_room(rule: Rule, notebook: Kind, notes: str, saved: int) -> list[str]:
    if not rule.budget or (room := room_for_handoff(rule, notebook, notes, saved)) is None:
        return []
    used = len(notes.encode()) + saved
    return [rule.fill(rule.budget.room, memory_bytes=rule.memory_bytes, used=used, room=room)]


def notes_beside(handoff: str, rule: Rule, notebook: Kind, notes: str, saved: int) -> str:
    """The notes as they outlive the window with this handoff. Raises `TooLong` if the two do not fit."""
    room = room_for_handoff(rule, notebook, notes, saved)
    if not (rule.budget and rule.memory_bytes) or room is None:
        return notes
    size = len(handoff.encode())
    if size > room:
        raise TooLong(rule.fill(rule.budget.too_long, excess=size - room, room=room))
    return notebook.shrunk(notes, rule.memory_bytes - size)
