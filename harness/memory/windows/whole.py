"""The conversation is never cut, so a run lasts until the model's context is full."""

from harness.memory.windows.base import Window


class Whole(Window):
    ends_in = None
