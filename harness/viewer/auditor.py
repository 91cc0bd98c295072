"""The slow pass over a log, made only as far as the page has asked, or a little at a time."""

import math
import threading
import time
from collections import defaultdict
from typing import Any

from harness.analysis.notes.audit import Audit
from harness.errors import InputError
from harness.games.marking import Telling
from harness.record.events import Event, Played, Trial
from harness.referee.judge import Referee
from harness.viewer.index import FrozenRun, LogIndex
from harness.viewer.notes import marked


class Auditor:
    def __init__(self, index: LogIndex) -> None:
        self._index = index
        self._audit = Audit(index.run)
        self._lock = threading.Lock()
        self._length = 0
        self._problem: str | None = None
        self._places: list[int | None] = []
        referee = Referee.of(index.run.header)
        self._marker = referee.marker if referee else None
        self._told: dict[str, list[tuple[int, Telling]]] = defaultdict(list)

    def notes(self, block: int) -> dict[int, dict[str, Any]]:
        """Each version of the notes in a block."""
        turns = self._index.turns_of(block)
        versions = sorted(set(map(self._index.version_after, turns)) - {0})
        with self._lock:
            self._read(turns[-1])
            return {version: marked(self._audit.history, version) for version in versions}

    def findings(self, seconds: float) -> dict[str, Any]:
        """Until it is `done`, it says only `through` which turn it has come.

        `places` gives the places seen by each turn, or None where that has no screenshot.
        `tellings` has, by a wrong answer's turn, each screen that spoke of its fact: the turn, and the words.
        """
        with self._lock:
            done = self._read(self._index.turns, time.monotonic() + seconds)
            misses = list(self._audit.answers.misses) if done else []
            return {
                "through": len(self._places),
                "done": done,
                "findings": self._audit.findings() if done else [],
                "misses": misses,
                "tellings": {miss.trial.turn: self._tellings(miss.trial) for miss in misses},
                "places": list(self._places) if done else [],
                "problem": self._problem,
            }

    def _tellings(self, trial: Trial) -> list[tuple[int, str]]:
        about = [(turn, told) for turn, told in self._told[trial.subject] if turn <= trial.turn]
        traits = {told.trait for _, told in about if told.value == trial.truth}
        return [(turn, told.words) for turn, told in about if told.trait in traits]

    def _read(self, last_turn: int, deadline: float = math.inf) -> bool:
        """Whether it came so far. A problem ends the audit for good, but the notes are still traced."""
        for event, end in FrozenRun(self._index).read(self._length):
            if event.turn > last_turn or time.monotonic() > deadline:
                return event.turn > last_turn
            self._length = end
            try:
                if self._problem:
                    self._audit.history.add(event)
                else:
                    self._add(event)
            except InputError as error:
                self._problem = str(error)
        return True

    def _add(self, event: Event) -> None:
        self._audit.add(event)
        if isinstance(event, Played):
            self._places.append(self._audit.stall_log.places if event.frame else None)
            if self._marker and event.frame:
                for told in self._marker.told_on(self._index.run.png(event.frame)):
                    self._told[told.subject.lstrip("*")].append((event.turn, told))
