"""One quick pass over a log, which goes on as the log grows: where each turn lies, and what to plot."""

import copy
import math
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct

from harness.analysis.compare.serving import Serving, ServingLog
from harness.analysis.refusals import Refusal, RefusalLog
from harness.analysis.running_score import RunningScore
from harness.errors import InputError
from harness.record import events as ev
from harness.record.lock import is_locked
from harness.record.run import LOCK, Run

# The page asks for turns in blocks of this many.
BLOCK_TURNS = 50


class Series(Struct):
    """A value for each turn. Costs are sums so far of the run's own priced calls, and None if inherited."""

    player_cost: list[float | None] = []
    sculptor_cost: list[float | None] = []
    cache_percent: list[int | None] = []
    notes_chars: list[int] = []


class TimelineMarks(Struct):
    """What the timeline shows. Version `n` of the notes was written at `rewrites[n - 1]`.

    `trials` has the turn of each, and whether it was answered right. A rewound game's repeats are left out.
    """

    rewrites: list[int] = []
    handoffs: list[int] = []
    cuts: list[int] = []
    failed_handoffs: list[int] = []
    forks: list[int] = []
    milestones: list[ev.Milestone] = []
    trials: list[tuple[int, bool]] = []
    decisions: list[dict[str, object]] = []
    refusals: list[Refusal] = []
    servings: list[Serving] = []


class LogIndex:
    """It keeps no reply. The turns before a damaged line stay readable, and `damage` says what is wrong."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.length = 0
        self.status = "killed"
        self.totals = ev.Totals()
        self.limits: ev.Limits | None = None
        self.ending: ev.Ended | None = None
        self.under_way: ev.Asked | None = None
        self.damage: str | None = None
        self.series = Series()
        self.score = RunningScore(run)
        self._refusal_log = RefusalLog(run.header)
        self._serving_log = ServingLog()
        self.marks = TimelineMarks(refusals=self._refusal_log.refusals, servings=self._serving_log.servings)
        self._notes = ev.Notes(turn=0, at=0, text="", by="player")
        # Each block's offset in the log, with the number and the text of the notes that stood there.
        self.block_starts = [(0, 0, self._notes)]
        self._trials_asked: set[int] = set()
        self._input = self._cached = 0
        self._player_cost = self._sculptor_cost = 0.0

    @property
    def turns(self) -> int:
        return self.totals.turns

    @property
    def blocks(self) -> int:
        return math.ceil(self.turns / BLOCK_TURNS)

    def catch_up(self) -> None:
        if isinstance(self.run, FrozenRun):
            return
        self.damage = None
        # On both sides of the reading, so that a run that starts or ends meanwhile is not `killed`.
        was_locked = is_locked(self.run.path / LOCK)
        try:
            for event, end in self.run.read(self.length):
                self._add(event, end)
                self.length = end
        except InputError as error:
            self.damage = str(error)
        if self.ending:
            self.status = self.ending.outcome
        else:
            self.status = "playing" if was_locked or is_locked(self.run.path / LOCK) else "killed"

    def turns_of(self, block: int) -> range:
        if block >= self.blocks:
            raise InputError(f"{self.run.name} has played only {self.turns:,} turns.")
        return range(block * BLOCK_TURNS + 1, min((block + 1) * BLOCK_TURNS, self.turns) + 1)

    def version_after(self, turn: int) -> int:
        return bisect_right(self.marks.rewrites, turn)

    def _add(self, event: ev.Event, end: int) -> None:
        if isinstance(event, ev.Played) and event.turn != self.turns + 1:
            raise self.run.damage(self.length, f"turn {event.turn} follows turn {self.turns}")
        if isinstance(event, ev.Ended) and event.totals != self.totals:
            raise self.run.damage(self.length, "the totals are not the sums of the log")
        self.totals.count(event)
        self.score.add(event)
        self._refusal_log.add(event)
        self._serving_log.add(event)
        self.ending = event if isinstance(event, ev.Ended) else None
        self.under_way = event if isinstance(event, ev.Asked) else None
        marks = self.marks
        match event:
            case ev.Call() | ev.Lost():
                self._pay(event)
            case ev.Played():
                self._close_turn(end)
            case ev.Notes():
                marks.rewrites.append(event.turn)
                self._notes = event
            case ev.Handoff(text=str()):
                marks.handoffs.append(event.turn)
            case ev.Handoff() | ev.Cut(failed_handoff=True):
                marks.failed_handoffs.append(event.turn)
            case ev.Cut():
                marks.cuts.append(event.turn)
            case ev.Milestone() if event.number:
                marks.milestones.append(event)
            case ev.Trial() if event.number not in self._trials_asked:
                self._trials_asked.add(event.number)
                marks.trials.append((event.turn, event.outcome == "right"))
            case ev.Sculpted():
                marks.decisions.append({"turn": event.turn, "action": event.action, "to_turn": event.to_turn})
            case ev.Forked():
                marks.forks.append(event.turn)
                self._player_cost = self._sculptor_cost = 0.0
                self.series.player_cost = [None] * self.turns
                self.series.sculptor_cost = [None] * self.turns
            case ev.Opened():
                self.limits = event.limits
        # A handoff or a sculptor adds to the turn that has just been played.
        if isinstance(event, ev.Played | ev.Call | ev.Lost) and event.turn == self.turns > 0:
            self.series.player_cost[self.turns - 1 :] = [round(self._player_cost, 6)]
            self.series.sculptor_cost[self.turns - 1 :] = [round(self._sculptor_cost, 6)]
        if isinstance(event, ev.Played | ev.Notes) and event.turn == self.turns > 0:
            self.series.notes_chars[self.turns - 1 :] = [len(self._notes.text)]

    def _pay(self, call: ev.Call | ev.Lost) -> None:
        if call.role == "sculptor":
            self._sculptor_cost += call.reply.cost_usd or 0
        else:
            self._player_cost += call.reply.cost_usd or 0
        if call.role in ("player", "side") and call.turn > self.turns and call.reply.usage:
            self._input += call.reply.usage.input
            self._cached += call.reply.usage.cache_read

    def _close_turn(self, end: int) -> None:
        self.series.cache_percent.append(100 * self._cached // self._input if self._input else None)
        self._input = self._cached = 0
        if self.turns % BLOCK_TURNS == 0:
            self.block_starts.append((end, len(self.marks.rewrites), self._notes))


class FrozenRun(Run):
    """A run as far as `index` has read it, whatever has been played since."""

    status: str = ""
    limits: ev.Limits | None = None

    def __init__(self, index: LogIndex, status: str | None = None) -> None:
        self.path = index.run.path
        self.header = index.run.header
        self.length = index.length
        self.status = status or index.status
        self.ending = index.ending
        self.limits = index.limits
        self.totals = copy.copy(index.totals)
        if self.status == "killed" and index.under_way:
            self.totals.count(index.under_way.lost())

    def read(self, offset: int = 0) -> Iterator[tuple[ev.Event, int]]:
        """It never looks at the next line, which may be a damaged one."""
        for event, end in super().read(offset) if offset < self.length else ():
            yield event, end
            if end >= self.length:
                return
