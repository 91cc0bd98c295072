"""Days of Clerk, stepped from Python one after another as a trainer does, against the bare core."""

import time
from pathlib import Path
from random import Random

import psutil

import harness
from benchmarks.bare import bare_seconds
from harness.emulator.cores import choose_core
from harness.emulator.rom import load_rom
from harness.record.events import Scene
from tests.support.records import events

DAYS = 30


def _cpu() -> float:
    """This process's and its emulators', whether or not they have ended."""
    own = psutil.Process()
    living = sum(sum(child.cpu_times()[:2]) for child in own.children())
    return time.process_time() + sum(own.cpu_times()[2:4]) + living


def play_day(seed: int, folder: Path) -> harness.Run:
    chance = Random(seed)
    with harness.start(name="stepper", rom="clerk", seed=seed, out=folder) as game:
        while request := game.request():
            button = "a" if game.session.state.turn < 2 else chance.choice(["up", "down", "left", "right"])
            game.answer(harness.Reply(text="-") if request.is_handoff else harness.act(button))
    return game.run


def run(scratch: Path) -> None:
    rom, days, bare = load_rom("clerk"), [], []
    for seed in range(DAYS + 1):
        before = _cpu()
        played = play_day(seed, scratch / str(seed))
        days.append(_cpu() - before)
        turns = [
            ((), events(played, Scene)[0].frames),
            *((turn.buttons, turn.frames) for turn in played.turns),
        ]
        bare.append(bare_seconds(rom, choose_core(rom, None), turns, boot_frames=0, seed=seed))
    print(
        f"A day of {played.totals.turns} turns: {sum(days[1:]) / DAYS:.2f} s of CPU, "
        f"{sum(days[1:]) / sum(bare[1:]):.2f}x the bare core's {sum(bare[1:]) / DAYS:.2f} s (target 2x). "
        f"The first day, with its imports: {days[0]:.2f} s."
    )
