"""The conversation is erased, and nothing takes its place."""

from harness.memory.windows.base import Window


class Wipe(Window):
    passage = "Every so often your conversation is erased, without warning."
    ends_in = "cut"
