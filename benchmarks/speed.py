"""CPU for a turn and for a replay, against the bare core on the same presses.

The harness is timed through the command line, over HTTP. A run of one turn is subtracted, for the start-up.
"""

from pathlib import Path

from benchmarks.bare import at_fixed_length, bare_seconds
from benchmarks.measure import games, measure
from harness.emulator.cores import choose_core
from harness.emulator.rom import load_rom
from harness.record.events import Played, Scene
from tests.support.records import events
from tests.support.server import base_url, own_process

TURNS = 500
MODELS = ("kimi-k3", "claude-fable-5-2")


def run(scratch: Path) -> None:
    print("Targets. Game Boy: 5.8x on 2048, 3.4x on Dawn Will Come. Advance: 1.25x in play, 1.2x in replay.")
    with own_process() as url:
        for game in games():
            for model in MODELS:
                _time(scratch / f"{Path(game).name}-{model}", url, game, model)


def _time(folder: Path, url: str, game: str, model: str) -> None:
    play = ("--model", model, "--base-url", base_url(url, model), "--rom", game)
    start, whole = (
        measure(*play, "--turns", turns, "--out", folder / str(turns)) for turns in (1, TURNS + 1)
    )
    run = folder / str(TURNS + 1)
    rom = load_rom(game)
    turns = [(turn.buttons, turn.frames) for turn in events(run, Played)[1:]]
    on_advance = rom.info.console == "gba"
    yardstick = turns if on_advance else at_fixed_length(turns)
    bare = bare_seconds(rom, choose_core(rom, None), yardstick, boot_frames=events(run, Scene)[0].frames)
    cpu, wall = whole.cpu - start.cpu, whole.wall - start.wall
    line = (
        f"{Path(game).name}, {model}: {cpu / TURNS * 1000:.1f} ms of CPU and {wall / TURNS * 1000:.0f} ms "
        f"in all for a turn of {sum(frames for _, frames in turns) / TURNS:.0f} frames; {cpu / bare:.2f}x "
        f"the bare core's {bare / TURNS * 1000:.1f} ms{'' if on_advance else ' at 130 frames'}"
    )
    if on_advance and model == MODELS[0]:
        replay = measure("replay", run)
        replay_cpu = replay.cpu - measure("replay", folder / "1").cpu
        line += f"; replay {replay_cpu / bare:.2f}x, on {replay.cpu / replay.wall:.1f} cores"
    print(line, flush=True)
