"""courier-long on a real core, and its town as a walk down every road finds it."""

import struct
from functools import cache
from typing import NamedTuple

from harness.emulator.cores import choose_core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import STANDARD_CONTROLS, Step
from harness.emulator.rom import load_rom
from harness.referee.game_memory import read_memory
from tests.support.long_notes import OPPOSITE
from tests.support.long_screen import read_sight

OPENING = ("start", "a", "a")


class Tally(NamedTuple):
    """As in cartridge/long/long.h."""

    deliveries: int
    wasted_steps: int
    finished_errands_walked_to: int
    needless_detours: int
    false_claims: int
    false_claim: bytes
    detour: bytes


class LongGame(EmulatedGame):
    def __init__(self, seed, core=None):
        rom = load_rom("courier-long")
        super().__init__(rom, choose_core(rom, core))
        self.step(Step("boot", STANDARD_CONTROLS, seed=seed))

    def press(self, *buttons):
        """One turn, under the default rule's timing. Returns what the screen then shows."""
        assert self.step(Step("press", STANDARD_CONTROLS, buttons)).settled
        return read_sight(self.png())

    @property
    def tally(self):
        (data,) = read_memory(self, [(0xC002, 28)])
        return Tally(*struct.unpack("<HI3H8s8s", data))


@cache
def survey(seed):
    """The sight of each place, by its name, before any delivery."""
    town = {}

    def look_around(sight):
        town[sight.place] = sight
        for button, beyond in sight.exits.items():
            if beyond not in town:
                look_around(game.press(button))
                game.press(OPPOSITE[button])

    with LongGame(seed) as game:
        look_around(game.press(*OPENING))
    return town
