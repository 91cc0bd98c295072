"""The cap and the recorded cost under seeded mixtures of faults, cut streams and signals."""

from pathlib import Path

from tests.support.storms import storm

SEEDS = range(100, 160)


def run(scratch: Path) -> None:
    found = [storm(seed, scratch) for seed in SEEDS]
    overshoot = max((each.billed - each.cap) / each.dearest for each in found)
    shares = sorted(each.recorded / each.billed for each in found)
    print(f"{len(found)} capped runs and sweeps")
    print(f"Billed past the cap, at worst: {max(overshoot, 0):.2f} of the dearest call (target 1)")
    print(f"Recorded, as a share of the bill: {shares[0]:.0%} at least (target 95%), ", end="")
    print(f"{shares[len(shares) // 2]:.0%} in the median, {shares[-1]:.0%} at most")
