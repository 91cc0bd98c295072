"""The audit of a run, done a little at a time so that the page can show how far it has come."""

import time

from msgspec import Struct

from harness.analysis.notes.answers import Miss
from harness.analysis.notes.audit import Audit
from harness.analysis.notes.findings import Finding
from harness.errors import InputError
from harness.record.events import Played
from harness.record.run import Run


class Findings(Struct, kw_only=True):
    """`places` gives the places seen by each turn, or None where that has no screenshot.

    Until it is `done`, only `through` is filled in.
    """

    through: int
    done: bool
    findings: list[Finding] = []
    misses: list[Miss] = []
    places: list[int | None] = []
    problem: str | None = None


class Auditor:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._audit = Audit(run)
        self._length = 0
        self._places: list[int | None] = []
        self._problem: str | None = None

    def advance(self, turn: int, seconds: float) -> Findings:
        deadline = time.monotonic() + seconds
        # From the last turn read, to which a sculptor may since have added.
        for each in range(len(self._places), turn + 1):
            if time.monotonic() > deadline and not self._problem:
                return Findings(through=len(self._places), done=False)
            self.read_through(each)
        return self.report()

    def read_through(self, turn: int) -> None:
        if self._problem:
            return
        try:
            for event, end in self._run.read(self._length):
                if event.turn > turn:
                    return
                self._audit.add(event)
                self._length = end
                if isinstance(event, Played):
                    places = self._audit.stall_log.places
                    self._places.append(places if event.frame else None)
        except InputError as error:
            self._problem = str(error)

    def report(self) -> Findings:
        return Findings(
            through=len(self._places),
            done=True,
            findings=self._audit.findings(),
            misses=list(self._audit.answers.misses),
            places=list(self._places),
            problem=self._problem,
        )
