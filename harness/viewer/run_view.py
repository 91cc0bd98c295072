"""All that the page can ask about one run. Each slow part is built on first use, under a lock of its own."""

import shlex
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from harness.record.events import Ended
from harness.record.lock import is_locked
from harness.record.run import EVENTS, LOCK, Run
from harness.record.summary import summarise
from harness.viewer.index import BLOCK_TURNS, LogIndex
from harness.viewer.turns import Block, read_block

if TYPE_CHECKING:
    from harness.analysis.compare.figures import Measured
    from harness.viewer.conversations import Conversations
    from harness.viewer.findings import Auditor, Findings
    from harness.viewer.notes import MarkedNotes, NotesMarker

_PARTS = ("index", "notes", "audit", "conversations", "figures")


class RunView:
    def __init__(self, key: str, name: str, folder: Path) -> None:
        self.key, self.name = key, name
        self.run = Run(folder)
        self._index = LogIndex(self.run)
        self._frozen = False
        self._locks = {part: threading.RLock() for part in _PARTS}
        self._measured: tuple[int, Measured] | None = None

    def index(self) -> LogIndex:
        with self._locks["index"]:
            if not self._frozen:
                self._index.catch_up()
            return self._index

    def freeze(self) -> None:
        """Follow the run no further, so that all parts of an export end at the same turn."""
        self.index()
        self._frozen = True

    def row(self) -> dict[str, Any]:
        """The run in a listing. Only one that has not said how it ended is read in full."""
        with self._locks["index"]:
            ending = None if self._index.length else Run(self.run.path).ending
            return self._row(ending or self.index().ending)

    def _row(self, ending: Ended | None) -> dict[str, Any]:
        index, header = self._index, self.run.header
        so_far = Ended(turn=index.turns, outcome="interrupted", totals=index.totals, limits=index.limits)
        row = msgspec.structs.asdict(summarise(self.run, ending or so_far))
        del row["path"]
        if index.damage:
            row["status"] = "damaged"
        elif not ending:
            row["status"] = "playing" if is_locked(self.run.path / LOCK) else "killed"
        milestones = (header.milestones or {}).get("milestone")
        total = len(milestones) if isinstance(milestones, list) else None
        return {**row, "key": self.key, "name": self.name, "milestones_of": total}

    def outline(self, *, called: str | None = None) -> dict[str, Any]:
        """`called` stands for the run's folder in the `fork` command."""
        with self._locks["index"]:
            index, header = self.index(), self.run.header
            row = self._row(index.ending)
            folder = called or self.run.path.as_posix()
            return {
                "run": row,
                "revision": f"{header.id}-{index.length}-{row['status']}",
                "block_turns": BLOCK_TURNS,
                "header": msgspec.structs.replace(header, milestones=None),
                "fork_from": shlex.quote(f"./{folder}" if folder.startswith("-") else folder),
                "problem": index.damage or (index.ending.detail if index.ending else ""),
                # Encoded under the lock, since the lists grow.
                "series": msgspec.Raw(msgspec.json.encode(index.series)),
                "marks": msgspec.Raw(msgspec.json.encode(index.marks)),
            }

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

    def measured(self, *, afresh: bool = False) -> "Measured":
        """The figures for a comparison. Only `afresh` reads a run again, and only if it has grown."""
        from harness.analysis.compare.figures import measure

        with self._locks["figures"]:
            size = (self.run.path / EVENTS).stat().st_size
            if self._measured is None or (afresh and self._measured[0] != size):
                self._measured = size, measure(Run(self.run.path))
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
