"""The permutation test of one arm against another. docs/experiments.md gives the reasoning."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from scipy import stats

from harness.analysis.compare.intervals import FEWEST_FOR_SPREAD, Floats, Interval, margin_of, mean_interval
from harness.analysis.compare.measures import Progress

POWER = 0.8
# Up to this many arrangements, all are tried: 14 pairs, or 8 runs against 8.
ARRANGEMENTS = 19_999
# Arrangements are drawn in batches of so many numbers, so that memory does not grow with the runs.
BATCH_NUMBERS = 200_000

# The strongest comes first.
Significance = Literal["differs", "no_difference_shown", "descriptive"]


class Stratum(NamedTuple):
    """The runs of two arms that may be paired: those of one game, and of one value on each axis."""

    first: list[Progress]
    second: list[Progress]
    game: str = ""


class Contrast(Struct, frozen=True, kw_only=True):
    """`lead` is how far `first` was ahead of `second`, over the turns or trials that both have.

    `runs` were used from each arm, over `turns` (fewest, most). `p_adjusted` is Holm's, over all tests.
    With `runs_needed` in each arm a difference could be shown at all; with `runs_for_power`, one of the
    size seen here would be shown four times in five. Among several games, `by_game` has the lead in each.
    If it has more than one, `lead` counts each pair in units of its game's usual difference.
    """

    first: str
    second: str
    design: Literal["paired", "unpaired"] = "paired"
    runs: tuple[int, int] = (0, 0)
    turns: tuple[int, int] = (0, 0)
    lead: Interval = Interval(None, None, None, 0)
    by_game: dict[str, Interval] = {}
    p: float | None = None
    p_adjusted: float | None = None
    exact: bool = True
    verdict: Significance = "descriptive"
    runs_needed: int = 0
    runs_for_power: int | None = None


class ContrastTest:
    """Two arms' scores. Runs are cut to a common horizon, so that neither gains from a longer cap."""

    def __init__(self, names: tuple[str, str], strata: Sequence[Stratum]) -> None:
        self._names, self._by_game = names, dict[str, Interval]()
        strata = [Stratum(_played(each.first), _played(each.second), each.game) for each in strata]
        self._paired = len(strata) != 1 or _suits_pairs(strata[0].first, strata[0].second)
        self._first, self._second, self._horizons = (
            self._in_pairs(strata) if self._paired else _unpaired(strata[0].first, strata[0].second)
        )
        sizes = len(self._first), len(self._second)
        self._count = self._arrangements(*sizes)
        self.least_p = min(1.0, 2 / self._count) if min(sizes) > 1 else 1.0

    def result(self, alpha: float) -> Contrast:
        first, second = self._names
        needed = next(runs for runs in range(2, 100) if 2 / self._arrangements(runs, runs) <= alpha)
        if not self._horizons:
            return Contrast(first=first, second=second, runs_needed=needed)
        lead, spread = self._lead()
        for_power = None
        if lead.value and spread:
            z = float(stats.norm.ppf(1 - alpha / 2) + stats.norm.ppf(POWER))
            for_power = max(needed, math.ceil((z * spread / lead.value) ** 2) + 2)
        return Contrast(
            first=first,
            second=second,
            design="paired" if self._paired else "unpaired",
            runs=(len(self._first), len(self._second)),
            turns=(min(self._horizons), max(self._horizons)),
            lead=lead,
            by_game=self._by_game,
            p=self._p() if self.least_p < 1 else None,
            exact=self._count <= ARRANGEMENTS,
            verdict="no_difference_shown" if self.least_p <= alpha else "descriptive",
            runs_needed=needed,
            runs_for_power=for_power,
        )

    def _in_pairs(self, strata: Sequence[Stratum]) -> tuple[Floats, Floats, list[int]]:
        """Each pair's lead, against nothing. Where a seed changed nothing, two starts give one pair.

        Along an axis a start meets the same world at every value, so its leads count as one, their mean.
        """
        units: defaultdict[tuple[str, object], list[tuple[Progress, Progress]]] = defaultdict(list)
        for each in strata:
            repeats = Counter[object]()
            for pair in pair_by_start(each.first, each.second):
                repeats[key := pair[0].start.key] += 1
                units[each.game, (key, repeats[key])].append(pair)
        distinct = {
            (game, tuple((a.course, b.course) for a, b in pairs)): pairs for (game, _), pairs in units.items()
        }
        leads, horizons = defaultdict(list), []
        for (game, _), pairs in distinct.items():
            own = [min(one.observed, other.observed) for one, other in pairs]
            leads[game].append(
                fmean(one.score(at) - other.score(at) for (one, other), at in zip(pairs, own, strict=True))
            )
            horizons += own
        scales = dict.fromkeys(leads, 1.0)
        self._by_game = {game: mean_interval(found, -math.inf) for game, found in leads.items() if game}
        if len(leads) > 1:
            # Games have their own units. This scale ignores the signs, so the test stays exact.
            scales = {game: math.sqrt(np.mean(np.square(found))) or 1.0 for game, found in leads.items()}
        scaled = np.array([lead / scales[game] for game, found in leads.items() for lead in found])
        return scaled, np.zeros(len(scaled)), horizons

    def _arrangements(self, first: int, second: int) -> int:
        return 1 << first if self._paired else math.comb(first + second, first)

    def _lead(self) -> tuple[Interval, float]:
        """With the standard deviation of the difference between two runs, if they are enough to give it."""
        arms = (self._first, self._second)
        runs = min(map(len, arms))
        lead = float(self._first.mean() - self._second.mean())
        if runs < FEWEST_FOR_SPREAD:
            return Interval(lead, None, None, runs), 0.0
        margin = margin_of(math.sqrt(sum(arm.var(ddof=1) / len(arm) for arm in arms)), runs - 1)
        return Interval(lead, lead - margin, lead + margin, runs), math.sqrt(
            sum(arm.var(ddof=1) for arm in arms)
        )

    def _p(self) -> float:
        """Past ARRANGEMENTS they are drawn at random, which SciPy does in a way that keeps the level."""
        paired = self._paired
        result = stats.permutation_test(
            (self._first,) if paired else (self._first, self._second),
            np.mean if paired else _difference,
            permutation_type="samples" if paired else "independent",
            vectorized=True,
            n_resamples=ARRANGEMENTS,
            batch=max(1, BATCH_NUMBERS // len(self._first)),
            rng=0,
        )
        return float(result.pvalue)


def _played(runs: list[Progress]) -> list[Progress]:
    return [run for run in runs if run.observed]


def _suits_pairs(first: list[Progress], second: list[Progress]) -> bool:
    starts = [{run.start.key for run in arm} for arm in (first, second)]
    fewest = min(len(first), len(second))
    mostly_paired = 2 * len(starts[0] & starts[1]) >= fewest and (
        len(starts[0] | starts[1]) > 1 or fewest == 1
    )
    return mostly_paired or not _interchangeable(first, second)


def _unpaired(first: list[Progress], second: list[Progress]) -> tuple[Floats, Floats, list[int]]:
    arms = [list({run.course: run for run in arm}.values()) for arm in (first, second)]
    horizon = min(run.observed for arm in arms for run in arm)
    one, other = (np.array([run.score(horizon) for run in arm]) for arm in arms)
    return one, other, [horizon]


def _difference(first: Floats, second: Floats, axis: int) -> Floats:
    return np.asarray(first.mean(axis) - second.mean(axis))


def pair_by_start(first: list[Progress], second: list[Progress]) -> list[tuple[Progress, Progress]]:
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
