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


def tell_room(rule: Rule, notebook: Kind, notes: str) -> list[str]:
    if not (rule.budget and rule.memory_bytes):
        return []
    sizes = {"used": len(notes.encode()), "room": _room(rule.memory_bytes, notebook, notes)}
    return [rule.fill(rule.budget.room, memory_bytes=rule.memory_bytes, **sizes)]


def notes_beside(handoff: str, rule: Rule, notebook: Kind, notes: str) -> str:
    """The notes as they outlive the window with this handoff. Raises `TooLong` if the two do not fit."""
    if not (rule.budget and rule.memory_bytes):
        return notes
    size = len(handoff.encode())
    room = _room(rule.memory_bytes, notebook, notes)
    if size > room:
        raise TooLong(rule.fill(rule.budget.too_long, excess=size - room, room=room))
    return notebook.shrunk(notes, rule.memory_bytes - size)


def _room(memory_bytes: int, notebook: Kind, notes: str) -> int:
    return memory_bytes - len(notebook.shrunk(notes, 0).encode())
