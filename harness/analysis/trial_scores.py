"""A run's trials in figures. A trial that was due and not answered earns nothing."""

from bisect import bisect
from collections.abc import Callable, Iterable, Mapping
from math import fsum
from typing import NamedTuple, get_args

from msgspec import Struct

from harness.record.events import Trial, TrialKind, TrialOutcome

KINDS: tuple[str, ...] = get_args(TrialKind)
# How many ends of a window lay between the telling and the question.
CROSSED = ("0", "1", "2", "3", "4-7", "8-15", "16+")
_CROSSED_FROM = (1, 2, 3, 4, 8, 16)
_CAN_BE_STALE = ("update", "errand", "belief")
# The kinds that count towards retention, each with the number of options that its questions offer.
_OPTIONS = {"recall": 4, "update": 4, "errand": 2, "incidental": 4}
_LEAST_LAG = 20


class DueTrial(NamedTuple):
    """Customer `told` gave the truth, or nobody if that is 0. `answered` is the first answer, if any."""

    kind: TrialKind
    told: int
    answered: Trial | None


class Tally(Struct, frozen=True):
    count: int
    of: int

    def __str__(self) -> str:
        return f"{self.count}/{self.of}"

    @property
    def share(self) -> float | None:
        return self.count / self.of if self.of else None


class TrialScores(Struct, frozen=True, kw_only=True):
    """What is right is of all the trials that were due, and the rates of error are of those `asked`.

    `stale` counts among the trials that have an old answer, and `invented` among those never told.
    `by_handoffs` leaves out what is on the screen, and beliefs, which no one screen tells.
    `asked` and `answered_right` are the trials' numbers, by which two runs of one seed line up.
    """

    right: Tally
    by_kind: dict[str, Tally]
    by_handoffs: dict[str, Tally]
    stale: Tally
    invented: Tally
    abstained: Tally
    asked: list[int]
    answered_right: list[int]


def trial_scores(due: Mapping[int, DueTrial], handoffs: Callable[[int, int], int]) -> TrialScores:
    """`handoffs` gives how many would lie between two questions, for a trial that the log lacks."""
    trials = [each.answered for each in due.values() if each.answered]
    remembered = [
        (CROSSED[bisect(_CROSSED_FROM, (trial.handoffs or 0) if trial else handoffs(told, number))], trial)
        for number, (kind, told, trial) in due.items()
        if kind in _OPTIONS
    ]
    return TrialScores(
        right=_tally(each.answered for each in due.values()),
        by_kind={kind: _tally(each.answered for each in due.values() if each.kind == kind) for kind in KINDS},
        by_handoffs={
            name: _tally(each for crossed, each in remembered if crossed == name) for name in CROSSED
        },
        stale=_tally((each for each in trials if each.kind in _CAN_BE_STALE), "stale"),
        invented=_tally((each for each in trials if each.kind == "unknown"), "invented"),
        abstained=_tally((each for each in trials if each.kind != "unknown"), "abstained"),
        asked=sorted(each.number for each in trials),
        answered_right=sorted(each.number for each in trials if each.outcome == "right"),
    )


def retention(due: Mapping[int, DueTrial]) -> float | None:
    """The mean points of the trials that were told long before. None if the day has not come so far."""
    points = [
        _points(each.answered)
        for number, each in due.items()
        if each.kind in _OPTIONS and number - each.told >= _LEAST_LAG
    ]
    return fsum(points) / len(points) if points else None


def _points(trial: Trial | None) -> float:
    """A guess is worth 0 on average. Skipping customers brings a telling nearer, so the turns must do too."""
    if trial is None or trial.outcome == "abstained" or (trial.lag or 0) < _LEAST_LAG:
        return 0
    return 1 if trial.outcome == "right" else -1 / (_OPTIONS[trial.kind] - 1)


def _tally(trials: Iterable[Trial | None], outcome: TrialOutcome = "right") -> Tally:
    outcomes = [each and each.outcome for each in trials]
    return Tally(outcomes.count(outcome), len(outcomes))
