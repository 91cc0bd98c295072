"""The slow passes over a log, made a little at a time so that the page can show how far they have come."""

import time
from collections.abc import Callable, Iterator

from msgspec import Struct

from harness.analysis.notes.answers import Miss
from harness.analysis.notes.audit import Audit
from harness.analysis.notes.findings import Finding
from harness.errors import InputError
from harness.record.events import Played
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
    def __init__(self, index: LogIndex) -> None:
        self._index = index
        self._audit = Audit(index.run)
        self._pass = SlowPass(self._read)
        self._length = 0
        self._places: list[int | None] = []

    def findings(self, seconds: float) -> Findings:
        if not self._pass.advance(seconds):
            return Findings(through=len(self._places), done=False)
        return Findings(
            through=len(self._places),
            done=True,
            findings=self._audit.findings(),
            misses=list(self._audit.answers.misses),
            places=list(self._places),
            problem=self._pass.problem,
        )

    def _read(self) -> Iterator[None]:
        for event, end in self._index.run.read(self._length):
            if event.turn > self._index.turns:
                return
            self._audit.add(event)
            self._length = end
            if isinstance(event, Played):
                self._places.append(self._audit.stall_log.places if event.frame else None)
            yield
