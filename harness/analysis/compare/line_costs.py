"""What a planted or struck line did to an arm, against the control that had neither."""

import math
from collections.abc import Mapping

from msgspec import Struct

from harness.analysis.compare.arms import Treatment
from harness.analysis.compare.contrasts import pair_by_start
from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.intervals import Interval, mean_interval, median_turns
from harness.analysis.compare.measures import MILESTONES, Progress, progress_of
from harness.record.arms import MEMORY


class LineCost(Struct, frozen=True, kw_only=True):
    """The line, or its absence, `lasted` a median of so many turns, and `to_the_end` in so many `runs`.

    `turns_lost` is how much later than its control a run got as far as either of the two did. In `unfinished`
    pairs one of them never got there, and counts as if it had at its last turn.
    """

    arm: str
    control: str | None
    text: str
    planted: bool
    runs: int
    to_the_end: int
    lasted: Interval
    turns_lost: Interval
    unfinished: int


def line_costs(
    runs: Mapping[str, list[RunFigures]], arms: Mapping[str, Treatment], measures: Mapping[str, str]
) -> list[LineCost]:
    controls = {arms[name].without([MEMORY]).key: name for name in runs if arms[name].is_control}
    costs = []
    for name, own in runs.items():
        if not (lives := [run.line for run in own if run.line and run.turns]):
            continue
        control = controls.get(arms[name].without([MEMORY]).key)
        pairs = pair_by_start(
            *(_progress(runs.get(each or "", []), measures[name]) for each in (name, control))
        )
        delays = [_delay(*pair) for pair in pairs if pair[0].gains or pair[1].gains]
        ended = [life.lasted for life in lives if not life.to_the_end]
        lasting = [life.lasted for life in lives if life.to_the_end]
        costs.append(
            LineCost(
                arm=name,
                control=control,
                text=" | ".join(dict.fromkeys(life.text for life in lives)),
                planted=lives[0].planted,
                runs=len(lives),
                to_the_end=len(lasting),
                lasted=median_turns(ended, lasting),
                turns_lost=mean_interval([turns for turns, _ in delays], -math.inf),
                unfinished=sum(not finished for _, finished in delays),
            )
        )
    return costs


def _progress(runs: list[RunFigures], measure: str) -> list[Progress]:
    """By the number that is tested, or else by milestones. In a game of trials a belief costs no turns."""
    walking = (run for run in runs if run.turns and not run.trials)
    return [progress_of(run, measure if measure in run.numbers else MILESTONES) for run in walking]


def _delay(one: Progress, other: Progress) -> tuple[int, bool]:
    """Both are watched for as long as the shorter, unless that one ended by winning."""
    unwon = [run.observed for run in (one, other) if not run.won]
    horizon = min(unwon, default=max(one.observed, other.observed))
    courses = [[(turn, level) for turn, level in run.levels() if turn <= horizon] for run in (one, other)]
    furthest = max((level for course in courses for _, level in course), default=0)
    first, second = (next((turn for turn, level in each if level == furthest), None) for each in courses)
    return (first or horizon) - (second or horizon), (first is None) == (second is None)
