"""How each game settles, and whether its checkpoints hold, over 200 turns of seeded random presses."""

import os
import random
from pathlib import Path

from harness.emulator.bundled import bundled_roms
from harness.emulator.cores import choose_core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import BUTTONS, STANDARD_CONTROLS, Step
from harness.emulator.rom import load_rom

TURNS, CHECKPOINT_EVERY = 200, 25


def run(scratch: Path) -> None:
    folder = os.environ.get("HARNESS_GAMES")
    print(f"{'':22}frames a turn  at the cap  screenshot  checkpoint  stretches that repeat (target: all)")
    for name in [*bundled_roms(), *(sorted(Path(folder).glob("*.gb*")) if folder else [])]:
        print(_measure(str(name)), flush=True)


def _measure(name: str) -> str:
    rom, lots = load_rom(name), random.Random(1)
    core = choose_core(rom, None)
    buttons = [button for button in BUTTONS[rom.info.console] if button != "select"] + ["a"] * 4
    screens, png_bytes, repeats = [], 0, []
    with EmulatedGame(rom, core) as live:
        live.step(Step("boot", STANDARD_CONTROLS))
        checkpoint = live.checkpoint()
        for _ in range(TURNS // CHECKPOINT_EVERY):
            with EmulatedGame(rom, core) as fresh:
                fresh.restore(checkpoint)
                same = True
                for _ in range(CHECKPOINT_EVERY):
                    step = Step(
                        "press", STANDARD_CONTROLS, tuple(lots.choices(buttons, k=lots.randint(1, 3)))
                    )
                    screens.append(live.step(step))
                    png_bytes += len(live.png())
                    same &= fresh.step(step) == screens[-1]
                checkpoint = live.checkpoint()
                repeats.append(same and fresh.checkpoint() == checkpoint)
    frames = sum(screen.frames for screen in screens) / TURNS
    capped = sum(not screen.settled for screen in screens) / TURNS
    return (
        f"{rom.info.name:22}{frames:13.0f}{capped:12.1%}{png_bytes / TURNS / 1000:9.1f} kB"
        f"{len(checkpoint) / 1000:9.1f} kB  {sum(repeats)} of {len(repeats)}"
    )
