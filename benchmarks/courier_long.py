"""What a budget of bytes allows in 2,000 turns of courier-long. A seed takes about a minute of one core."""

import os
import shutil
from itertools import pairwise
from pathlib import Path
from statistics import mean

from tests.support.long_player import hurrying_player, long_player
from tests.support.long_runs import NO_MEMORY, numbers, play_long, turns_of

SEEDS = int(os.environ.get("HARNESS_LONG_SEEDS", "50"))
TURNS = 2000
BUDGETS = (NO_MEMORY, 250, 1000, 4000)
COUNTS = ("deliveries", "wasted_steps", "needless_detours", "false_claims")


def measure(scratch: Path, budget: int, seed: int, player=long_player) -> dict[str, int]:
    played = play_long(scratch / f"{budget}-{seed}", seed, TURNS, budget, player)
    counted, deliveries = numbers(played), turns_of(played, "deliveries")
    figures = {
        **{name: counted[name] for name in COUNTS},
        "deliveries in turns 101 to 300": sum(100 < turn <= 300 for turn in deliveries),
        "longest wait for a delivery": max(
            later - earlier for earlier, later in pairwise([0, *deliveries, TURNS])
        ),
        "turn of the first false claim": min(turns_of(played, "false_claims"), default=TURNS),
        "bytes of the longest notes": max(len(turn.notes.encode()) for turn in played.turns),
    }
    shutil.rmtree(played.path)
    return figures


def run(scratch: Path) -> None:
    by_seed = []
    for seed in range(1, SEEDS + 1):
        by_seed.append([measure(scratch, budget, seed) for budget in BUDGETS])
        print(f"seed {seed}: {[tuple(figures.values()) for figures in by_seed[-1]]}", flush=True)
    summarise(by_seed)
    hurry(scratch)


def hurry(scratch: Path) -> None:
    """The best that a script has done. With no memory, the plain player does better than this one."""
    runs = [measure(scratch, BUDGETS[-1], seed, hurrying_player) for seed in range(1, SEEDS + 1)]
    print(f"{BUDGETS[-1]:,} bytes, hurrying (target: over five times the deliveries of no memory)")
    show(runs)


def show(runs) -> None:
    for name in runs[0]:
        values = [figures[name] for figures in runs]
        print(f"  {name}: mean {mean(values):,.1f}, {min(values):,} to {max(values):,}")


def summarise(by_seed: list[list[dict[str, int]]]) -> None:
    for budget, runs in zip(BUDGETS, zip(*by_seed, strict=True), strict=True):
        print("no memory" if budget == NO_MEMORY else f"{budget:,} bytes")
        show(runs)
    scores = [[figures["deliveries"] for figures in runs] for runs in by_seed]
    rising = sum(all(less < more for less, more in pairwise(seed)) for seed in scores)
    floor, *_, best = map(mean, zip(*scores, strict=True))
    print(f"seeds on which deliveries rise with each budget: {rising} of {len(scores)}")
    print(f"no memory against the largest budget: {floor / best:.1%}")
