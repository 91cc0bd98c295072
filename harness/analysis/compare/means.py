"""An arm in figures. The run is the unit, so each figure is a mean or a median over runs."""

import math
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from harness.analysis.compare.answers import CROSSED, KINDS, Tally, TrialFigures
from harness.analysis.compare.arms import Value
from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.intervals import Interval, mean_interval, median_turns
from harness.analysis.compare.scores import TRIALS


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


class Arm(Struct, frozen=True, kw_only=True):
    """Means over the arm's `runs`, among which no copy or pilot counts. The notes figures are per run.

    `score` is what the tests count, by `measure`, over the turns that all runs of the game were observed.
    `numbers` are the referee's, at the end. `decisions` counts a sculptor's, by kind, in all runs together.
    """

    name: str
    conditions: dict[str, str]
    varied: dict[str, Value]
    labels: list[str]
    runs: int
    won: int
    measure: str
    score: Interval
    turns: Interval
    presses: Interval
    reached: Interval
    milestones: list[MilestoneTimes]
    trials: TrialShares | None
    numbers: dict[str, Interval]
    places: Interval
    stalled_share: Interval
    notes_updates: Interval
    notes_chars: Interval
    notes_survival: Interval
    notes_over_budget: Interval
    notes_refused_writes: Interval
    decisions: dict[str, int]
    cost_usd: Interval
    player_cost_usd: Interval
    sculptor_cost_usd: Interval


def summarise(name: str, runs: list[RunFigures], measure: str, scores: list[float]) -> Arm:
    """A run that never played has nothing to add to a mean, unless the arm has no other."""
    played = [run for run in runs if run.turns] or runs
    goals = len(runs[0].milestones or ())
    numbers = dict.fromkeys(name for run in played for name in run.numbers)
    survival = [run.notes.survival for run in played if run.notes.survival is not None]
    return Arm(
        name=name,
        conditions=runs[0].conditions,
        varied=runs[0].varied,
        labels=runs[0].labels,
        runs=len(runs),
        won=sum(run.won for run in runs),
        measure=measure,
        score=mean_interval(
            scores, -math.inf if min(scores, default=0) < 0 else 0, 1 if measure == TRIALS else math.inf
        ),
        presses=mean_interval([run.presses for run in played]),
        turns=mean_interval([run.turns for run in played]),
        reached=mean_interval([run.reached for run in played], most=goals),
        milestones=[_times(index, runs) for index in range(goals)],
        trials=_shares([run.trials for run in played if run.trials]),
        numbers={name: mean_interval([run.final(name) for run in played]) for name in numbers},
        places=mean_interval([run.places for run in played]),
        stalled_share=mean_interval([run.stalled_share for run in played], most=1),
        notes_updates=mean_interval([run.notes.updates for run in played]),
        notes_chars=mean_interval([run.notes.mean_chars for run in played]),
        notes_survival=mean_interval(survival, most=1),
        notes_over_budget=mean_interval([run.notes.over_budget for run in played]),
        notes_refused_writes=mean_interval([run.notes.refused_writes for run in played]),
        decisions=dict(
            sum((Counter({**run.decisions, "failed": run.failed_decisions}) for run in runs), Counter())
        ),
        cost_usd=mean_interval([run.cost_usd for run in played]),
        player_cost_usd=mean_interval([run.player_cost_usd for run in played]),
        sculptor_cost_usd=mean_interval([run.sculptor_cost_usd for run in played]),
    )


def _shares(runs: list[TrialFigures]) -> TrialShares | None:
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


def _times(index: int, runs: list[RunFigures]) -> MilestoneTimes:
    scores = [(run.milestones[index], run.observed) for run in runs if run.milestones]
    reached = [score.turn for score, _ in scores if score.turn is not None]
    censored = [observed for score, observed in scores if score.turn is None and not score.held_at_start]
    total = len(reached) + len(censored)
    return MilestoneTimes(scores[0][0].name, len(reached), total, median_turns(reached, censored))
