"""The time and memory of `compare` and of `export --per run`, on 300 runs and on ten times as many."""

import random
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil
from msgspec.structs import replace

from tests.support.command import HARNESS
from tests.support.scripted_runs import DIRECTIONS, landscape, write_run

SIZES, TURNS = (300, 3000), 20
SCREENS = [landscape(200 * place, 0) for place in range(40)]


def run(scratch: Path) -> None:
    for size in SIZES:
        for number in range(len(list(scratch.iterdir())), size):
            _write(scratch / f"run-{number}", number)
        for command in (["compare"], ["export", "--format", "csv", "--per", "run"]):
            seconds, peak = _watch([*HARNESS, *command, str(scratch)])
            print(
                f"{command[0]}, {size:,} runs of {TURNS} turns: {seconds:.1f} s, {peak / 1e6:.0f} MB at most",
                flush=True,
            )
    print("target: under 300 MB for 300 runs, and no more than ten times that for 3,000")


def _write(path: Path, number: int) -> None:
    """Two arms, paired by seed, in which each run goes its own way."""
    chance = random.Random(number)
    header = write_run(
        path, TURNS, play=lambda turn: (chance.choice(SCREENS), chance.choices(DIRECTIONS, k=3)), scale=1
    ).header
    model = replace(header.setup.model, name=f"player-{number % 2}", model=f"player-{number % 2}")
    changed = replace(header, seed=number // 2, setup=replace(header.setup, model=model))
    (path / "run.json").write_bytes(msgspec.json.encode(changed))


def _watch(command: list[str]) -> tuple[float, int]:
    """Wall time, and the most memory that the command and its workers held together."""
    started, peak = time.monotonic(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
            time.sleep(0.05)
    assert process.returncode == 0
    return time.monotonic() - started, peak
