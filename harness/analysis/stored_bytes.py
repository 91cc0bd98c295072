"""How much a design carries from one window to the next, whether or not a budget bounds it."""

from collections.abc import Iterable, Iterator
from functools import cache

from harness.memory.conversation import Conversation
from harness.models.interface import Message, Reply, Screenshot, ToolResult
from harness.record import events as ev
from harness.record.held import MemoryLog
from harness.record.run import Run
from harness.state import State


def stored_bytes(run: Run, events: Iterable[ev.Event]) -> int:
    """The most at the end of any of the run's own windows, or else what it held at its own end."""
    rule = run.header.setup.rule
    keeps_turns = rule and (rule.notebook_kind == "recall" or rule.window_kind in _KeptTurns.WINDOWS)
    turns = _KeptTurns(run) if keeps_turns else None
    memory, saved, sizes = MemoryLog(), 0, list[int]()

    def size() -> int:
        return len((memory.now.notes + memory.now.handoff).encode()) + saved + (turns.size() if turns else 0)

    for event in events:
        held = memory.add(event)
        if turns:
            turns.add(event)
        if isinstance(event, ev.Forked):
            sizes.clear()
            saved *= event.keeps_store or not event.fresh_window
        elif isinstance(event, ev.Hooked) and event.hook == "save":
            saved = event.size
        elif held and held.ends_window:
            sizes.append(size())
    return max(sizes) if sizes else size()


class _KeptTurns:
    """The words and the PNG files of the conversation, and of the past that can be searched."""

    WINDOWS = ("sliding", "masked", "whole")

    def __init__(self, run: Run) -> None:
        self._state = State(run)
        self._picture = cache(lambda frame: len(run.png(frame)))
        self._counted: Conversation | None = None
        self._pictures = self._picture_bytes = 0

    def add(self, event: ev.Event) -> None:
        self._state.expect(event)
        self._state.apply(event)

    def size(self) -> int:
        conversation = self._state.conversation
        if conversation is not self._counted:  # A fork's past begins anew.
            self._counted, self._pictures, self._picture_bytes = conversation, 0, 0
        past = conversation.notebook.past
        self._picture_bytes += sum(map(self._picture, past.frames[self._pictures :]))
        self._pictures = len(past.frames)
        kept = conversation.context.messages if conversation.rule.window_kind in self.WINDOWS else ()
        parts = (part for message in kept for part in _parts(message))
        sizes = (len(part.encode()) if isinstance(part, str) else self._picture(part.frame) for part in parts)
        return past.word_bytes + self._picture_bytes + sum(sizes)


def _parts(message: Message) -> Iterator[str | Screenshot]:
    if isinstance(message, Reply):
        yield from (message.text, message.thinking, *(call.arguments for call in message.calls))
    else:
        yield from (message.text,) if isinstance(message, ToolResult) else message.parts
