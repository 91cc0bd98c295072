"""An arm in figures. The run is the unit, so each figure is a mean or a median over runs."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from msgspec import Struct, defstruct

from harness.analysis.compare.arms import FieldValue
from harness.analysis.compare.figures import COLUMNS, Column, RunFigures
from harness.analysis.compare.intervals import Interval, mean_interval, median_turns
from harness.analysis.compare.measures import wording
from harness.analysis.notes.causes import CAUSES, MissCause
from harness.analysis.trial_scores import CROSSED, KINDS, Tally, TrialScores


class MilestoneTimes(Struct, frozen=True):
    """`reached` by so many `of` the runs that did not hold it at the start, in a median of `turns`."""

    name: str
    reached: int
    of: int
    turns: Interval


class TrialShares(Struct, frozen=True, kw_only=True):
    """Each is a mean over the runs that met such a trial."""

    right: Interval
    by_kind: dict[str, Interval]
    by_handoffs: dict[str, Interval]
    stale: Interval
    invented: Interval
    abstained: Interval


class ArmFigures(Struct, frozen=True, kw_only=True):
    """Means over the arm's counted `runs`. There is also a field for the mean of each of `COLUMNS`.

    `score` is what the tests count, by `measure`, over the turns that all runs of the game were observed.
    `numbers` are the referee's at the end, and `gained` is how far they rose from the start. `decisions`
    counts a sculptor's, by kind, in all runs together.
    """

    name: str
    conditions: dict[str, str]
    varied: dict[str, FieldValue]
    labels: list[str]
    runs: int
    won: int
    measure: str
    score: Interval
    milestones: list[MilestoneTimes]
    trials: TrialShares | None
    wrong_by_cause: dict[MissCause, float] | None
    numbers: dict[str, Interval]
    gained: dict[str, Interval]
    decisions: dict[str, int]

    def mean(self, column: Column) -> Interval:
        mean: Interval = getattr(self, column.name)
        return mean


_MEANS = [(column.name, Interval) for column in COLUMNS]
_WithColumns = defstruct("_WithColumns", _MEANS, bases=(ArmFigures,), kw_only=True, module=__name__)


def average(runs: Sequence[RunFigures], measure: str, scores: list[float]) -> ArmFigures:
    first = runs[0]
    least, most = wording(measure).bounds
    goals = len(first.milestones or ())
    numbers = dict.fromkeys(name for run in runs for name in run.numbers)
    decisions = (Counter({**run.decisions, "failed": run.failed_decisions}) for run in runs)
    wrong = [run.wrong_by_cause for run in runs if run.wrong_by_cause]
    means = {
        column.name: mean_interval([column.of(run) for run in runs if column.to_measure(run)], *column.bounds)
        for column in COLUMNS
    }
    arm = _WithColumns(
        name=first.arm,
        conditions=first.conditions,
        varied=first.varied,
        labels=first.labels,
        runs=len(runs),
        won=sum(run.won for run in runs),
        measure=measure,
        score=mean_interval(scores, -math.inf if min(scores, default=0) < least else least, most),
        milestones=[_times(index, runs) for index in range(goals)],
        trials=_shares([run.trials for run in runs if run.trials]),
        wrong_by_cause={cause: fmean(run[cause] for run in wrong) for cause in CAUSES} if wrong else None,
        numbers={name: mean_interval([run.final(name) for run in runs]) for name in numbers},
        gained={name: mean_interval([run.gained(name) for run in runs], -math.inf) for name in numbers},
        decisions=dict(sum(decisions, Counter())),
        **means | {"reached": mean_interval([run.reached for run in runs], most=goals)},
    )
    assert isinstance(arm, ArmFigures)
    return arm


def reached_milestones(arms: Sequence[ArmFigures]) -> list[str]:
    """The names of those that any run reached, in the game's order."""
    every = [times for arm in arms for times in arm.milestones]
    reached = {times.name for times in every if times.reached}
    return list(dict.fromkeys(times.name for times in every if times.name in reached))


def _shares(runs: list[TrialScores]) -> TrialShares | None:
    def mean(tallies: Iterable[Tally]) -> Interval:
        return mean_interval([each.share for each in tallies if each.of], most=1)

    if not runs:
        return None
    return TrialShares(
        right=mean(run.right for run in runs),
        by_kind={kind: mean(run.by_kind[kind] for run in runs) for kind in KINDS},
        by_handoffs={crossed: mean(run.by_handoffs[crossed] for run in runs) for crossed in CROSSED},
        stale=mean(run.stale for run in runs),
        invented=mean(run.invented for run in runs),
        abstained=mean(run.abstained for run in runs),
    )


def _times(index: int, runs: Sequence[RunFigures]) -> MilestoneTimes:
    scores = [(run.milestones[index], run.observed) for run in runs if run.milestones]
    reached = [score.turn for score, _ in scores if score.turn is not None]
    censored = [observed for score, observed in scores if score.turn is None and not score.held_at_start]
    total = len(reached) + len(censored)
    return MilestoneTimes(scores[0][0].name, len(reached), total, median_turns(reached, censored))
