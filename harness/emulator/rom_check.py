"""Trying a ROM on this machine before paying to play it."""

import random
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from harness.emulator.checkpoints import unpack
from harness.emulator.cores import Core
from harness.emulator.game import EmulatedGame
from harness.emulator.headers import KIB
from harness.emulator.interface import BUTTONS, FIRST_CONTROLS, STANDARD_CONTROLS, EmulatorError, Screen, Step
from harness.emulator.lost_presses import OPENING, compare_lists
from harness.emulator.rom import Rom
from harness.emulator.screenshots import read_png, sheet_of

TURNS = 29
CHECKPOINT_AFTER = (0, 10, 20, TURNS)
LISTS = 6


class CheckResult(Struct, frozen=True):
    name: str
    passed: bool
    detail: str


class RomCheck:
    """A short run, and the tests on it. All is filed by turn, and turn 0 is the boot."""

    def __init__(self, rom: Rom, core: Core, save: bytes | None) -> None:
        self._rom = rom
        self._core = core
        self._save = save
        self._steps = _steps(rom)
        self.screens: dict[int, Screen] = {}
        self._pngs: dict[int, bytes] = {}
        self._states: dict[int, bytes] = {}

    def run(self) -> list[CheckResult]:
        findings = []
        for test in (self.play, self.checkpoints, self.battery, self.replay, self.presses):
            try:
                findings.append(CheckResult(test.__name__, *test()))
            except EmulatorError as error:
                findings.append(CheckResult(test.__name__, False, str(error)))
                break
        return findings

    def sheet(self) -> bytes:
        pictures = {
            str(turn): read_png(png).convert("RGB").reduce(STANDARD_CONTROLS.scale)
            for turn, png in self._pngs.items()
        }
        return sheet_of(pictures, columns=6)

    def play(self) -> tuple[bool, str]:
        self._first_difference(0, TURNS)
        distinct = set(self._pngs.values())
        if all(read_png(png).getcolors(1) for png in distinct):
            return False, "Every screenshot is blank. The ROM may be cut short, or need another core."
        if len(distinct) == 1:
            return True, "The screen never changed. Look at the sheet: the game may be stuck."
        return True, f"{len(distinct)} of the {len(self._pngs)} screenshots are distinct."

    def checkpoints(self) -> tuple[bool, str]:
        for after, last in pairwise(CHECKPOINT_AFTER):
            if turn := self._first_difference(after + 1, last):
                return False, f"Restored after turn {after}, the game differs at turn {turn}."
        return True, f"Each of {len(self._states) - 1}, restored in a new process, led exactly to the next."

    def battery(self) -> tuple[bool, str]:
        """Start from a marked save, and look for the mark once the game has gone on from a checkpoint."""
        cartridge = self._rom.cartridge
        if cartridge.save_type == "none":
            return True, "The cartridge has none."
        marked = bytes(0xF0 | place % 15 for place in range(cartridge.save_bytes or 128 * KIB))
        brief = replace(FIRST_CONTROLS, boot_frames=2, hold_frames=1, release_frames=1, settle_max_frames=0)
        with EmulatedGame(self._rom, self._core, marked) as game:
            for step in (Step("boot", brief), Step("press", brief)):
                game.step(step)
                # The game may already have written to a part of it.
                if marked[:16] not in unpack(game.checkpoint()).battery:
                    return False, "A save does not reach the cartridge, or does not survive a checkpoint."
        return True, "A save reaches the cartridge and survives a checkpoint."

    def replay(self) -> tuple[bool, str]:
        if (turn := self._first_difference(0, TURNS)) is not None:
            return False, f"Played again from power-on, the game differs at turn {turn}."
        return True, "Played again from power-on, every screenshot and checkpoint is the same."

    def presses(self) -> tuple[bool, str]:
        found = compare_lists(self._rom, self._core, self._save, STANDARD_CONTROLS, LISTS)
        if found.lost:
            return False, (
                f"The game loses presses: [{', '.join(found.lost[0])}] does not do what they do one at a "
                f"time ({len(found.lost)} of {found.judged} lists). Give it a rule with more release_frames."
            )
        if not found.judged:
            return True, f"Not judged: in all {LISTS} lists, the game ignored the presses or ran on a clock."
        return True, f"Each of {found.judged} lists did what its presses do one at a time."

    def _first_difference(self, first: int, last: int) -> int | None:
        """Play these turns in a new worker. A turn must go as it did the first time."""
        with EmulatedGame(self._rom, self._core, self._save) as game:
            if first:
                game.restore(self._states[first - 1])
            for turn in range(first, last + 1):
                screen = game.step(self._steps[turn])
                if turn not in self.screens:
                    self._pngs[turn] = game.png()
                    self.screens[turn] = screen
                if screen != self.screens[turn]:
                    return turn
                if turn in CHECKPOINT_AFTER:
                    state = game.checkpoint()
                    if state != self._states.setdefault(turn, state):
                        return turn
        return None


def _steps(rom: Rom) -> list[Step]:
    """After the opening, the presses are drawn by lot, the same way every time."""
    lots = random.Random(0)
    playing = [button for button in BUTTONS[rom.info.console] if button not in ("start", "select")]
    choices = [*playing, "a", "a", "a"]
    presses = list(OPENING)
    presses += [tuple(lots.choices(choices, k=2)) for _ in range(TURNS - len(presses))]
    return [Step("boot", STANDARD_CONTROLS), *(Step("press", STANDARD_CONTROLS, press) for press in presses)]
