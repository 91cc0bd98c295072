"""The live game, kept where the log says that it is, in a worker that can be replaced."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from harness.emulator import spares
from harness.emulator.cores import Core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import BUTTONS, Controls, EmulatorError, Screen, Step
from harness.emulator.position import Position, follow
from harness.emulator.rom import Rom

if TYPE_CHECKING:
    from harness.record.writer import Writer

T = TypeVar("T")

_ROUNDS_OF_BUTTONS = 2
_WAITS = 12
_WAIT_FRAMES = 600


class LiveGame:
    store: "Writer"

    def __init__(self, rom: Rom, core: Core, save: bytes | None) -> None:
        self._new_game = partial(EmulatedGame, rom, core, save)
        self._buttons = BUTTONS[rom.info.console]
        # mGBA leaks memory with each console, so its workers are not kept.
        self._kind = None if core.path else (rom.info.sha256, save)
        self.game = spares.take(self._kind) or self._new_game()
        self._position: Position | None = Position()

    def close(self) -> None:
        if self._kind and self.game.is_sound:
            spares.keep(self.game, self._kind)
        else:
            self.game.close()

    def stands_at(self, position: Position) -> None:
        self._position = position

    def reach(self, position: Position) -> None:
        self._at(position, lambda: None)

    def step(self, position: Position, step: Step) -> Screen:
        """Take a step from the end of `position`, and store the screenshot that it leads to."""

        def act() -> Screen:
            screen = self.game.step(step)
            self._store(screen.frame)
            return screen

        return self._at(position, act)

    def checkpoint(self, position: Position) -> str:
        name = self.store.store_checkpoint(self._at(position, lambda: self.game.checkpoint()))
        self._position = Position(name)
        return name

    def shows_life(self, position: Position, controls: Controls, seen: Collection[str]) -> bool:
        """Whether any button, or minutes of waiting, lead to a screen outside `seen`. It leaves no trace."""
        wait = replace(controls, release_frames=_WAIT_FRAMES, settle_max_frames=0, settle_messages=None)
        steps = [Step("press", controls, (button,)) for button in self._buttons] * _ROUNDS_OF_BUTTONS
        steps += [Step("press", wait)] * _WAITS
        self.reach(position)
        self._position = None
        try:
            return any(self.game.step(step).frame not in seen for step in steps)
        except EmulatorError:  # The player may never press that button.
            return True

    def _at(self, position: Position, act: Callable[[], T]) -> T:
        """A second worker tells a passing fault from one that the game has every time."""
        try:
            self._follow(position)
            return act()
        except EmulatorError:
            self.game.close()
            self.game = self._new_game()
            self._position = Position()
            self._follow(position)
            return act()

    def _follow(self, position: Position) -> None:
        if position != self._position:
            for recorded in follow(self.game, position, self.store.read_checkpoint):
                self._store(recorded.frame)  # A power cut may have taken it.
            self._position = position

    def _store(self, frame: str) -> None:
        if not self.store.has_frame(frame):
            self.store.store_frame(frame, self.game.png())
