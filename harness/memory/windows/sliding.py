"""The last turns stay. Older ones go in blocks, so that the cache holds between two cuts."""

from msgspec.structs import replace

from harness.memory.context import Context
from harness.memory.windows.base import Window
from harness.models.interface import Reply


class Sliding(Window):
    passage = "Every so often the older part of your conversation is erased, without warning."
    keep_turns = 10
    ends_in = "cut"

    def cut(self, context: Context) -> Context:
        assert self.rule.window
        starts = context.turn_starts[-self.rule.window.keep_turns :]
        kept = context.messages[starts[0] :]
        return replace(
            context.emptied(),
            messages=tuple(
                replace(each, uprooted=True) if isinstance(each, Reply) else each for each in kept
            ),
            turn_starts=tuple(start - starts[0] for start in starts),
            notes_in_doubt=True,  # The call that wrote them may be gone.
        )
