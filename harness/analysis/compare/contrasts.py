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
    """It tests the leads of pairs, or else the scores of two arms.

    Runs are cut to a common horizon, so that neither gains from a longer cap.
    """

    def __init__(self, names: tuple[str, str], strata: Sequence[Stratum]) -> None:
        self._names = names
        self._by_game: dict[str, Interval] = {}
        strata = [Stratum(_played(each.first), _played(each.second), each.game) for each in strata]
        self._paired = len(strata) != 1 or _suits_pairs(strata[0])
        self._scores, self._horizons = self._in_pairs(strata) if self._paired else _unpaired(strata[0])
        self._runs = len(self._scores[0]), len(self._scores[-1])
        self._count = self._arrangements(*self._runs)
        self.least_p = min(1.0, 2 / self._count) if min(self._runs) > 1 else 1.0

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
            runs=self._runs,
            turns=(min(self._horizons), max(self._horizons)),
            lead=lead,
            by_game=self._by_game,
            p=self._p() if self.least_p < 1 else None,
            exact=self._count <= ARRANGEMENTS,
            verdict="no_difference_shown" if self.least_p <= alpha else "descriptive",
            runs_needed=needed,
            runs_for_power=for_power,
        )

    def _in_pairs(self, strata: Sequence[Stratum]) -> tuple[list[Floats], list[int]]:
        """Each pair's lead. Where a seed changed nothing, two starts give one pair.

        Along an axis a start meets the same world at every value, so its leads count as one, their mean.
        """
        units: defaultdict[tuple[str, object], list[tuple[Progress, Progress]]] = defaultdict(list)
        for each in strata:
            repeats = Counter[object]()
            for pair in pair_by_start(each.first, each.second):
                key = pair[0].start.key
                repeats[key] += 1
                units[each.game, (key, repeats[key])].append(pair)
        distinct = {
            (game, tuple((a.course, b.course) for a, b in pairs)): pairs for (game, _), pairs in units.items()
        }
        leads = defaultdict(list)
        horizons = []
        for (game, _), pairs in distinct.items():
            own = [min(one.observed, other.observed) for one, other in pairs]
            leads[game].append(
                fmean(one.score(at) - other.score(at) for (one, other), at in zip(pairs, own, strict=True))
            )
            horizons += own
        scaled: list[float] = []
        for game, found in leads.items():
            if game:
                self._by_game[game] = mean_interval(found, -math.inf)
            # Games have their own units. This scale ignores the signs, so the test stays exact.
            scale = math.sqrt(np.mean(np.square(found))) if len(leads) > 1 else 1.0
            scaled += [lead / (scale or 1.0) for lead in found]
        return [np.array(scaled)], horizons

    def _arrangements(self, first: int, second: int) -> int:
        return 1 << first if self._paired else math.comb(first + second, first)

    def _lead(self) -> tuple[Interval, float]:
        """With the standard deviation of the difference between two runs, if they are enough to give it."""
        arms = self._scores
        runs = min(self._runs)
        lead = float(_difference(*arms, axis=0))
        if runs < FEWEST_FOR_SPREAD:
            return Interval(lead, None, None, runs), 0.0
        margin = margin_of(math.sqrt(sum(arm.var(ddof=1) / len(arm) for arm in arms)), runs - 1)
        spread = math.sqrt(sum(arm.var(ddof=1) for arm in arms))
        return Interval(lead, lead - margin, lead + margin, runs), spread

    def _p(self) -> float:
        """Past ARRANGEMENTS they are drawn at random, which SciPy does in a way that keeps the level."""
        result = stats.permutation_test(
            self._scores,
            _difference,
            permutation_type="samples" if self._paired else "independent",
            vectorized=True,
            n_resamples=ARRANGEMENTS,
            batch=max(1, BATCH_NUMBERS // self._runs[0]),
            rng=0,
        )
        return float(result.pvalue)


def _played(runs: list[Progress]) -> list[Progress]:
    return [run for run in runs if run.observed]


def _suits_pairs(stratum: Stratum) -> bool:
    """Unpaired runs are comparable if all have one start, or each drew its own seed from one origin."""
    first, second, _ = stratum
    fewest = min(len(first), len(second))
    if not fewest or len({(run.start.origin, run.start.game) for run in first + second}) > 1:
        return True
    one, other = ({run.start.seed for run in arm} for arm in (first, second))
    if len(one | other) == 1:
        return fewest == 1
    own_seeds = len(one) == len(first) and len(other) == len(second)
    return not own_seeds or 2 * len(one & other) >= fewest


def _unpaired(stratum: Stratum) -> tuple[list[Floats], list[int]]:
    arms = [{run.course: run for run in arm}.values() for arm in (stratum.first, stratum.second)]
    horizon = min(run.observed for arm in arms for run in arm)
    return [np.array([run.score(horizon) for run in arm]) for arm in arms], [horizon]


def _difference(*arms: Floats, axis: int) -> Floats:
    means = [np.asarray(arm.mean(axis)) for arm in arms]
    return means[0] - means[1] if len(arms) > 1 else means[0]


def pair_by_start(first: list[Progress], second: list[Progress]) -> list[tuple[Progress, Progress]]:
    """Where a start has several runs of an arm, they pair up in order."""
    waiting: defaultdict[tuple[str, int], list[Progress]] = defaultdict(list)
    for run in second:
        waiting[run.start.key].append(run)
    pairs = [(run, waiting[run.start.key].pop(0)) for run in first if waiting[run.start.key]]
    return [(one, other) for one, other in pairs if one.start.game == other.start.game]
