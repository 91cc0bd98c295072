"""Reading the part of a log that is a run's own. Every turn that is given counts from the run's start."""

from collections.abc import Sequence

from msgspec.structs import replace

from harness.analysis.notes.history import NotesHistory
from harness.analysis.stalls import Stall, StallLog
from harness.record.events import Event, Forked, Milestone, Notes, Number, Played, Totals
from harness.record.held import MemoryLog
from harness.record.run import Run
from harness.referee.judge import Referee, Rescored, Scored


class OwnPart:
    """With `last_turn`, it is the run as it would be if that had been its turn limit.

    `rescored` stands in for the run's own referee and what that saw.
    """

    def __init__(self, run: Run, rescored: Rescored | None, last_turn: int | None) -> None:
        def in_time(event: Event) -> bool:
            return last_turn is None or event.turn <= last_turn

        self.run = run
        self.events = [event for event, _ in run.read() if in_time(event)]
        forks = [index for index, event in enumerate(self.events) if isinstance(event, Forked)]
        own_from = forks[-1] + 1 if forks and run.header.lineage else 0
        self.inherited = self.events[:own_from]
        self.own = self.events[own_from:]
        self.fork = next((event for event in reversed(self.inherited) if isinstance(event, Forked)), None)
        self.start = self.fork.turn if self.fork else 0
        self.played = [event for event in self.own if isinstance(event, Played)]
        self.referee, judged = rescored or (Referee.of(run.header), self.events)
        self._judged: Sequence[Event] = list(filter(in_time, judged))
        self.limit = last_turn or (run.limits.turns if run.limits else None)
        self.status, self.totals = run.status, run.totals
        if last_turn is not None and last_turn < run.totals.turns:
            self.status, self.totals = "turn_limit", Totals()
            for event in self.events:
                self.totals.count(event)

    def milestones(self) -> list[Scored] | None:
        if self.referee is None or not self.referee.file.goals:
            return None
        scored = self.referee.score(
            [each for each in self._judged if isinstance(each, Milestone)], self.start
        )
        return [replace(each, turn=each.turn and each.turn - self.start) for each in scored]

    def numbers(self) -> dict[str, list[tuple[int, int]]]:
        values: dict[str, dict[int, int]] = {}
        for event in self._judged:
            if isinstance(event, Number):
                values.setdefault(event.name, {})[max(0, event.turn - self.start)] = event.value
        return {name: list(by_turn.items()) for name, by_turn in values.items()}

    def exploration(self) -> tuple[list[int], list[Stall]]:
        """The turns that found a new place, and the stalls. A place that a fork's parent saw is not new."""
        log = StallLog(self.run.png)
        notes = ""
        places = 0
        place_turns = []
        start = self.start
        for event in self.events:
            if isinstance(event, Notes):
                notes = event.text
            elif isinstance(event, Played):
                log.add(event, notes)
                before, places = places, log.places
                if places > before and event.turn > start:
                    place_turns.append(event.turn - start)
        own = [stall for stall in log.stalls if stall.end > start]
        return place_turns, [Stall(max(1, each.start - start), each.end - start, each.cause) for each in own]

    def notes(self) -> NotesHistory:
        """Its first version is the page that the run began with, blank or not."""
        page = MemoryLog(self.inherited).now.notes
        return NotesHistory([Notes(turn=self.start, text=page, by="user"), *self.own])
