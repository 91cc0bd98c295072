"""The one test, and the intervals. docs/experiments.md gives the reasoning."""

import math
import warnings
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Literal

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy import stats

from harness.analysis.compare.conditions import Start

ALPHA = 0.05
POWER = 0.8
# Up to this many arrangements, all are tried: 14 pairs, or 8 runs against 8.
ARRANGEMENTS = 19_999

Verdict = Literal["differs", "no_difference_shown", "descriptive"]
Floats = NDArray[np.float64]


class Interval(Struct, frozen=True):
    """An estimate from `n` runs, with its 95% interval. None is a bound that the runs do not give."""

    value: float | None
    low: float | None
    high: float | None
    n: int


class Progress(Struct, frozen=True):
    """The turns at which a run gained a milestone or a place. Nothing is known of it past `observed`.

    Runs that went the same way, turn for turn, have the same `course`.
    """

    start: Start
    gains: Sequence[int]
    observed: int
    won: bool = False
    course: Hashable = field(default_factory=object)

    def mean_held(self, horizon: int) -> float:
        """How many gains it had, averaged over the turns up to `horizon`."""
        return sum(horizon - turn + 1 for turn in self.gains if turn <= horizon) / horizon


class Contrast(Struct, frozen=True, kw_only=True):
    """`lead` is how far `first` was ahead of `second`, averaged over the turns that both were observed.

    `runs` were used from each arm, over `turns` (fewest, most). `p_adjusted` is Holm's, over all contrasts.
    With `runs_needed` in each arm a difference could be shown at all; with `runs_for_power`, one of the
    size seen here would be shown four times in five.
    """

    first: str
    second: str
    design: Literal["paired", "unpaired"] = "paired"
    runs: tuple[int, int] = (0, 0)
    turns: tuple[int, int] = (0, 0)
    lead: Interval = Interval(None, None, None, 0)
    p: float | None = None
    p_adjusted: float | None = None
    exact: bool = True
    verdict: Verdict = "descriptive"
    runs_needed: int = 0
    runs_for_power: int | None = None


def mean_interval(values: Sequence[float | None], least: float = 0, most: float = math.inf) -> Interval:
    """Student's interval, kept within what the figure can be. One unknown value makes the mean unknown."""
    known = [value for value in values if value is not None]
    if not known or len(known) < len(values):
        return Interval(None, None, None, len(known))
    mean = float(np.mean(known))
    if len(known) == 1:
        return Interval(mean, None, None, 1)
    margin = _margin(float(np.std(known, ddof=1)) / math.sqrt(len(known)), len(known) - 1)
    return Interval(mean, max(least, mean - margin), min(most, mean + margin), len(known))


def _margin(error: float, freedom: int) -> float:
    return float(stats.t.ppf(1 - ALPHA / 2, freedom)) * error


def median_turns(reached: Sequence[int], censored: Sequence[int]) -> Interval:
    """The Kaplan-Meier median: the turn by which half of the runs would have got there."""
    runs = len(reached) + len(censored)
    if not reached:
        return Interval(None, None, None, runs)
    curve = stats.ecdf(stats.CensoredData(uncensored=reached, right=censored)).sf
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # It has no bounds at 0 and 1.
        bounds = curve.confidence_interval(1 - ALPHA, method="log-log")

    def halved(shares: Floats) -> float | None:
        return next((float(turn) for turn in curve.quantiles[shares <= 0.5 + 1e-9]), None)

    # The median lies between the fastest and the slowest run, unless all fell on one side of it.
    at_zero = 0 if 2 / 2 ** min(len(reached), 64) <= ALPHA else np.nan
    low = halved(np.where(curve.probabilities == 0, 0, bounds.low.probabilities)) if runs > 1 else None
    high = halved(np.where(curve.probabilities == 0, at_zero, bounds.high.probabilities))
    return Interval(halved(curve.probabilities), low, high, runs)


def contrast_arms(arms: dict[str, list[Progress]]) -> list[Contrast]:
    """Every two arms. The chance of any false claim among them is at most ALPHA."""
    names = list(combinations(arms, 2))
    samples = [_Samples(arms[first], arms[second]) for first, second in names]
    tests = max(1, sum(sample.least_p < 1 for sample in samples))
    found = [sample.contrast(*pair, ALPHA / tests) for sample, pair in zip(samples, names, strict=True)]
    adjusted = 0.0
    tested = sorted((each.p, index) for index, each in enumerate(found) if each.p is not None)
    for rank, (p, index) in enumerate(tested):
        adjusted = min(1.0, max(adjusted, p * (tests - rank)))
        verdict = "differs" if adjusted <= ALPHA else found[index].verdict
        found[index] = replace(found[index], p_adjusted=adjusted, verdict=verdict)
    return found


class _Samples:
    """Two arms' scores. Runs are cut to a common horizon, so that neither gains from a longer cap."""

    def __init__(self, first: list[Progress], second: list[Progress]) -> None:
        first, second = ([run for run in arm if run.observed] for arm in (first, second))
        # Where a seed changed nothing, two starts give the same evidence once.
        pairs = list({(a.course, b.course): (a, b) for a, b in _pair_by_start(first, second)}.values())
        starts = {run.start.key for run in first + second}
        shared = {run.start.key for run in first} & {run.start.key for run in second}
        fewest = min(len(first), len(second))
        mostly_paired = 2 * len(shared) >= fewest and (len(starts) > 1 or fewest == 1)
        self.paired = mostly_paired or not _interchangeable(first, second)
        if self.paired:
            first, second = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
            self.horizons = [min(one.observed, other.observed) for one, other in pairs]
        else:
            first, second = (list({run.course: run for run in arm}.values()) for arm in (first, second))
            # A run that failed early is left out, rather than cutting all the others short.
            usual = min(np.median([run.observed for run in arm]) for arm in (first, second))
            first, second = ([r for r in arm if r.won or 2 * r.observed >= usual] for arm in (first, second))
            self.horizons = [min(run.observed for run in first + second)] * max(len(first), len(second))
        self.first, self.second = (
            np.array([run.mean_held(horizon) for run, horizon in zip(arm, self.horizons, strict=False)])
            for arm in (first, second)
        )
        self.arrangements = self._arrangements(len(first), len(second))
        self.least_p = min(1.0, 2 / self.arrangements) if min(len(first), len(second)) > 1 else 1.0

    def _arrangements(self, first: int, second: int) -> int:
        return 1 << first if self.paired else math.comb(first + second, first)

    def contrast(self, first: str, second: str, alpha: float) -> Contrast:
        needed = next(runs for runs in range(2, 100) if 2 / self._arrangements(runs, runs) <= alpha)
        if not self.horizons:
            return Contrast(first=first, second=second, runs_needed=needed)
        lead, spread = self._lead()
        for_power = None
        if lead.value and spread:
            z = float(stats.norm.ppf(1 - alpha / 2) + stats.norm.ppf(POWER))
            for_power = max(needed, math.ceil((z * spread / lead.value) ** 2) + 2)
        return Contrast(
            first=first,
            second=second,
            design="paired" if self.paired else "unpaired",
            runs=(len(self.first), len(self.second)),
            turns=(min(self.horizons), max(self.horizons)),
            lead=lead,
            p=self._p() if self.least_p < 1 else None,
            exact=self.arrangements <= ARRANGEMENTS,
            verdict="no_difference_shown" if self.least_p <= alpha else "descriptive",
            runs_needed=needed,
            runs_for_power=for_power,
        )

    def _lead(self) -> tuple[Interval, float]:
        """With the standard deviation of the difference between two runs."""
        runs, lead = min(len(self.first), len(self.second)), float(self.first.mean() - self.second.mean())
        if runs == 1:
            return Interval(lead, None, None, 1), 0.0
        if self.paired:
            leads = self.first - self.second
            return mean_interval(leads.tolist(), -math.inf), float(leads.std(ddof=1))
        arms = (self.first, self.second)
        margin = _margin(math.sqrt(sum(arm.var(ddof=1) / len(arm) for arm in arms)), runs - 1)
        spread = math.sqrt(sum(arm.var(ddof=1) for arm in arms))
        return Interval(lead, lead - margin, lead + margin, runs), spread

    def _p(self) -> float:
        """Past ARRANGEMENTS they are drawn at random, which SciPy does in a way that keeps the level."""
        paired = self.paired
        result = stats.permutation_test(
            (self.first - self.second,) if paired else (self.first, self.second),
            np.mean if paired else _difference,
            permutation_type="samples" if paired else "independent",
            vectorized=True,
            n_resamples=ARRANGEMENTS,
            rng=0,
        )
        return float(result.pvalue)


def _difference(first: Floats, second: Floats, axis: int) -> Floats:
    return np.asarray(first.mean(axis) - second.mean(axis))


def _pair_by_start(first: list[Progress], second: list[Progress]) -> list[tuple[Progress, Progress]]:
    """Where a start has several runs of an arm, they pair up in order."""
    waiting: defaultdict[tuple[str, int], list[Progress]] = defaultdict(list)
    for run in second:
        waiting[run.start.key].append(run)
    pairs = [(run, waiting[run.start.key].pop(0)) for run in first if waiting[run.start.key]]
    return [(one, other) for one, other in pairs if one.start.game == other.start.game]


def _interchangeable(first: list[Progress], second: list[Progress]) -> bool:
    """Unpaired runs are comparable if all have one start, or each drew its own seed from one origin."""
    runs = first + second
    if not first or not second or len({(run.start.origin, run.start.game) for run in runs}) > 1:
        return False
    own_seeds = all(len({run.start.seed for run in arm}) == len(arm) for arm in (first, second))
    return own_seeds or len({run.start.seed for run in runs}) == 1
