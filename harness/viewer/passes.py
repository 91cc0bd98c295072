"""The slow passes over a log, made a little at a time so that the page can show how far they have come."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from harness.analysis.notes.audit import Audit
from harness.errors import InputError
from harness.games.marking import Telling
from harness.record.events import Played, Trial
from harness.referee.judge import Referee
from harness.viewer.index import LogIndex


class SlowPass:
    """`steps` goes on from where it was last left. A `problem` ends the pass for good."""

    def __init__(self, steps: Callable[[], Iterator[object]]) -> None:
        self._steps = steps
        self.problem: str | None = None

    def advance(self, seconds: float) -> bool:
        """Whether it came to the end."""
        deadline = time.monotonic() + seconds
        try:
            return bool(self.problem) or all(time.monotonic() < deadline for _ in self._steps())
        except InputError as error:
            self.problem = str(error)
            return True


class Auditor:
    def __init__(self, index: LogIndex) -> None:
        self._index = index
        self._audit = Audit(index.run)
        self._pass = SlowPass(self._read)
        self._length = 0
        self._places: list[int | None] = []
        referee = Referee.of(index.run.header) if index.run.header.has_trials else None
        self._marker = referee.marker if referee else None
        self._told: dict[str, list[tuple[int, Telling]]] = defaultdict(list)

    def findings(self, seconds: float) -> dict[str, Any]:
        """Until it is `done`, it says only `through` which turn it has come.

        `places` gives the places seen by each turn, or None where that has no screenshot.
        `tellings` has, by a wrong answer's turn, each screen that spoke of its fact: the turn, and the words.
        """
        done = self._pass.advance(seconds)
        misses = list(self._audit.answers.misses) if done else []
        return {
            "through": len(self._places),
            "done": done,
            "findings": self._audit.findings() if done else [],
            "misses": misses,
            "tellings": {miss.trial.turn: self._tellings(miss.trial) for miss in misses},
            "places": list(self._places) if done else [],
            "problem": self._pass.problem,
        }

    def _tellings(self, trial: Trial) -> list[tuple[int, str]]:
        about = [(turn, told) for turn, told in self._told[trial.subject] if turn <= trial.turn]
        traits = {told.trait for _, told in about if told.value == trial.truth}
        return [(turn, told.words) for turn, told in about if told.trait in traits]

    def _read(self) -> Iterator[None]:
        for event, end in self._index.run.read(self._length):
            if event.turn > self._index.turns:
                return
            self._audit.add(event)
            self._length = end
            if isinstance(event, Played):
                self._places.append(self._audit.stall_log.places if event.frame else None)
                if self._marker and event.frame:
                    for told in self._marker.told_on(self._index.run.png(event.frame)):
                        self._told[told.subject.lstrip("*")].append((event.turn, told))
            yield
