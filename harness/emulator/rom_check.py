"""Trying a ROM on this machine before paying to play it."""

import io
import random
from itertools import pairwise
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace
from PIL import Image

from harness.common.files import write_whole
from harness.emulator.checkpoints import same_state, unpack
from harness.emulator.cores import Core
from harness.emulator.game import EmulatedGame
from harness.emulator.headers import KIB, SaveType
from harness.emulator.interface import (
    BUTTONS,
    FIRST_CONTROLS,
    SCREEN_SIZES,
    STANDARD_CONTROLS,
    CoreInfo,
    EmulatorError,
    RomInfo,
    Screen,
    Step,
)
from harness.emulator.lost_presses import OPENING, compare_lists
from harness.emulator.rom import Rom
from harness.emulator.screenshots import read_png

TURNS = 29
CHECKPOINT_AFTER = (0, 10, 20, TURNS)
LISTS = 6

_SHEET_COLUMNS, _SHEET_GAP = 6, 4


class CheckResult(Struct, frozen=True):
    name: str
    passed: bool
    detail: str


class RomCheck(Struct, frozen=True, kw_only=True):
    """`capped_turns` ran to the limit of settling. `sheet` is None if the game showed nothing."""

    ok: bool
    rom: RomInfo
    core: CoreInfo
    save_type: SaveType
    save_bytes: int
    clock: bool
    turns: int
    capped_turns: int
    findings: list[CheckResult]
    sheet: str | None


class ShortPlay:
    """A short run. Item 0 of each list is the boot, and checkpoints are filed by the step they follow."""

    def __init__(self, rom: Rom, core: Core, save: bytes | None) -> None:
        self.rom, self.core, self.save = rom, core, save
        self.steps = _steps(rom)
        self.screens: list[Screen] = []
        self.pngs: list[bytes] = []
        self.checkpoints: dict[int, bytes] = {}

    def play(self) -> None:
        with EmulatedGame(self.rom, self.core, self.save) as game:
            for turn, step in enumerate(self.steps):
                self.screens.append(game.step(step))
                self.pngs.append(game.png())
                if turn in CHECKPOINT_AFTER:
                    self.checkpoints[turn] = game.checkpoint()

    def first_difference(self, after: int | None, last: int) -> int | None:
        """Repeat the steps up to `last` in a new worker, from a checkpoint or from power-on."""
        with EmulatedGame(self.rom, self.core, self.save) as game:
            if after is not None:
                game.restore(self.checkpoints[after])
            for turn in range(0 if after is None else after + 1, last + 1):
                if game.step(self.steps[turn]) != self.screens[turn] or (
                    turn in self.checkpoints and not same_state(game.checkpoint(), self.checkpoints[turn])
                ):
                    return turn
        return None


def check_rom(rom: Rom, core: Core, save: bytes | None, sheet: Path) -> RomCheck:
    played = ShortPlay(rom, core, save)
    findings = []
    for name, examine in (
        ("play", _play),
        ("checkpoints", _checkpoints),
        ("battery", _battery),
        ("replay", _replay),
        ("presses", _presses),
    ):
        try:
            findings.append(CheckResult(name, *examine(played)))
        except EmulatorError as error:
            findings.append(CheckResult(name, False, str(error)))
            break
    if played.pngs:
        sheet.parent.mkdir(parents=True, exist_ok=True)
        write_whole(sheet, contact_sheet(played.pngs, SCREEN_SIZES[rom.info.console]))
    return RomCheck(
        ok=all(finding.passed for finding in findings),
        rom=rom.info,
        core=core.info,
        save_type=rom.cartridge.save_type,
        save_bytes=rom.cartridge.save_bytes,
        clock=rom.cartridge.has_clock,
        turns=len(played.screens[1:]),
        capped_turns=sum(not screen.settled for screen in played.screens[1:]),
        findings=findings,
        sheet=str(sheet) if played.pngs else None,
    )


def contact_sheet(pngs: list[bytes], size: tuple[int, int]) -> bytes:
    across, down = size[0] + _SHEET_GAP, size[1] + _SHEET_GAP
    rows = -(-len(pngs) // _SHEET_COLUMNS)
    sheet = Image.new("RGB", (_SHEET_COLUMNS * across + _SHEET_GAP, rows * down + _SHEET_GAP), "gray")
    for place, png in enumerate(pngs):
        row, column = divmod(place, _SHEET_COLUMNS)
        picture = read_png(png).resize(size, Image.Resampling.NEAREST)
        sheet.paste(picture, (_SHEET_GAP + column * across, _SHEET_GAP + row * down))
    file = io.BytesIO()
    sheet.save(file, "PNG")
    return file.getvalue()


def _steps(rom: Rom) -> list[Step]:
    """After the opening, the presses are drawn by lot, the same way every time."""
    lots = random.Random(0)
    playing = [button for button in BUTTONS[rom.info.console] if button not in ("start", "select")]
    choices = [*playing, "a", "a", "a"]
    presses = list(OPENING)
    presses += [tuple(lots.choices(choices, k=2)) for _ in range(TURNS - len(presses))]
    return [Step("boot", STANDARD_CONTROLS), *(Step("press", STANDARD_CONTROLS, press) for press in presses)]


def _play(played: ShortPlay) -> tuple[bool, str]:
    played.play()
    distinct = set(played.pngs)
    if all(read_png(png).getcolors(1) for png in distinct):
        return False, "Every screenshot is blank. The ROM may be cut short, or need another core."
    if len(distinct) == 1:
        return True, "The screen never changed. Look at the sheet: the game may be stuck."
    return True, f"{len(distinct)} of the {len(played.pngs)} screenshots are distinct."


def _checkpoints(played: ShortPlay) -> tuple[bool, str]:
    for after, last in pairwise(CHECKPOINT_AFTER):
        if (turn := played.first_difference(after, last)) is not None:
            return False, f"Restored after turn {after}, the game differs at turn {turn}."
    return True, f"Each of {len(CHECKPOINT_AFTER) - 1}, restored in a new process, led exactly to the next."


def _battery(played: ShortPlay) -> tuple[bool, str]:
    """Start from a marked save, and look for the mark after a checkpoint has been restored elsewhere."""
    cartridge = played.rom.cartridge
    if cartridge.save_type == "none":
        return True, "The cartridge has none."
    marked = bytes(0xF0 | place % 15 for place in range(cartridge.save_bytes or 128 * KIB))
    brief = replace(FIRST_CONTROLS, boot_frames=2, hold_frames=1, release_frames=1, settle_max_frames=0)
    with (
        EmulatedGame(played.rom, played.core, marked) as first,
        EmulatedGame(played.rom, played.core) as second,
    ):
        first.step(Step("boot", brief))
        second.restore(first.checkpoint())
        for game in (first, second):
            game.step(Step("press", brief))
        kept, restored = (unpack(game.checkpoint()).battery for game in (first, second))
    # The game may already have written to a part of it.
    if marked[:16] not in kept:
        return False, "A save that the game starts from does not reach the cartridge."
    if restored != kept:
        return False, "The save does not survive a checkpoint."
    return True, "A save reaches the cartridge and survives a checkpoint."


def _replay(played: ShortPlay) -> tuple[bool, str]:
    if (turn := played.first_difference(None, TURNS)) is not None:
        return False, f"Played again from power-on, the game differs at turn {turn}."
    return True, "Played again from power-on, every screenshot and checkpoint is the same."


def _presses(played: ShortPlay) -> tuple[bool, str]:
    found = compare_lists(played.rom, played.core, played.save, STANDARD_CONTROLS, LISTS)
    if found.lost:
        return False, (
            f"The game loses presses: [{', '.join(found.lost[0])}] does not do what they do one at a time "
            f"({len(found.lost)} of {found.judged} lists). Give it a rule with more release_frames."
        )
    if not found.judged:
        return True, f"Not judged: in all {LISTS} lists, the game ignored the presses or ran on a clock."
    return True, f"Each of {found.judged} lists did what its presses do one at a time."
