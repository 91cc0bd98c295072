"""The permutation test of a trend along a numeric axis. Only runs that share all else are compared."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from scipy import stats

from harness.analysis.compare.contrasts import ARRANGEMENTS, BATCH_NUMBERS, Verdict
from harness.analysis.compare.scores import Progress

# The runs of one start and one series, each with its value on the axis.
Block = list[tuple[float, Progress]]


class Trend(Struct, frozen=True, kw_only=True):
    """`correlation`, from -1 to 1, is between the ranks of value and score within `blocks` of `runs`."""

    field: str
    values: list[float]
    blocks: int
    runs: int
    correlation: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    verdict: Verdict = "descriptive"


class TrendTest:
    """Ranks make games with different units alike, and a curve that levels off as good as a line."""

    def __init__(self, field: str, blocks: Sequence[Block]) -> None:
        usable = [block for block in map(_without_failures, blocks) if len({value for value, _ in block}) > 1]
        # Where a seed changed nothing, two blocks give the same evidence once.
        distinct = {
            frozenset((value, run.course) for value, run in block): block for block in usable
        }.values()
        self._field, self._values = field, sorted({value for block in distinct for value, _ in block})
        self._ranks, arrangements = [], 1
        for block in distinct:
            horizon = min(run.observed for _, run in block)
            columns = [value for value, _ in block], [run.score(horizon) for _, run in block]
            self._ranks.append([stats.rankdata(column) / (len(block) + 1) - 0.5 for column in columns])
            repeats = math.prod(map(math.factorial, Counter(columns[0]).values()))
            arrangements *= math.factorial(len(block)) // repeats
        self.least_p = min(1.0, 2 / arrangements)

    def result(self, alpha: float) -> Trend:
        observed = sum(float(values @ scores) for values, scores in self._ranks)
        spread = math.prod(sum(float(each[side] @ each[side]) for each in self._ranks) for side in (0, 1))
        return Trend(
            field=self._field,
            values=self._values,
            blocks=len(self._ranks),
            runs=sum(len(values) for values, _ in self._ranks),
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


def _without_failures(block: Block) -> Block:
    """A run that failed early is left out, rather than cutting the others short. So is a repeated course."""
    usual = np.median([run.observed for _, run in block])
    kept = {(value, run.course): (value, run) for value, run in block if run.won or 2 * run.observed >= usual}
    return [(value, run) for value, run in kept.values() if run.observed]
