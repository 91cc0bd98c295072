"""CPU for a turn and for a replay, against the bare core on the same presses.

The harness is timed through the command line, over HTTP. A run of one turn is subtracted, for the start-up.
"""

from functools import partial
from pathlib import Path

from benchmarks.bare import at_fixed_length, bare_seconds, frames_alone_seconds
from benchmarks.measure import games, measure
from harness.emulator.cores import choose_core
from harness.emulator.interface import STANDARD_CONTROLS, Step
from harness.emulator.rom import load_rom
from harness.record.events import Played, Scene
from harness.record.run import Run
from tests.support.records import events
from tests.support.server import base_url, own_process

TURNS = 500
MODEL = "kimi-k3"


def run(scratch: Path) -> None:
    print("Targets. Game Boy: 4.6x on 2048, 2.7x on Dawn Will Come. Advance: 1.25x in play, 1.2x in replay.")
    with own_process() as url:
        for game in games():
            _time(scratch / Path(game).name, url, game)


def _time(folder: Path, url: str, game: str) -> None:
    play = ("--model", MODEL, "--base-url", base_url(url, MODEL), "--rom", game)
    start, whole = (
        measure(*play, "--turns", turns, "--out", folder / str(turns)) for turns in (1, TURNS + 1)
    )
    run = folder / str(TURNS + 1)
    rom = load_rom(game)
    turns = [(turn.buttons, turn.frames) for turn in events(run, Played)[1:]]
    time_bare = partial(bare_seconds, rom, choose_core(rom, None), boot_frames=events(run, Scene)[0].frames)
    cpu = whole.cpu - start.cpu
    frames = sum(frames for _, frames in turns)
    print(f"{Path(game).name}: {cpu / TURNS * 1000:.1f} ms of CPU for a turn of {frames / TURNS:.0f} frames")
    if rom.info.console == "gba":
        bare = time_bare(turns)
        replay = measure("replay", run).cpu - measure("replay", folder / "1").cpu
        print(f"  {cpu / bare:.2f}x the bare core on the same frames; replay {replay / bare:.2f}x")
    else:
        yardstick = time_bare(at_fixed_length(turns))
        steps = [Step("boot", STANDARD_CONTROLS, seed=Run(run).header.seed)]
        steps += [Step("press", STANDARD_CONTROLS, tuple(turn.buttons)) for turn in events(run, Played)]
        alone = frames_alone_seconds(rom, steps) * TURNS / (TURNS + 1)
        print(f"  {cpu / yardstick:.2f}x the bare core at 130 frames; frames alone {alone / yardstick:.2f}x")
