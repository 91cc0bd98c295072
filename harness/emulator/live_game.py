"""The live game, kept where the log says that it is, in a worker that can be replaced."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from harness.emulator.cores import Core
from harness.emulator.game import Game
from harness.emulator.interface import BUTTONS, Controls, EmulatorError, Screen, Step
from harness.emulator.rom import Rom
from harness.record.writer import Writer
from harness.emulator.position import Position, follow

T = TypeVar("T")

_ROUNDS_OF_BUTTONS = 2
_WAITS, _WAIT_FRAMES = 12, 600


class LiveGame:
    writer: Writer

    def __init__(self, rom: Rom, core: Core, save: bytes | None) -> None:
        self._new_game = partial(Game, rom, core, save)
        self._buttons = BUTTONS[rom.info.console]
        self.game = self._new_game()
        self._trail: Position | None = Position()

    def close(self) -> None:
        self.game.close()

    def stands_at(self, trail: Position) -> None:
        self._trail = trail

    def reach(self, trail: Position) -> None:
        self._at(trail, lambda: None)

    def step(self, trail: Position, step: Step) -> Screen:
        """Take a step from the end of `trail`, and store the screenshot that it leads to."""

        def act() -> Screen:
            screen = self.game.step(step)
            self._store(screen.frame)
            return screen

        return self._at(trail, act)

    def checkpoint(self, trail: Position) -> str:
        name = self.writer.store("checkpoints", self._at(trail, lambda: self.game.checkpoint()))
        self._trail = Position(name)
        return name

    def shows_life(self, trail: Position, controls: Controls, seen: Collection[str]) -> bool:
        """Whether any button, or minutes of waiting, lead to a screen outside `seen`. It leaves no trace."""
        wait = replace(controls, release_frames=_WAIT_FRAMES, settle_max_frames=0)
        steps = [Step("press", controls, (button,)) for button in self._buttons] * _ROUNDS_OF_BUTTONS
        self.reach(trail)
        self._trail = None
        try:
            return any(
                self.game.step(step).frame not in seen for step in [*steps, *[Step("press", wait)] * _WAITS]
            )
        except EmulatorError:  # The player may never press that button.
            return True

    def _at(self, trail: Position, act: Callable[[], T]) -> T:
        """A second worker tells a passing fault from one that the game has every time."""
        try:
            self._follow(trail)
            return act()
        except EmulatorError:
            self.game.close()
            self.game, self._trail = self._new_game(), Position()
            self._follow(trail)
            return act()

    def _follow(self, trail: Position) -> None:
        if trail != self._trail:
            for move in follow(self.game, trail, partial(self.writer.run.stored, "checkpoints")):
                self._store(move.frame)  # A power cut may have taken it.
            self._trail = trail

    def _store(self, frame: str) -> None:
        if not self.writer.has_frame(frame):
            self.writer.store_frame(frame, self.game.png())
