"""Many runs at once against a slow server, and how often a comparison claims what is not there."""

import time
from pathlib import Path

from tests.support.command import report
from tests.support.server import ENV, base_url, own_process
from tests.support.simulated_arms import TIES, claim_rate, tie_claims

MODEL = "kimi-k3"
RUNS = 32
TURNS = 40
REPLY_SECONDS = 5
TARGET = 1.15
TRIALS = 2000
# The turn limits of the arms, the runs in each, and the rest of the simulation.
NO_DIFFERENCE = {
    "2 arms of 6": ([500, 500], 6, {}),
    "2 arms of 10, unequal caps, failures in one": ([150, 1000], 10, {"failing": 0.4}),
    "4 arms of 8": ([500, 500, 200, 500], 8, {}),
    "2 arms of 5, unpaired, unequal caps, failures": ([200, 1000], 5, {"paired": False, "failing": 0.3}),
}


def run(scratch: Path) -> None:
    with own_process("--delay", REPLY_SECONDS) as url:
        one, many = (_time_sweep(scratch, url, runs) for runs in (1, RUNS))
    print(f"{TURNS} turns at {REPLY_SECONDS} s a reply: one run {one:.1f} s, {RUNS} at once {many:.1f} s")
    print(f"ratio {many / one:.3f} (target {TARGET} or less, on two cores)")
    for name, (caps, runs, conditions) in NO_DIFFERENCE.items():
        print(f"false claims, {name}: {claim_rate(TRIALS, caps, runs, **conditions):.1%} (target 5% or less)")
    for name in TIES:
        print(f"false claims, {name}: {tie_claims(name, TRIALS) / TRIALS:.1%} (target 5% or less)")


def _time_sweep(scratch: Path, url: str, runs: int) -> float:
    options = ["--model", MODEL, "--base-url", base_url(url, MODEL), "--rom", "courier", "--turns", TURNS]
    options += ["--seeds", runs, "--jobs", runs, "--max-cost", 100, "--out", scratch / f"sweep-{runs}"]
    started = time.monotonic()
    played = report("sweep", *options, env=ENV, timeout=1800, cold=True)["runs"]
    assert [each["turns"] for each in played] == [TURNS] * runs
    return time.monotonic() - started
