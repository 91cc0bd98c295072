"""Whether a list of presses does what they do one at a time, under the first timing and under today's."""

from pathlib import Path

from benchmarks.measure import games
from harness.emulator.cores import choose_core
from harness.emulator.interface import FIRST_CONTROLS, STANDARD_CONTROLS
from harness.emulator.lost_presses import compare_lists
from harness.emulator.rom import load_rom

LISTS = 10


def run(scratch: Path) -> None:
    print(f"Of {LISTS} lists: those that lost presses, of those that could be judged; and frames a list.")
    print(f"{'':26}{'first timing':>20}{'standard timing':>20}")
    for game in games():
        rom = load_rom(game)
        line = f"{rom.info.name:26}"
        for controls in (FIRST_CONTROLS, STANDARD_CONTROLS):
            found = compare_lists(rom, choose_core(rom, None), None, controls, LISTS)
            line += f"{len(found.lost):8} of {found.judged:2}{found.frames / LISTS:6.0f}"
        print(line, flush=True)
