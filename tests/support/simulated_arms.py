"""Arms of simulated runs, for counting how often a comparison claims a difference."""

from itertools import combinations

import numpy as np

from harness.analysis.compare.conditions import Start
from harness.analysis.compare.contrasts import ContrastTest, Stratum
from harness.analysis.compare.design import with_holm
from harness.analysis.compare.scores import Progress

MILESTONES = 6


def start(seed, origin="power-on"):
    return Start(label=f"seed {seed}", origin=origin, seed=seed, turn=0, parent=None, root="", game="game")


def contrast_arms(arms):
    tests = [ContrastTest(pair, [Stratum(*map(arms.get, pair))]) for pair in combinations(arms, 2)]
    return with_holm(tests, [])[0]


def simulate(chance, caps, runs, *, paired=True, failing=0.0, speedup=1.0):
    """One arm for each cap. Starts differ in difficulty, and some runs get stuck for good.

    Runs of the first arm fail at a random turn with the chance `failing`, and are `speedup` times as fast.
    """
    difficulty = chance.lognormal(0, 0.5, runs * len(caps))
    arms = {}
    for index, cap in enumerate(caps):
        arm = arms[f"arm {index}"] = []
        for seed in range(runs) if paired else range(index * runs, (index + 1) * runs):
            gaps = chance.exponential(60 * difficulty[seed] / (1 if index else speedup), MILESTONES)
            turns = np.ceil(np.cumsum(gaps + 1e6 * (chance.random(MILESTONES) < 0.08)))
            end = int(chance.integers(0, cap)) if not index and chance.random() < failing else cap
            gains = [int(turn) for turn in turns if turn <= end]
            won = len(gains) == MILESTONES
            arm.append(Progress(start(seed), gains, gains[-1] if won else end, won))
    return arms


def claim_rate(trials, caps, runs, **conditions):
    chance = np.random.default_rng(5)
    found = (contrast_arms(simulate(chance, caps, runs, **conditions)) for _ in range(trials))
    return sum(any(each.verdict == "differs" for each in contrasts) for contrasts in found) / trials
