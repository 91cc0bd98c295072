"""One cap on all the runs in a sweep's folder, whichever threads and processes play them.

Their logs are the ledger. A request is admitted and its `asked` event written under one lock, so
every other player sees it, and sets aside the most that it can cost. The cap is then passed by one call
at most. A function tells its cost only afterwards, so its process sets aside as much as the dearest before.
"""

import math
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct

from harness.common.files import read_bytes, write_whole
from harness.errors import InputError
from harness.models.hosts import PYTHON
from harness.record.account import Account, fits
from harness.record.events import Asked
from harness.record.header import FORMAT, Setup
from harness.record.lock import is_locked
from harness.record.run import EVENTS, HEADER, LOCK, MAX_STORED_BYTES, UNREADABLE, Run

SWEEP_FILE = "sweep.json"
_POLL_SECONDS = 0.05


class _SweepFile(Struct):
    format: int
    max_cost: float | None


def read_cap(folder: Path) -> float | None:
    path = folder / SWEEP_FILE
    for own in (path, folder / LOCK):
        if own.is_symlink():
            raise InputError(f"{own} is a link, and nothing in a sweep may point outside it.")
    if not path.is_file():
        return None
    try:
        return msgspec.json.decode(read_bytes(path, MAX_STORED_BYTES), type=_SweepFile).max_cost
    except UNREADABLE as error:
        raise InputError(f"{path} is damaged: {error}") from error


def write_cap(folder: Path, cap: float | None) -> None:
    write_whole(folder / SWEEP_FILE, msgspec.json.encode(_SweepFile(FORMAT, cap)) + b"\n", durable=True)


class _Follower:
    """The account of one run. Unless it is played here, someone else may be writing its log."""

    def __init__(self, run: Run, played_here: Account | None = None) -> None:
        self.models = _models(run.header.setup)
        self.account = played_here or Account()
        self._run, self._is_played_here = run, played_here is not None
        self._log, self._length = run.path / EVENTS, 0

    def standing(self) -> tuple[float, float]:
        """What it has spent, and the most that its request under way can add."""
        self._catch_up()
        if (asked := self.account.under_way) is None:
            return self.account.spent, 0
        if self._is_played_here or is_locked(self._run.path / LOCK):
            return self.account.spent, asked.most_usd
        # Its process was killed, unless it has ended since its log was read.
        self._catch_up()
        return self.account.spent + (asked.likely_usd if self.account.under_way else 0), 0

    def _catch_up(self) -> None:
        with suppress(FileNotFoundError):  # What a deleted run spent stays spent.
            if not self._is_played_here and self._log.stat().st_size > self._length:
                for event, end in self._run.read(self._length):
                    self.account.notice(event)
                    self._length = end


class Budget:
    def __init__(self, folder: Path, cap: float) -> None:
        self.folder, self.cap = folder, cap
        self._followers: dict[str, _Follower] = {}
        self._reserved: list[float] = []
        self._changed = threading.Condition()
        self._other_processes = FileLock(folder / ".budget", thread_local=False)

    @staticmethod
    def around(run: Path, cap: float | None = None) -> "Budget | None":
        """That of the sweep which holds `run`, if it has a cap. `cap` stands in for the sweep's own."""
        folder = run.resolve().parent
        cap = cap or read_cap(folder)
        return Budget(folder, cap) if cap and cap < math.inf and (folder / SWEEP_FILE).exists() else None

    @contextmanager
    def playing(self, run: Run, account: Account) -> Iterator[None]:
        """Dozens of runs at once would otherwise read each other's logs before every request."""
        name = run.path.resolve().name
        with self._changed:
            self._followers[name] = _Follower(run, account)
        try:
            yield
        finally:
            with self._changed:
                self._followers[name] = _Follower(run)

    def is_exhausted(self, setup: Setup) -> bool:
        with self._changed:
            return not fits(self.cap, self._catch_up()[0], self._dearest(setup))

    @contextmanager
    def reserving(self, setup: Setup) -> Iterator[bool]:
        """Whether a function may be called now. Of those that have cost nothing yet, one may at a time."""
        with self._changed:
            committed = sum(self._catch_up()) + sum(self._reserved)
            dearest = self._dearest(setup)
            granted = fits(self.cap, committed, dearest) and (dearest > 0 or 0 not in self._reserved)
            if granted:
                self._reserved.append(dearest)
            else:
                self._changed.wait(_POLL_SECONDS)
        try:
            yield granted
        finally:
            if granted:
                with self._changed:
                    self._reserved.remove(dearest)

    def admit(self, setup: Setup, asked: Asked, write: Callable[[Asked], None]) -> bool:
        """Write `asked` if its request may go out now. Others that are under way may yet leave it room."""
        with self._changed:
            with self._other_processes.acquire(poll_interval=0.002):
                spent, set_aside = self._catch_up()
                if setup.model.provider != PYTHON:  # Functions would wait for each other for ever.
                    set_aside += sum(self._reserved)
                coming = self._dearest(setup) or (asked.likely_usd if set_aside else 0)
                if fits(self.cap, spent + set_aside, coming):
                    write(asked)
                    return True
            self._changed.wait(_POLL_SECONDS)
            return False

    def _catch_up(self) -> tuple[float, float]:
        """What is spent, and the most that the requests under way can add."""
        for name in {entry.name for entry in os.scandir(self.folder)} - self._followers.keys():
            if not name.startswith(".") and (self.folder / name / HEADER).exists():
                self._followers[name] = _Follower(Run(self.folder / name))
        standings = [follower.standing() for follower in self._followers.values()]
        return sum(spent for spent, _ in standings), sum(aside for _, aside in standings)

    def _dearest(self, setup: Setup) -> float:
        models = _models(setup)
        alike = (each.account for each in self._followers.values() if each.models == models)
        return max((account.dearest for account in alike), default=0.0)


def _models(setup: Setup) -> tuple[str, str | None]:
    return setup.model.model, setup.sculptor.model.model if setup.sculptor else None
