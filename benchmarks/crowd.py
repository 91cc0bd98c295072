"""64 days of Clerk at once against one day alone, when a reply takes a second. It needs an idle machine."""

import os
import resource
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import NamedTuple

import psutil

from harness.emulator.interface import DIRECTIONS
from harness.record.locate import run_folders
from harness.record.run import Run
from tests.clerk.days import OPENING_SCREENS
from tests.support.command import HARNESS
from tests.support.server import ENV, Answer, base_url, own_process, press

MODEL = "kimi-k3"
DAYS = 64
REPLY_SECONDS = 1
TRIALS = 120
HANDOFF = "The office is open."
SAMPLE_SECONDS = 10


class Sweep(NamedTuple):
    """`gigabytes` is the peak of all its processes together, with a shared page counted once."""

    wall: float
    cpu: float
    gigabytes: float


def run(scratch: Path) -> None:
    with own_process("--delay", REPLY_SECONDS, "--script", "benchmarks.crowd:guess") as url:
        one, many = (_sweep(scratch / str(days), url, days) for days in (1, DAYS))
    print(
        f"One day {one.wall:.1f} s, {DAYS} at once {many.wall:.1f} s: {many.wall / one.wall:.3f}x "
        f"(target 1.15x, on two cores), in {many.gigabytes:.2f} GB (target 4) "
        f"and {many.cpu / DAYS:.2f} s of CPU a day."
    )


def guess(prompt) -> Answer:
    if prompt.is_handoff:
        return Answer(HANDOFF)
    screens = sum(len(message.pngs) for message in prompt.messages)
    is_opening = screens <= OPENING_SCREENS and HANDOFF not in prompt.messages[0].text
    return Answer("I will guess.", [press("a" if is_opening else DIRECTIONS[screens % 4])])


def _sweep(folder: Path, url: str, days: int) -> Sweep:
    options = ["--model", MODEL, "--base-url", base_url(url, MODEL), "--rom", "clerk", "--max-cost", 1000]
    options += ["--seeds", days, "--jobs", days, "--out", folder]
    command = [*HARNESS, "sweep", *map(str, options)]
    cpu_before, started, peak = _cpu_of_children(), time.monotonic(), 0
    with subprocess.Popen(command, env=os.environ | ENV, stdout=DEVNULL, stderr=DEVNULL) as sweep:
        while sweep.returncode is None:
            with suppress(subprocess.TimeoutExpired, psutil.Error):
                parent = psutil.Process(sweep.pid)
                peak = max(peak, sum(each.memory_full_info().pss for each in [parent, *parent.children()]))
                sweep.wait(SAMPLE_SECONDS)
    measured = Sweep(time.monotonic() - started, _cpu_of_children() - cpu_before, peak / 1e9)
    assert [Run(path).totals.trials for path in run_folders(folder)] == [TRIALS] * days
    return measured


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
