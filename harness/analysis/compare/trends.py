"""The permutation test of a trend along a numeric axis. Only runs that share all else are compared."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec import Struct
from scipy import stats

from harness.analysis.compare.contrasts import ARRANGEMENTS, BATCH_NUMBERS, Significance
from harness.analysis.compare.measures import Progress, common_horizon

# The runs of one start and one series, each with its value on the axis.
AlongAxis = list[tuple[float, Progress]]
Ranked = list[tuple[float, float]]


class Trend(Struct, frozen=True, kw_only=True):
    """`correlation`, from -1 to 1, is between the ranks of value and score within each of `starts`."""

    field: str
    values: list[float]
    starts: int
    runs: int
    correlation: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    verdict: Significance = "descriptive"


class TrendTest:
    """Ranks make games with different units alike, and a curve that levels off as good as a line."""

    def __init__(self, field: str, starts: Sequence[Sequence[AlongAxis]]) -> None:
        """Each start has a block for each series. It counts once, since all of them met the same world."""
        usable = [
            [kept for block in each if _has_two_values(kept := _without_failures(block))] for each in starts
        ]
        # Where a seed changed nothing, two starts give the same evidence once.
        distinct = {
            frozenset((value, run.course) for block in each for value, run in block): each
            for each in usable
            if each
        }
        runs = [value for each in distinct.values() for block in each for value, _ in block]
        self._field = field
        self._values = sorted(set(runs))
        self._runs = len(runs)
        self._ranks, arrangements = [], 1
        for blocks in distinct.values():
            values, scores = zip(*_merged(list(map(_ranked, blocks))), strict=True)
            self._ranks.append(
                [stats.rankdata(values) / (len(values) + 1) - 0.5, np.array(scores) - np.mean(scores)]
            )
            arrangements *= math.factorial(len(values)) // math.prod(
                map(math.factorial, Counter(values).values())
            )
        self.least_p = min(1.0, 2 / arrangements)

    def result(self, alpha: float) -> Trend:
        observed = sum(float(values @ scores) for values, scores in self._ranks)
        spread = math.prod(sum(float(each[side] @ each[side]) for each in self._ranks) for side in (0, 1))
        return Trend(
            field=self._field,
            values=self._values,
            starts=len(self._ranks),
            runs=self._runs,
            correlation=observed / math.sqrt(spread) if spread else None,
            p=max(self.least_p, self._p(observed)) if self.least_p < 1 else None,
            verdict="no_difference_shown" if self.least_p <= alpha else "descriptive",
        )

    def _p(self, observed: float) -> float:
        """The arrangement that was seen counts among those drawn, which keeps the level."""
        chance, sums = np.random.default_rng(0), np.zeros(ARRANGEMENTS)
        for values, scores in self._ranks:
            for batch in np.array_split(sums, 1 + ARRANGEMENTS * len(scores) // BATCH_NUMBERS):
                batch += chance.permuted(np.tile(scores, (len(batch), 1)), axis=1) @ values
        return (1 + int(np.sum(np.abs(sums) >= abs(observed) - 1e-9))) / (1 + ARRANGEMENTS)


def _without_failures(block: AlongAxis) -> AlongAxis:
    """A short run is left out, rather than cutting the others short. So is a repeated course."""
    horizon = common_horizon((run.observed, run.won) for _, run in block)
    return list({(value, run.course): (value, run) for value, run in block if run.lasts(horizon)}.values())


def _has_two_values(block: AlongAxis) -> bool:
    return len({value for value, _ in block}) > 1


def _ranked(block: AlongAxis) -> Ranked:
    horizon = min(run.observed for _, run in block)
    ranks = stats.rankdata([run.score(horizon) for _, run in block]) / (len(block) + 1)
    return [(value, float(rank)) for (value, _), rank in zip(block, ranks, strict=True)]


def _merged(series: list[Ranked]) -> Ranked:
    """Several series give one mean rank for each value."""
    if len(series) == 1:
        return series[0]
    ranks: defaultdict[float, list[float]] = defaultdict(list)
    for value, rank in chain.from_iterable(series):
        ranks[value].append(rank)
    return [(value, float(np.mean(each))) for value, each in ranks.items()]
