"""Means and medians with their 95% intervals."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy import stats

ALPHA = 0.05
# Two or three runs that happen to agree would give a narrow interval that nobody should trust.
FEWEST_FOR_SPREAD = 4

Floats = NDArray[np.float64]


class Interval(Struct, frozen=True):
    """An estimate from `n` runs, with its 95% interval. None is a bound that the runs do not give."""

    value: float | None
    low: float | None
    high: float | None
    n: int


def mean_interval(values: Sequence[float | None], least: float = 0, most: float = math.inf) -> Interval:
    """Student's interval, kept within what the figure can be. One unknown value makes the mean unknown."""
    known = [value for value in values if value is not None]
    if not known or len(known) < len(values):
        return Interval(None, None, None, len(known))
    mean = float(np.mean(known))
    if len(known) < FEWEST_FOR_SPREAD:
        return Interval(mean, None, None, len(known))
    margin = margin_of(float(np.std(known, ddof=1)) / math.sqrt(len(known)), len(known) - 1)
    return Interval(mean, max(least, mean - margin), min(most, mean + margin), len(known))


def margin_of(error: float, freedom: int) -> float:
    return float(stats.t.ppf(1 - ALPHA / 2, freedom)) * error


def median_turns(reached: Sequence[int], censored: Sequence[int]) -> Interval:
    """The Kaplan-Meier median. Where exactly half have got there, it lies midway to the next that does."""
    runs = len(reached) + len(censored)
    if not reached:
        return Interval(None, None, None, runs)
    curve = stats.ecdf(stats.CensoredData(uncensored=reached, right=censored)).sf
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # It has no bounds at 0 and 1.
        bounds = curve.confidence_interval(1 - ALPHA, method="log-log")

    def first_below(shares: Floats, level: float = 0.5 + 1e-9) -> float | None:
        return next((float(turn) for turn in curve.quantiles[shares <= level]), None)

    lower = first_below(curve.probabilities)
    upper = first_below(curve.probabilities, 0.5 - 1e-9)
    median = None if lower is None or upper is None else (lower + upper) / 2
    if runs < FEWEST_FOR_SPREAD:
        return Interval(median, None, None, runs)
    # The median lies between the fastest and the slowest run, unless all fell on one side of it.
    at_zero = 0 if 2 / 2 ** min(len(reached), 64) <= ALPHA else np.nan
    low = first_below(np.where(curve.probabilities == 0, 0, bounds.low.probabilities))
    high = first_below(np.where(curve.probabilities == 0, at_zero, bounds.high.probabilities))
    return Interval(median, low, high, runs)
