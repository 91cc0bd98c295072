"""The screenshots go, and the words stay."""

from msgspec.structs import replace

from harness.memory.context import Context
from harness.memory.windows.base import Window
from harness.models.interface import Message, Reply, UserMessage


class Masked(Window):
    passage = "Every so often the screenshots are erased from your conversation. Your own words stay."
    placeholder = "[screenshot erased]"
    ends_in = "cut"

    def cut(self, context: Context) -> Context:
        # The first message may hold a handoff. Those of later turns hold only old copies of the notes.
        later_turns = set(context.turn_starts[1:])
        messages = (self._masked(each, at in later_turns) for at, each in enumerate(context.messages))
        return replace(
            context.emptied(), messages=tuple(messages), turn_starts=context.turn_starts, notes_in_doubt=True
        )

    def _masked(self, message: Message, goes_whole: bool) -> Message:
        assert self.rule.window and self.rule.window.placeholder
        gone = self.rule.window.placeholder
        if isinstance(message, Reply):
            return replace(message, uprooted=True)
        if not isinstance(message, UserMessage):
            return message
        parts = (part if isinstance(part, str) else gone for part in message.parts)
        return UserMessage((gone,) if goes_whole else tuple(parts))
