"""What the tests count: retention, the share right, milestones, a number of the referee's, or places seen."""

import math
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate, pairwise, repeat
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from harness.analysis.compare.conditions import RunStart
from harness.analysis.compare.figures import RunFigures
from harness.common.files import suggestion
from harness.errors import InputError

RETENTION = "retention"
TRIALS = "trials"
MILESTONES = "milestones"
PLACES = "places"
MIXED = "mixed"
OF_TRIALS = (RETENTION, TRIALS)


class MeasureWords(NamedTuple):
    """How a measure reads: as the `subject` of a sentence, on an `axis`, and as what was `tested`.

    A lead has the `form` in a table, and in a sentence it is `scale` times as large, and reads as `margin`.
    """

    subject: str
    axis: str
    tested: str
    margin: str
    form: str = "{:+.2f}"
    scale: int = 1
    bounds: tuple[float, float] = (0, math.inf)


def wording(measure: str) -> MeasureWords:
    if measure == RETENTION:
        tested = "retention, over the trials that were due"
        return MeasureWords("Retention", "Retention", tested, "{:.2f} in retention", bounds=(-1, 1))
    if measure == TRIALS:
        tested = "the share right, over the trials that were due"
        margin = "{:.1f} points of the share right"
        return MeasureWords("The share right", "Trials right, %", tested, margin, "{:+.1%}", 100, (0, 1))
    subject = {MILESTONES: "Progress", PLACES: "The number of places seen"}.get(measure, "The score")
    counted = {MILESTONES: "Milestones held", PLACES: "Places seen"}.get(measure, measure)
    tested = f"{'progress' if measure == MIXED else measure} ahead, averaged over the turns that both played"
    return MeasureWords(subject, f"{counted}, mean over the turns", tested, "{:.2f} {measure} on average")


class Progress(Struct, frozen=True):
    """The turns at which a run made `gains`, of one each or of `amounts`. Nothing is known past `observed`.

    Runs that went the same way, turn for turn, have the same `course`. A game of trials gives one `final`
    score instead, over the `observed` trials, which are the same for all runs from a start.
    """

    start: RunStart
    gains: Sequence[int]
    observed: int
    won: bool = False
    course: Hashable = field(default_factory=object)
    amounts: Sequence[int] | None = None
    final: float | None = None

    def lasts(self, horizon: int) -> bool:
        return self.observed > 0 and (self.won or self.final is not None or self.observed >= horizon)

    def levels(self) -> list[tuple[int, int]]:
        """The turn of each gain, with all that the run had then gained."""
        return list(zip(self.gains, accumulate(self.amounts or repeat(1)), strict=False))

    def score(self, horizon: int) -> float:
        """What it had gained, averaged over the turns up to `horizon`."""
        if self.final is not None:
            return self.final
        gains = zip(self.gains, self.amounts or repeat(1), strict=False)
        return sum(amount * (horizon - turn + 1) for turn, amount in gains if turn <= horizon) / horizon


def progress_of(run: RunFigures, measure: str, course: Hashable = None) -> Progress:
    if measure in OF_TRIALS:
        score = run.retention if measure == RETENTION else run.share_right
        due = run.trials.right.of if run.trials and score is not None else 0
        # Another edition of the game deals other questions from the same seed.
        return Progress(replace(run.start, game=run.conditions["ROM"]), [], due, course=course, final=score)
    if measure in (MILESTONES, PLACES):
        gains = run.milestone_turns if measure == MILESTONES else run.place_turns
        return Progress(run.start, gains, run.observed, run.won, course)
    values = sorted(({0: 0} | dict(run.numbers.get(measure, ()))).items())
    amounts = [after - before for (_, before), (_, after) in pairwise(values)]
    return Progress(run.start, [turn for turn, _ in values[1:]], run.observed, run.won, course, amounts)


def common_horizon(runs: Iterable[tuple[int, bool]]) -> int:
    """From how far each run was observed, and whether it won.

    A won run keeps its gains, and one that is not half as long as the longest does not cut the others short.
    """
    runs = list(runs)
    longest = max((observed for observed, _ in runs), default=0)
    return min((observed for observed, won in runs if not won and 2 * observed >= longest), default=longest)


def choose_measure(runs: Sequence[RunFigures], asked_for: str | None) -> tuple[str, list[str]]:
    """With a note on the choice. It ignores which arm a run is in, so it cannot favour one."""
    played = [run for run in runs if "imported" not in run.labels] or runs
    scales = {tuple(each.name for each in run.milestones or ()) for run in played}
    files = {(run.conditions["ROM"], run.conditions["milestones"]) for run in played}
    alike = len(scales) == 1 and len(files) == len(dict(files))
    numbers = list(dict.fromkeys(name for run in played for name in run.numbers))
    retained = any(run.retention is not None for run in played) and not any(run.unscored for run in played)
    known = {
        RETENTION: alike and retained,
        TRIALS: alike and any(run.trials for run in played),
        MILESTONES: alike and scales != {()},
        **dict.fromkeys(numbers, alike),
        PLACES: any(run.places is not None for run in played),
    }
    offered = [name for name, is_known in known.items() if is_known]
    if asked_for is not None and asked_for not in offered:
        raise InputError(
            f"These runs have no measure {asked_for!r}.{suggestion(asked_for, offered)} "
            f"They have {', '.join(offered) or 'none'}."
        )
    if asked_for or known[RETENTION]:
        return asked_for or RETENTION, []
    if known[TRIALS]:
        why = "These runs are too short or unfinished, and have no retention"
        return TRIALS, [f"{why}, so the measure is the share right, which guessing raises."]
    if known[MILESTONES] and any(run.reached for run in played):
        return MILESTONES, []
    if alike and numbers:
        return numbers[0], []
    if not alike:
        why = "The runs were not all scored alike (--milestones FILE would do that)"
    else:
        why = "No run reached a milestone" if known[MILESTONES] else "These runs have no milestones"
    return PLACES, [f"{why}, so progress is measured in places seen."]
