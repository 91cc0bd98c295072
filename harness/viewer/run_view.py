"""All that the page can ask about one run. Each slow part is built on first use, under a lock of its own."""

import copy
import shlex
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from harness.analysis.notes.answers import has_trials
from harness.errors import InputError
from harness.record.events import Ended
from harness.record.lock import is_locked
from harness.record.run import EVENTS, LOCK, Run
from harness.record.summary import summarise
from harness.viewer.index import BLOCK_TURNS, LogIndex
from harness.viewer.probes import Probes, probes_stamp, read_probes
from harness.viewer.snapshot import Snapshot
from harness.viewer.turns import Block, read_block

if TYPE_CHECKING:
    from harness.analysis.compare.figures import Measured
    from harness.viewer.conversations import Conversations
    from harness.viewer.findings import Auditor, Findings
    from harness.viewer.notes import MarkedNotes, NotesMarker
    from harness.viewer.soundness import Soundness

_PARTS = ("index", "notes", "audit", "conversations", "figures", "soundness")


class RunView:
    def __init__(self, key: str, name: str, folder: Path) -> None:
        self.key, self.name = key, name
        self.run = Run(folder)
        self._index = LogIndex(self.run)
        self._frozen = self._locked = False
        self._locks = {part: threading.RLock() for part in _PARTS}
        self._measured: tuple[tuple[int, str], Measured] | None = None
        self._soundness: Soundness | None = None

    def index(self) -> LogIndex:
        with self._locks["index"]:
            if not self._frozen:
                # On both sides of the reading, so that a run that starts or ends meanwhile is not `killed`.
                was_locked = is_locked(self.run.path / LOCK)
                self._index.catch_up()
                self._locked = was_locked or (not self._index.ending and is_locked(self.run.path / LOCK))
            return self._index

    def freeze(self) -> None:
        """Follow the run no further, so that all parts of an export end at the same event."""
        self.run = self._snapshot()
        self._frozen = True

    def check(self, seconds: float) -> float:
        """Look further into the log for damage, and say how long that took."""
        from harness.viewer.soundness import Soundness

        with self._locks["soundness"]:
            started = time.monotonic()
            if self.run.header.imported or not self.run.header.setup.rule:
                self.index()
            else:
                self._soundness = self._soundness or Soundness(self.run)
                self._soundness.advance(seconds)
            return time.monotonic() - started

    def row(self) -> dict[str, Any]:
        """The run in a listing. Only one that has not said how it ended is read in full."""
        with self._locks["index"]:
            ending = None if self._index.length or self._frozen else Run(self.run.path).ending
            return self._row(ending or self.index().ending)

    def outline(self, *, called: str | None = None) -> dict[str, Any]:
        """`called` stands for the run's folder in the `fork` command."""
        with self._locks["index"]:
            index, header = self.index(), self.run.header
            row = self._row(index.ending)
            return {
                "run": row,
                "revision": self._revision(),
                "probes_stamp": probes_stamp(self.run),
                "block_turns": BLOCK_TURNS,
                "header": msgspec.structs.replace(header, milestones=None),
                "fork_from": self._as_argument(called),
                "problem": row["damage"] or (index.ending.detail if index.ending else ""),
                # Encoded under the lock, since the lists grow.
                "series": msgspec.Raw(msgspec.json.encode(index.series)),
                "marks": msgspec.Raw(msgspec.json.encode(index.marks)),
            }

    def revision(self) -> str:
        """It changes whenever the outline does."""
        with self._locks["index"]:
            self.index()
            return self._revision()

    def _revision(self) -> str:
        index = self._index
        return f"{self.run.header.id}-{index.length}-{self._status(index.ending)}-{probes_stamp(self.run)}"

    def _snapshot(self) -> Snapshot:
        with self._locks["index"]:
            index = self.index()
            if damage := self._damage():
                raise InputError(damage)
            return Snapshot(index, self._status(index.ending))

    def _status(self, ending: Ended | None) -> str:
        if self._damage():
            return "damaged"
        return ending.outcome if ending else "playing" if self._locked else "killed"

    def _damage(self) -> str | None:
        """What is wrong with the log, and the next step."""
        found = self._soundness
        if not (damage := (found and found.damage) or self._index.damage):
            return None
        advice = f"{damage} Restore {EVENTS} from a copy"
        if found and found.damage and found.sound_turns > 0:
            fork = f"harness fork {self._as_argument()}@{found.sound_turns}"
            return f"{advice}, or go on from before the damage: {fork}"
        return f"{advice}."

    def _as_argument(self, called: str | None = None) -> str:
        folder = called or self.run.path.as_posix()
        return shlex.quote(f"./{folder}" if folder.startswith("-") else folder)

    def _row(self, ending: Ended | None) -> dict[str, Any]:
        index, status = self._index, self._status(ending)
        totals = copy.copy(index.totals)
        if status == "killed" and index.under_way:
            totals.count(index.under_way.lost())
        so_far = Ended(turn=index.turns, outcome="interrupted", totals=totals, limits=index.limits)
        row = msgspec.structs.asdict(summarise(self.run, ending or so_far))
        del row["path"]
        milestones = (self.run.header.milestones or {}).get("milestone")
        total = len(milestones) if isinstance(milestones, list) else None
        row.update(key=self.key, name=self.name, status=status, milestones_of=total, damage=self._damage())
        return row | {"has_trials": has_trials(self.run.header)}

    def turns(self, block: int) -> Block:
        with self._locks["index"]:
            return read_block(self.index(), block)

    def notes(self, block: int) -> "dict[int, MarkedNotes]":
        self.index()
        with self._locks["notes"]:
            return self._marker.block(block)

    def findings(self, seconds: float) -> "Findings":
        turns = self.index().turns
        with self._locks["audit"]:
            return self._auditor.advance(turns, seconds)

    def probes(self) -> Probes:
        return read_probes(self.run, self.index().turns)

    def measured(self, *, afresh: bool = False) -> "Measured":
        """The figures for a comparison. Only `afresh` reads a run again, and only if it has changed."""
        from harness.analysis.compare.figures import measure

        with self._locks["figures"]:
            run = self._snapshot()
            moment = run.length, run.status
            if self._measured is None or (afresh and self._measured[0] != moment):
                self._measured = moment, measure(run)
            return self._measured[1]

    @contextmanager
    def conversations(self) -> "Iterator[Conversations]":
        with self._locks["conversations"]:
            yield self._conversations

    @cached_property
    def _marker(self) -> "NotesMarker":
        from harness.viewer.notes import NotesMarker

        return NotesMarker(self._index)

    @cached_property
    def _auditor(self) -> "Auditor":
        from harness.viewer.findings import Auditor

        return Auditor(self.run)

    @cached_property
    def _conversations(self) -> "Conversations":
        from harness.viewer.conversations import Conversations

        return Conversations(self.run)
