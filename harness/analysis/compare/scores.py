"""What the tests count: trials answered right, milestones, a number of the referee's, or places seen."""

from bisect import bisect
from collections.abc import Hashable, Sequence
from itertools import pairwise, repeat

from msgspec import Struct, field

from harness.analysis.compare.conditions import Start
from harness.analysis.compare.figures import RunFigures
from harness.common.files import suggestion
from harness.errors import InputError

TRIALS, MILESTONES, PLACES = "trials", "milestones", "places"


class Progress(Struct, frozen=True):
    """The turns at which a run made `gains`, of one each or of `amounts`. Nothing is known past `observed`.

    With `asked`, these are not turns but the numbers of trials, and the gains are the right answers.
    Runs that went the same way, turn for turn, have the same `course`.
    """

    start: Start
    gains: Sequence[int]
    observed: int
    won: bool = False
    course: Hashable = field(default_factory=object)
    amounts: Sequence[int] | None = None
    asked: Sequence[int] | None = None

    def score(self, horizon: int) -> float:
        """The share right up to `horizon`, or else what it had gained, averaged over those turns."""
        if self.asked is not None:
            return bisect(self.gains, horizon) / max(1, bisect(self.asked, horizon))
        gains = zip(self.gains, self.amounts or repeat(1), strict=False)
        return sum(amount * (horizon - turn + 1) for turn, amount in gains if turn <= horizon) / horizon


def progress_of(run: RunFigures, measure: str, course: Hashable = None) -> Progress:
    if measure == TRIALS:
        numbers = (run.trials.asked, run.trials.answered_right) if run.trials else ([], [])
        asked, right = ([number - run.trials_before for number in each] for each in numbers)
        return Progress(run.start, right, max(asked, default=0), run.won, course, asked=asked)
    if measure in (MILESTONES, PLACES):
        gains = run.milestone_turns if measure == MILESTONES else run.place_turns
        return Progress(run.start, gains, run.observed, run.won, course)
    values = sorted(({0: 0} | dict(run.numbers.get(measure, ()))).items())
    amounts = [after - before for (_, before), (_, after) in pairwise(values)]
    return Progress(run.start, [turn for turn, _ in values[1:]], run.observed, run.won, course, amounts)


def choose_measure(runs: Sequence[RunFigures], asked_for: str | None) -> tuple[str, list[str]]:
    """With a note on the choice. It ignores which arm a run is in, so it cannot favour one."""
    played = [run for run in runs if "imported" not in run.labels] or runs
    scales = {tuple(each.name for each in run.milestones or ()) for run in played}
    files = {(run.conditions["ROM"], run.conditions["milestones"]) for run in played}
    alike = len(scales) == 1 and len(files) == len(dict(files))
    numbers = list(dict.fromkeys(name for run in played for name in run.numbers))
    known = {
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
    if asked_for or known[TRIALS] or (known[MILESTONES] and any(run.reached for run in played)):
        return asked_for or offered[0], []
    if alike and numbers:
        return numbers[0], []
    if not alike:
        why = "The runs were not all scored alike (--milestones FILE would do that)"
    else:
        why = "No run reached a milestone" if known[MILESTONES] else "These runs have no milestones"
    return PLACES, [f"{why}, so progress is measured in places seen."]
