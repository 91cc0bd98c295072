"""Courier on a real core, with what is on its screen and in its memory."""

import struct
from typing import NamedTuple

from harness.emulator.cores import choose_core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import STANDARD_CONTROLS, Step
from harness.emulator.rom import load_rom
from harness.prompts import NEW
from harness.referee.game_memory import read_memory
from tests.support.courier_screen import read_screen

PROGRESS_ADDRESS = {"courier": 0xC000, "courier-gba": 0x02000000}
MILESTONES = 18


class Progress(NamedTuple):
    """As in cartridge/game/game.h."""

    magic: int
    stage: int
    bells: int
    doubted: int
    room: int
    x: int
    y: int
    facing: int


class Courier(EmulatedGame):
    def __init__(self, name, seed, core=None, save=None):
        rom = load_rom(name)
        super().__init__(rom, choose_core(rom, core), save)
        self._address = PROGRESS_ADDRESS[name]
        self.step(Step("boot", STANDARD_CONTROLS, seed=seed))

    def press(self, *buttons):
        """Press in as few turns as the rules allow. Returns the last turn's screen."""
        for start in range(0, max(1, len(buttons)), NEW.max_presses):
            screen = self.step(Step("press", STANDARD_CONTROLS, buttons[start : start + NEW.max_presses]))
        return screen

    @property
    def view(self):
        return read_screen(self.png())

    @property
    def progress(self):
        (data,) = read_memory(self, [(self._address, 9)])
        return Progress(*struct.unpack("<H7B", data))


def presses(turns):
    return [button for turn in turns for button in turn.buttons]


def stage_after(name, seed, turns):
    """How many milestones those turns' presses reach, made in long lists on a fresh console."""
    with Courier(name, seed) as game:
        game.press(*presses(turns))
        return game.progress.stage
