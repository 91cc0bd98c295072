"""How often a study of six seeds on Clerk shows a small fault of memory, or claims one falsely."""

import os
import random
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from statistics import mean

import harness
from harness.analysis.compare.comparison import compare_measured
from harness.analysis.compare.figures import Measured, measure
from tests.support.lossy_scribe import lossy_scribe

SEEDS = range(1, 1 + int(os.environ.get("HARNESS_LAPSE_SEEDS", "60")))
SEEDS_AN_ARM, STUDIES = 6, 200
# The share of lines lost in a rewrite, and what varies the draws. Two equally faulty players make a true tie.
PLAYERS = {"sound": (0, 0), "faulty": (0.01, 1), "as-faulty": (0.01, 2)}


def _play(scratch: Path, name: str, seed: int) -> Measured:
    player, out = lossy_scribe(*PLAYERS[name]), scratch / f"{name}-{seed}"
    return measure(harness.play(player, name=name, rom="clerk", seed=seed, out=out))


def run(scratch: Path) -> None:
    wanted = list(product(PLAYERS, SEEDS))
    with ProcessPoolExecutor() as pool:
        runs = dict(
            zip(
                wanted,
                pool.map(_play, *zip(*((scratch, *each) for each in wanted), strict=True)),
                strict=True,
            )
        )
    for name in PLAYERS:
        print(f"{name}: retention {mean(runs[name, seed].figures.retention for seed in SEEDS):.3f}")
    chance = random.Random(0)
    for arms, target in ((("sound", "faulty"), "80% or more"), (("faulty", "as-faulty"), "5% or less")):
        studies = [
            [runs[key] for key in product(arms, chance.sample(SEEDS, SEEDS_AN_ARM))] for _ in range(STUDIES)
        ]
        claims = mean(compare_measured(study).verdict == "differs" for study in studies)
        turns = mean(sum(each.figures.turns for each in study) for study in studies)
        print(f"{' against '.join(arms)}: {claims:.0%} of studies of {turns:,.0f} turns differ ({target})")
