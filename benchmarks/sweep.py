"""How often a comparison claims what is not there."""

from pathlib import Path

from tests.support.simulated_arms import TIES, claim_rate, tie_claims

TRIALS = 2000
# The turn limits of the arms, the runs in each, and the rest of the simulation.
NO_DIFFERENCE = {
    "2 arms of 6": ([500, 500], 6, {}),
    "2 arms of 10, unequal caps, failures in one": ([150, 1000], 10, {"failing": 0.4}),
    "4 arms of 8": ([500, 500, 200, 500], 8, {}),
    "2 arms of 5, unpaired, unequal caps, failures": ([200, 1000], 5, {"paired": False, "failing": 0.3}),
}


def run(scratch: Path) -> None:
    for name, (caps, runs, conditions) in NO_DIFFERENCE.items():
        print(f"false claims, {name}: {claim_rate(TRIALS, caps, runs, **conditions):.1%} (target 5% or less)")
    for name in TIES:
        print(f"false claims, {name}: {tie_claims(name, TRIALS) / TRIALS:.1%} (target 5% or less)")
