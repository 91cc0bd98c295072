"""Reading the part of a log that is a run's own. Every turn that is given counts from the run's start."""

import math
from heapq import merge
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.compare.conditions import own_fork
from harness.analysis.notes.causes import AnswerLog
from harness.analysis.notes.false_claims import ClaimLog
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.trace import is_held
from harness.analysis.stalls import Stall, StallLog
from harness.record.events import Milestone, Number, Played, Totals
from harness.record.run import Run
from harness.referee.judge import Referee, Rescored, Scored


class LineLife(Struct, frozen=True):
    """A planted line `lasted` until it left the notes and the handoff for the last time.

    The absence of a struck line lasted until it first came back. Turns count from the fork, and with
    `to_the_end` nothing more is known than that it lasted as long as the run.
    """

    text: str
    planted: bool
    lasted: int
    to_the_end: bool


class OwnPart:
    """With `last_turn`, it is the run as it would be if that had been its turn limit.

    `rescored` stands in for the run's own referee and what that saw.
    """

    def __init__(self, run: Run, rescored: Rescored | None, last_turn: int | None) -> None:
        end = math.inf if last_turn is None else last_turn
        self.run = run
        self.events = [event for event, _ in run.read() if event.turn <= end]
        self.fork, self.inherited = own_fork(run.header, self.events)
        self.own = self.events[len(self.inherited) :]
        self.start = self.fork.turn if self.fork else 0
        self.played = [event for event in self.own if isinstance(event, Played)]
        self.referee, judged = rescored or (Referee.of(run.header), self.events)
        self.file = self.referee.file if self.referee else None
        self._reached = [each for each in judged if isinstance(each, Milestone) and each.turn <= end]
        self._numbers = [each for each in judged if isinstance(each, Number) and each.turn <= end]
        self.limit = last_turn or (run.limits.turns if run.limits else None)
        self.status = run.status
        self.totals = run.totals
        if end < run.totals.turns:
            self.status = "turn_limit"
            self.totals = Totals()
            for event in self.events:
                self.totals.count(event)
        # A game of trials has one screen and no walking.
        self.explores = not (self.file and self.file.trials)
        self.place_turns: list[int] = []
        self.history = NotesHistory((), run.header.terms)
        self.answers = AnswerLog(self.history)
        self.claims = ClaimLog(self.file, self.history)
        self.stalls = self._follow()

    def milestones(self) -> list[Scored] | None:
        if self.referee is None or not self.referee.file.goals:
            return None
        scored = self.referee.score(self._reached, self.start)
        return [replace(each, turn=each.turn and each.turn - self.start) for each in scored]

    def numbers(self) -> dict[str, list[tuple[int, int]]]:
        values: dict[str, dict[int, int]] = {}
        spelling = self.file.spelling_numbers if self.file else set()
        for event in self._numbers:
            if event.name not in spelling:
                values.setdefault(event.name, {})[max(0, event.turn - self.start)] = event.value
        return {name: list(by_turn.items()) for name, by_turn in values.items()}

    def _follow(self) -> list[Stall]:
        """Give each event to the logs, and return the stalls. A place that a fork's parent saw is not new."""
        start = self.start
        log = StallLog(self.run.png, self.file.score if self.file else None)
        rest = (event for event in self.events if not isinstance(event, Number))
        for event in merge(rest, self._numbers, key=lambda event: event.turn):
            self.history.add(event)
            self.answers.add(event)
            self.claims.add(event)
            if isinstance(event, Number):
                log.count(event)
            elif isinstance(event, Played) and self.explores:
                before = log.places
                log.add(event, self.history.memory.now.notes)
                if log.places > before and event.turn > start:
                    self.place_turns.append(event.turn - start)
        own = [stall for stall in log.stalls if stall.end > start]
        return [Stall(max(1, each.start - start), each.end - start, each.cause) for each in own]

    def line(self) -> LineLife | None:
        if not (fork := self.fork) or not (fork.planted or fork.struck):
            return None
        lines = [fork.planted] if fork.planted else fork.struck
        terms = self.run.header.terms
        stands = {0: bool(fork.planted)}
        for held in self.history.memory.changes:
            if (turn := held.turn - self.start) > 0:
                stands[turn] = any(is_held(line, (held.notes, held.handoff), terms) for line in lines)
        changes = [turn for before, turn in pairwise(stands) if stands[turn] != stands[before]]
        to_the_end = stands[max(stands)] if fork.planted else not changes
        lasted = len(self.played) if to_the_end else changes[-1 if fork.planted else 0]
        return LineLife(" / ".join(lines), bool(fork.planted), lasted, to_the_end)
