"""The host writes the summary. Its reply opens the next window as it came, since it is signed."""

from msgspec.structs import replace

from harness.memory.context import Context
from harness.memory.windows.base import Window


class Compacted(Window):
    passage = "Every so often your conversation is replaced by a summary of it."
    ends_in = "handoff"

    def hand_off(self, context: Context, handoff: str) -> Context:
        return replace(context.emptied(handoff), messages=context.messages[-1:])
