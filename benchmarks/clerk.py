"""Whether Clerk is fair, and what a budget of bytes allows on it. It takes a few minutes."""

import os
from collections import Counter
from pathlib import Path
from statistics import mean

from harness.games.clerk.knowledge import Knowledge
from tests.clerk.days import OPENING_SCREENS, day, is_earlier, kept_score, without_memory

SEEDS = int(os.environ.get("HARNESS_CLERK_SEEDS", "200"))
BUDGETS = (0, 250, 500, 1000, 2000, 4000)


def run(scratch: Path) -> None:
    for name, seeds in (("clerk", SEEDS), ("clerk-long", max(1, SEEDS // 100))):
        days = [day(seed, name) for seed in range(seeds)]
        trials = [trial for visits in days for trial in visits]
        print(f"{name}, {seeds} seeds: {len(days[0])} trials in {len(days[0]) + OPENING_SCREENS} turns")
        kinds = Counter(entry.kind for _, entry in trials)
        print(
            "  kinds:", ", ".join(f"{kind} {count / len(trials):.0%}" for kind, count in kinds.most_common())
        )
        complete = sum(len({entry.kind for _, entry in visits}) == 7 for visits in days)
        print(f"  days with all seven kinds: {complete} (target: all)")
        print(f"  from an earlier window: {mean(is_earlier(*trial) for trial in trials):.0%}")
        perfect = sum(kept_score(each, 10**6) == 1 for each in days)
        print(f"  days all right with no bound: {perfect} (target: all)")
        sizes = [
            sum(len(line.text) + 1 for line in Knowledge((), (v for v, _ in each)).lines()) for each in days
        ]
        print(f"  bytes that hold the whole day: {mean(sizes):,.0f}")
        for budget in BUDGETS:
            print(f"  right with {budget:,} bytes: {mean(kept_score(each, budget) for each in days):.1%}")
        chance, shares = without_memory(days)
        print(f"  chance on facts from an earlier window: {chance:.1%} (target: no habit 5 points above)")
        for habit, share in shares.items():
            print(f"    {habit}: {share:.1%}", flush=True)
