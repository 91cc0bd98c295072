"""The permutation test of a trend along a numeric axis. Only runs that share all else are compared."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec import Struct
from scipy import stats

from harness.analysis.compare.contrasts import ARRANGEMENTS, BATCH_NUMBERS, Significance
from harness.analysis.compare.intervals import Floats
from harness.analysis.compare.measures import Progress, common_horizon

# The runs of one start and one series, each with its value on the axis.
AlongAxis = list[tuple[float, Progress]]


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
        # Where a seed changed nothing, two starts give the same evidence once.
        distinct = {}
        for start in starts:
            if blocks := [block for block in map(_without_failures, start) if _has_two_values(block)]:
                distinct[frozenset((value, run.course) for value, run in chain(*blocks))] = blocks
        self._field = field
        self._values = [value for blocks in distinct.values() for value, _ in chain(*blocks)]
        self._ranks = []
        arrangements = 1
        for blocks in distinct.values():
            values, scores = zip(*_ranked(blocks), strict=True)
            self._ranks.append([_ranks(values) - 0.5, np.array(scores) - np.mean(scores)])
            ties = math.prod(map(math.factorial, Counter(values).values()))
            arrangements *= math.factorial(len(values)) // ties
        self.least_p = min(1.0, 2 / arrangements)

    def result(self, alpha: float) -> Trend:
        observed = sum(float(values @ scores) for values, scores in self._ranks)
        spread = math.prod(sum(float(each[side] @ each[side]) for each in self._ranks) for side in (0, 1))
        return Trend(
            field=self._field,
            values=sorted(set(self._values)),
            starts=len(self._ranks),
            runs=len(self._values),
            correlation=observed / math.sqrt(spread) if spread else None,
            p=max(self.least_p, self._p(observed)) if self.least_p < 1 else None,
            verdict="no_difference_shown" if self.least_p <= alpha else "descriptive",
        )

    def _p(self, observed: float) -> float:
        """The arrangement that was seen counts among those drawn, which keeps the level."""
        chance = np.random.default_rng(0)
        sums = np.zeros(ARRANGEMENTS)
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


def _ranks(values: Sequence[float]) -> Floats:
    return np.asarray(stats.rankdata(values) / (len(values) + 1))


def _ranked(blocks: list[AlongAxis]) -> list[tuple[float, float]]:
    """Each value with the rank of its score. Several series give one mean rank for each value."""
    ranked: list[tuple[float, float]] = []
    for block in blocks:
        horizon = min(run.observed for _, run in block)
        values, runs = zip(*block, strict=True)
        ranked += zip(values, _ranks([run.score(horizon) for run in runs]), strict=True)
    if len(blocks) == 1:
        return ranked
    return [(value, float(np.mean([rank for at, rank in ranked if at == value]))) for value in dict(ranked)]
