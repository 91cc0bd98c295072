"""Two runs in step: by turn, or so that they reach each shared milestone together."""

from bisect import bisect_left
from typing import Any

from msgspec import Struct

from harness.analysis.habits import knowledge
from harness.analysis.notes.diff import diff_memories
from harness.errors import InputError
from harness.viewer.index import BLOCK_TURNS
from harness.viewer.run_view import RunView


class Meeting(Struct, frozen=True):
    """At `step`, the runs stand at `turns`. Whichever comes first waits there for the other."""

    name: str
    step: int
    turns: tuple[int, int]


class Pair:
    def __init__(self, *views: RunView) -> None:
        self._views = views
        left, right = (view.index() for view in views)
        last = left.turns, right.turns
        if not all(last):
            raise InputError("Both runs need a turn before they can stand side by side.")
        start = Meeting("", 0, (0, 0))
        shared = [start]
        reached = {milestone.name: milestone.turn for milestone in right.marks.milestones}
        for milestone in left.marks.milestones:
            turns = milestone.turn, reached.get(milestone.name, -1)
            bounds = zip(shared[-1].turns, turns, last, strict=True)
            if all(max(1, low) <= turn <= high for low, turn, high in bounds):
                shared.append(_next_meeting(shared[-1], milestone.name, turns))
        self._meetings = {
            "turn": [start, _next_meeting(start, "", last)],
            "milestone": [*shared, _next_meeting(shared[-1], "", last)],
        }

    def outline(self) -> dict[str, Any]:
        steps = {lock: meetings[-1].step for lock, meetings in self._meetings.items()}
        return {"steps": steps, "milestones": self._meetings["milestone"][1:-1]}

    def block(self, lock: str, block: int) -> dict[str, Any]:
        """A step's `diff` is a place in `diffs`, and `switched` is the like step under the other lock."""
        if lock not in self._meetings:
            raise InputError("Two runs are locked by turn or by milestone.")
        left, right = (view.memory for view in self._views)
        steps, diffs, compared = [], [], None
        last = min((block + 1) * BLOCK_TURNS, self._meetings[lock][-1].step)
        for step in range(block * BLOCK_TURNS + 1, last + 1):
            turns = self._turns_at(lock, step)
            if (memories := (left.after(turns[0]), right.after(turns[1]))) != compared:
                diffs.append(knowledge(diff_memories(*memories, left.terms), "the left", "the right"))
                compared = memories
            switched = self._step_of(turns[0]) if lock == "turn" else turns[0]
            steps.append({"turns": turns, "diff": len(diffs) - 1, "switched": switched})
        return {"steps": steps, "diffs": diffs}

    def _turns_at(self, lock: str, step: int) -> tuple[int, int]:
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
    longer = max(turns[0] - before.turns[0], turns[1] - before.turns[1])
    return Meeting(name, before.step + longer, turns)
