"""Whether a log still follows from itself, found out a little at a time. Its tail cannot tell."""

import time

from harness.errors import InputError
from harness.record.run import Run
from harness.state import State


class Soundness:
    """Once there is `damage`, the turns up to `sound_turns` are those that can still be trusted."""

    def __init__(self, run: Run) -> None:
        self._state = State(run)
        self.damage: str | None = None
        self.sound_turns = 0

    def advance(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        try:
            # An event is applied only after it is yielded, so a walk can be left at any of them.
            for _ in () if self.damage else self._state.walk():
                if time.monotonic() > deadline:
                    return
        except InputError as error:
            self.damage, self.sound_turns = str(error), self._state.turn - 1
