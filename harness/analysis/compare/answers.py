"""A run's trials in figures: how many it got right, of which kinds, and how it erred."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from typing import get_args

from msgspec import Struct

from harness.record.events import Trial, TrialKind, TrialOutcome

KINDS: tuple[str, ...] = get_args(TrialKind)
# How many ends of a window lay between the telling and the question.
CROSSED = ("0", "1", "2", "3", "4-7", "8-15", "16+")
_CROSSED_FROM = (1, 2, 3, 4, 8, 16)
_CAN_BE_STALE = ("update", "errand", "belief")


class Tally(Struct, frozen=True):
    count: int
    of: int

    @property
    def share(self) -> float | None:
        return self.count / self.of if self.of else None


class TrialFigures(Struct, frozen=True, kw_only=True):
    """`stale` counts among the trials that have an old answer, and `invented` among those never told.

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


def trial_figures(trials: Sequence[Trial]) -> TrialFigures | None:
    if not trials:
        return None
    remembered = [
        (CROSSED[bisect(_CROSSED_FROM, each.handoffs)], each)
        for each in trials
        if each.handoffs is not None and each.kind not in ("read", "belief")
    ]
    return TrialFigures(
        right=_tally(trials),
        by_kind={kind: _tally(each for each in trials if each.kind == kind) for kind in KINDS},
        by_handoffs={
            name: _tally(each for crossed, each in remembered if crossed == name) for name in CROSSED
        },
        stale=_tally((each for each in trials if each.kind in _CAN_BE_STALE), "stale"),
        invented=_tally((each for each in trials if each.kind == "unknown"), "invented"),
        abstained=_tally((each for each in trials if each.kind != "unknown"), "abstained"),
        asked=sorted(each.number for each in trials),
        answered_right=sorted(each.number for each in trials if each.outcome == "right"),
    )


def _tally(trials: Iterable[Trial], outcome: TrialOutcome = "right") -> Tally:
    outcomes = [each.outcome for each in trials]
    return Tally(outcomes.count(outcome), len(outcomes))
