"""How soon the command line answers."""

import shutil
from pathlib import Path
from statistics import median

from benchmarks.measure import measure, seconds_to_first_request

REPEATS = 5


def run(scratch: Path) -> None:
    print(f"--help: {median(measure('--help').wall for _ in range(REPEATS)):.2f} s (target 0.3)")

    measure("--model", "random", "--rom", "courier", "--out", scratch / "original")
    for number in range(200):
        ignored = shutil.ignore_patterns("frames", "checkpoints", "texts")
        shutil.copytree(scratch / "original", scratch / f"logs/{number}", ignore=ignored)
    seconds = median(measure("runs", cwd=scratch).wall for _ in range(REPEATS))
    print(f"runs, over 200 runs of 2,000 turns: {seconds:.2f} s (target 0.5)")

    for model in ("kimi-k3", "claude-fable-5-2"):
        for rom in ("courier", "courier-gba"):
            play = ("--model", model, "--rom", rom, "--turns", 1, "--out")
            folders = (scratch / f"{model}-{rom}-{number}" for number in range(REPEATS))
            seconds = median(seconds_to_first_request(model, *play, folder) for folder in folders)
            print(f"start to first request, {model} on {rom}: {seconds:.2f} s (target 1.5)")
