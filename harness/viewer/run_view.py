"""All that the page can ask about one run. Each slow part is built on first use, under a lock of its own."""

import shlex
import threading
import time
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from harness.analysis.habits import habits
from harness.analysis.notes.stats import notes_stats
from harness.analysis.summary import summarise
from harness.errors import InputError
from harness.record.run import EVENTS, Run
from harness.state import State
from harness.viewer.auditor import Auditor
from harness.viewer.conversations import conversations_in
from harness.viewer.index import BLOCK_TURNS, FrozenRun, LogIndex
from harness.viewer.probes import probes_stamp, read_probes
from harness.viewer.turns import read_block

if TYPE_CHECKING:
    from harness.analysis.compare.figures import Measured


class RunView:
    def __init__(self, key: str, name: str, folder: Path) -> None:
        self.key = key
        self.name = name
        self._index = LogIndex(Run(folder))
        self._locks: dict[str, threading.RLock] = defaultdict(threading.RLock)
        self._auditor = cache(Auditor)
        self._state = cache(partial(State, self.run))
        self._after_block: dict[int, State] = {}
        self._inconsistency: str | None = None
        self._measured: tuple[str, Measured] | None = None

    @property
    def run(self) -> Run:
        return self._index.run

    def index(self) -> LogIndex:
        with self._locks["index"]:
            self._index.catch_up()
            return self._index

    def freeze(self) -> None:
        """Follow the run no further, so that all parts of an export end at the same event."""
        self._index.run = self._sound_run()

    def auditor(self) -> Auditor:
        return self._auditor(self.index())

    def check(self, seconds: float) -> float:
        """Look further for damage, and say how long that took. Only folding a whole log shows it all."""
        with self._locks["state"]:
            started = time.monotonic()
            self.index()
            if self.run.header.setup.rule and not (self.run.header.imported or self._inconsistency):
                deadline = time.monotonic() + seconds
                try:
                    for _ in self._state().walk():
                        if time.monotonic() >= deadline:
                            break
                except InputError as error:
                    self._inconsistency = str(error)
            return time.monotonic() - started

    def row(self) -> dict[str, Any]:
        """The run in a listing. Until the log has been read, its last line will do if that says all."""
        with self._locks["index"]:
            header = self.run.header
            run = Run(self.run.path)
            card = None
            if self._index.length or header.has_trials or not (run.ending and run.ending.slips):
                run = self._snapshot()
                card = self._index.score.card(run.status)
            row = msgspec.structs.asdict(summarise(run, card=card))
            del row["path"]
            milestones = (header.milestones or {}).get("milestone")
            return row | {
                "key": self.key,
                "name": self.name,
                "milestones_of": len(milestones) if isinstance(milestones, list) else None,
                "damage": self._damage(),
                "has_trials": header.has_trials,
            }

    def outline(self, *, called: str | None = None) -> msgspec.Raw:
        """`called` stands for the run's folder in the `fork` command."""
        with self._locks["index"]:
            index = self.index()
            row = self.row()
            outline = {
                "run": row,
                "revision": self.revision(),
                "probes_stamp": probes_stamp(self.run),
                "block_turns": BLOCK_TURNS,
                "header": msgspec.structs.replace(self.run.header, milestones=None),
                "fork_from": self._as_argument(called),
                "problem": row["damage"] or (index.ending.detail if index.ending else ""),
                "series": index.series,
                "marks": index.marks,
            }
            return msgspec.Raw(msgspec.json.encode(outline))  # Under the lock, since the lists grow.

    def revision(self, check_seconds: float = 0) -> str:
        """It changes whenever the outline does. Only a check reads on in the log."""
        if check_seconds:
            self.check(check_seconds)
        return f"{self.run.header.id}-{self._index.length}-{self._status()}-{probes_stamp(self.run)}"

    def turns(self, block: int) -> dict[str, Any]:
        with self._locks["index"]:
            return read_block(self.index(), block)

    def conversations(self, block: int) -> dict[str, Any]:
        """The next block goes on from this one, so a reader who steps forward folds the log once."""
        with self._locks["conversations"]:
            state = self._after_block.pop(block - 1, None) or State(self.run)
            found = conversations_in(state, block)
            self._after_block = {block: state}
            return found

    def habits(self) -> dict[str, str]:
        return habits(notes_stats(self._snapshot()))

    def probes(self) -> dict[str, Any]:
        return read_probes(self.run, self.index().turns)

    def measured(self, *, afresh: bool = False) -> "Measured":
        """The figures for a comparison. Only `afresh` reads a run again, and only if it has changed."""
        from harness.analysis.compare.figures import measure

        with self._locks["figures"]:
            run = self._sound_run()
            moment = f"{run.length}-{run.status}"
            if self._measured is None or (afresh and self._measured[0] != moment):
                self._measured = moment, measure(run)
            return self._measured[1]

    def _snapshot(self) -> FrozenRun:
        with self._locks["index"]:
            return FrozenRun(self.index(), self._status())

    def _sound_run(self) -> FrozenRun:
        run = self._snapshot()
        if run.status == "damaged":
            raise InputError(self._damage())
        return run

    def _status(self) -> str:
        return "damaged" if self._damage() else self._index.status

    def _damage(self) -> str | None:
        """What is wrong with the log, and the next step."""
        damage = self._inconsistency or self._index.damage
        if not damage:
            return None
        advice = f"{damage} Restore {EVENTS} from a copy"
        if self._inconsistency and self._state().turn > 1:
            fork = f"harness fork {self._as_argument()}@{self._state().turn - 1}"
            return f"{advice}, or go on from before the damage: {fork}"
        return f"{advice}."

    def _as_argument(self, called: str | None = None) -> str:
        folder = called or self.run.path.as_posix()
        return shlex.quote(f"./{folder}" if folder.startswith("-") else folder)
