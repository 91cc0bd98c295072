"""Two runs in step: by turn, or so that they reach each shared milestone together."""

from bisect import bisect_left
from typing import Any

from harness.analysis.habits import knowledge
from harness.analysis.notes.diff import diff_memories
from harness.errors import InputError
from harness.record.held import MemoryLog
from harness.viewer.index import BLOCK_TURNS, FrozenRun
from harness.viewer.run_view import RunView

Turns = tuple[int, int]


class Pair:
    """Under each lock, every step has a turn of each run. Step 0 is the start."""

    def __init__(self, *views: RunView) -> None:
        left, right = (view.index() for view in views)
        self._terms = left.run.header.terms
        self._memories = [MemoryLog(event for event, _ in FrozenRun(each).read()) for each in (left, right)]
        last = left.turns, right.turns
        if not all(last):
            raise InputError("Both runs need a turn before they can stand side by side.")
        steps = [(0, 0)]
        self._meetings = []
        reached = {milestone.name: milestone.turn for milestone in right.marks.milestones}
        for milestone in left.marks.milestones:
            turns = milestone.turn, reached.get(milestone.name, -1)
            bounds = zip(steps[-1], turns, last, strict=True)
            if all(max(1, low) <= turn <= high for low, turn, high in bounds):
                steps = _continued(steps, turns)
                self._meetings.append({"name": milestone.name, "step": len(steps) - 1, "turns": turns})
        self._steps = {"turn": _continued([(0, 0)], last), "milestone": _continued(steps, last)}

    def outline(self) -> dict[str, Any]:
        counts = {lock: len(steps) - 1 for lock, steps in self._steps.items()}
        return {"steps": counts, "milestones": self._meetings}

    def block(self, lock: str, block: int) -> dict[str, Any]:
        """A step's `diff` is a place in `diffs`, and `switched` is the like step under the other lock."""
        if lock not in self._steps:
            raise InputError("Two runs are locked by turn or by milestone.")
        left, right = self._memories
        other = self._steps["milestone" if lock == "turn" else "turn"]
        steps = []
        diffs = []
        compared = None
        for turns in self._steps[lock][1 + block * BLOCK_TURNS :][:BLOCK_TURNS]:
            if (memories := (left.after(turns[0]), right.after(turns[1]))) != compared:
                diffs.append(knowledge(diff_memories(*memories, self._terms), "the left", "the right"))
                compared = memories
            steps.append({"turns": turns, "diff": len(diffs) - 1, "switched": bisect_left(other, turns[:1])})
        return {"steps": steps, "diffs": diffs}


def _continued(steps: list[Turns], to: Turns) -> list[Turns]:
    """Whichever run gets there first waits for the other."""
    left, right = steps[-1]
    longer = max(to[0] - left, to[1] - right)
    return steps + [(min(left + gone, to[0]), min(right + gone, to[1])) for gone in range(1, longer + 1)]
