"""Many runs at once against a slow server, as a multiple of the time that one takes."""

import time
from pathlib import Path

from tests.support.command import report
from tests.support.server import ENV, base_url, own_process

MODEL = "kimi-k3"
RUNS = 32
TURNS = 40
REPLY_SECONDS = 5
TARGET = 1.15


def run(scratch: Path) -> None:
    with own_process("--delay", REPLY_SECONDS) as url:
        one, many = (_time_sweep(scratch, url, runs) for runs in (1, RUNS))
    print(f"{TURNS} turns at {REPLY_SECONDS} s a reply: one run {one:.1f} s, {RUNS} at once {many:.1f} s")
    print(f"ratio {many / one:.3f} (target {TARGET} or less, on two cores)")


def _time_sweep(scratch: Path, url: str, runs: int) -> float:
    options = ["--model", MODEL, "--base-url", base_url(url, MODEL), "--rom", "courier", "--turns", TURNS]
    options += ["--seeds", runs, "--jobs", runs, "--max-cost", 100, "--out", scratch / f"sweep-{runs}"]
    started = time.monotonic()
    played = report("sweep", *options, env=ENV, timeout=1800)["runs"]
    assert [each["turns"] for each in played] == [TURNS] * runs
    return time.monotonic() - started
