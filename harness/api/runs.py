"""A run as Python users hold it, and the ways in which they name one."""

import os
from collections.abc import Iterable

from harness.errors import InputError
from harness.models.interface import Request
from harness.record import run as record
from harness.record.events import Call, Role
from harness.record.locate import find_run, find_runs
from harness.session.options import File
from harness.state import State


class Run(record.Run):
    """A run folder, open for reading."""

    _state: State | None = None

    def request_at(self, turn: int, role: Role = "player") -> Request:
        """The first request of a turn, or with `role` that of the handoff or the sculptor after it."""
        # A loop over the turns goes on from the last one, and so reads the log only once.
        if self._state is None or self._state.turn >= turn:
            self._state = State(self)
        for event in self._state.walk(turn):
            if isinstance(event, Call) and (event.turn, event.role) == (turn, role):
                return self._state.request(role)
        raise InputError(f"{self.name} has no {role} request at turn {turn}.")

    def __repr__(self) -> str:
        return f"<Run {self.path}: {self.totals.turns} turns, {self.status}>"


Runs = File | Iterable[File]


def open_run(name: Run | File) -> Run:
    """A folder, a name under logs/, or `latest`."""
    return Run(find_run(os.fspath(name)).path)


def all_runs(runs: Iterable[Runs]) -> list[record.Run]:
    names: list[File] = []
    for given in runs:
        names += [given] if isinstance(given, str | os.PathLike) else given
    return find_runs([os.fspath(name) for name in names])
