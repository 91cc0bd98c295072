"""Arms of simulated runs, for counting how often a comparison claims a difference."""

from itertools import combinations

import numpy as np
from msgspec.structs import replace

from harness.analysis.compare.conditions import RunStart
from harness.analysis.compare.contrasts import ContrastTest, Stratum
from harness.analysis.compare.design import with_holm
from harness.analysis.compare.measures import Progress
from harness.analysis.compare.trends import TrendTest

MILESTONES = 6


def start(seed, origin="power-on"):
    return RunStart(label=f"seed {seed}", origin=origin, seed=seed, turn=0, parent=None, root="", game="game")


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


def _claims(contrasts, trends):
    return any(each.verdict == "differs" for found in with_holm(contrasts, trends) for each in found)


def _trend(arms):
    blocks = [list(enumerate(runs)) for runs in zip(*arms.values(), strict=True)]
    return TrendTest("field", [[block] for block in blocks])


def _shares(chance, seeds):
    """Two arms that answer trials equally well. Some days are harder, and some runs give up."""
    arms = [], []
    for seed, skill in enumerate(chance.uniform(0.6, 1, seeds)):
        for arm in arms:
            asked = range(1, 121 if chance.random() < 0.8 else chance.integers(2, 121))
            right = sum(chance.random() < skill - number / 400 for number in asked)
            arm.append(Progress(start(seed), [], 120, final=right / 120))
    return arms


def _games(chance):
    """The second game counts in a unit that is a hundred times as large."""
    small, large = (list(simulate(chance, [500, 200], 4).values()) for _ in range(2))
    large = [[replace(run, amounts=[100] * len(run.gains)) for run in arm] for arm in large]
    return [Stratum(*small, "small"), Stratum(*large, "large")]


def _against_a_baseline(arms):
    base, *others = arms
    return [ContrastTest((name, base), [Stratum(arms[name], arms[base])]) for name in others]


def _two_series(chance):
    """The trend and the contrast of one study, in which a start is as hard for all six arms."""
    arms = list(simulate(chance, [500] * 6, 6).values())
    series = arms[:3], arms[3:]
    starts = [
        [[(value, arm[seed]) for value, arm in enumerate(each)] for each in series] for seed in range(6)
    ]
    return [ContrastTest(("a", "b"), list(map(Stratum, *series)))], [TrendTest("field", starts)]


# Each makes a study in which nothing differs, and says whether it claims that something does.
TIES = {
    "a trend over 4 values, 6 seeds": lambda chance: _claims([], [_trend(simulate(chance, [500] * 4, 6))]),
    "a trend over 3 values, 3 seeds, unequal caps, failures": lambda chance: _claims(
        [], [_trend(simulate(chance, [200, 500, 1000], 3, failing=0.3))]
    ),
    "3 arms against a baseline, 8 seeds": lambda chance: _claims(
        _against_a_baseline(simulate(chance, [500] * 4, 8)), []
    ),
    "2 series of 3 values, 6 seeds": lambda chance: _claims(*_two_series(chance)),
    "2 games pooled, 4 seeds each": lambda chance: _claims([ContrastTest(("a", "b"), _games(chance))], []),
    "the share right, 8 seeds": lambda chance: _claims(
        [ContrastTest(("a", "b"), [Stratum(*_shares(chance, 8))])], []
    ),
}


def tie_claims(name, studies):
    chance = np.random.default_rng(7)
    return sum(TIES[name](chance) for _ in range(studies))
