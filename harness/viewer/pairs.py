"""Two runs in step: by turn, or so that they reach each shared milestone together."""

from bisect import bisect_left
from typing import Literal

from msgspec import Struct

from harness.errors import InputError
from harness.viewer.index import BLOCK_TURNS, LogIndex
from harness.viewer.notes import DiffRow, diff_rows

Lock = Literal["turn", "milestone"]
LOCKS: tuple[Lock, ...] = ("turn", "milestone")


class Meeting(Struct, frozen=True):
    """At `step`, the runs stand at `turns`. Whichever comes first waits there for the other."""

    name: str
    step: int
    turns: tuple[int, int]


class PairStep(Struct):
    """`diff` is a place in the block's `diffs`. `switched` is the like step under the other lock."""

    turns: tuple[int, int]
    diff: int
    switched: int


class PairBlock(Struct):
    steps: list[PairStep]
    diffs: list[list[DiffRow]]


class PairOutline(Struct):
    steps: dict[Lock, int]
    milestones: list[Meeting]


class Pair:
    def __init__(self, left: LogIndex, right: LogIndex) -> None:
        self._sides = left, right
        start, last = Meeting("", 0, (0, 0)), (left.turns, right.turns)
        if not all(last):
            raise InputError("Both runs need a turn before they can stand side by side.")
        shared = [start]
        reached = {milestone.name: milestone.turn for milestone in right.marks.milestones}
        for milestone in left.marks.milestones:
            turns = milestone.turn, reached.get(milestone.name, -1)
            bounds = zip(shared[-1].turns, turns, last, strict=True)
            if all(max(1, low) <= turn <= high for low, turn, high in bounds):
                shared.append(_next_meeting(shared[-1], milestone.name, turns))
        self._meetings: dict[Lock, list[Meeting]] = {
            "turn": [start, _next_meeting(start, "", last)],
            "milestone": [*shared, _next_meeting(shared[-1], "", last)],
        }

    def outline(self) -> PairOutline:
        steps = {lock: meetings[-1].step for lock, meetings in self._meetings.items()}
        return PairOutline(steps, self._meetings["milestone"][1:-1])

    def block(self, lock: Lock, block: int) -> PairBlock:
        if lock not in LOCKS:
            raise InputError("Two runs are locked by turn or by milestone.")
        last = min((block + 1) * BLOCK_TURNS, self._meetings[lock][-1].step)
        left, right = self._sides
        steps, places = [], dict[tuple[int, int], int]()
        for step in range(block * BLOCK_TURNS + 1, last + 1):
            turns = self._turns_at(lock, step)
            versions = left.version_after(turns[0]), right.version_after(turns[1])
            switched = self._step_of(turns[0]) if lock == "turn" else turns[0]
            steps.append(PairStep(turns, places.setdefault(versions, len(places)), switched))
        rows = [diff_rows(left.notes(old).text, right.notes(new).text) for old, new in places]
        return PairBlock(steps, rows)

    def _turns_at(self, lock: Lock, step: int) -> tuple[int, int]:
        meetings = self._meetings[lock]
        following = bisect_left(meetings, step, key=lambda meeting: meeting.step)
        before, after = meetings[following - 1], meetings[following]
        gone = step - before.step
        return min(before.turns[0] + gone, after.turns[0]), min(before.turns[1] + gone, after.turns[1])

    def _step_of(self, left_turn: int) -> int:
        meetings = self._meetings["milestone"]
        before = meetings[bisect_left(meetings, left_turn, key=lambda meeting: meeting.turns[0]) - 1]
        return before.step + left_turn - before.turns[0]


def _next_meeting(before: Meeting, name: str, turns: tuple[int, int]) -> Meeting:
    return Meeting(name, before.step + max(turns[0] - before.turns[0], turns[1] - before.turns[1]), turns)
