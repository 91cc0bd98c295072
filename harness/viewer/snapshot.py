"""A run as it stood at one moment, whatever has been played since."""

from collections.abc import Iterator

from harness.record.events import Event
from harness.record.run import Run
from harness.viewer.index import LogIndex


class Snapshot(Run):
    """It ends where `index` has come to."""

    def __init__(self, index: LogIndex, status: str) -> None:
        self.path, self.header = index.run.path, index.run.header
        self.length, self.ending, self._status = index.length, index.ending, status

    @property
    def status(self) -> str:
        return self._status

    def read(self, offset: int = 0) -> Iterator[tuple[Event, int]]:
        for event, end in super().read(offset):
            if end > self.length:
                return
            yield event, end
