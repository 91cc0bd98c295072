"""Reading a game by a milestone file, and judging which milestones a reading adds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from msgspec import Struct

from harness.emulator.bundled import bundled_games
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import Console
from harness.games.marking import Marker
from harness.record.events import Milestone, Number
from harness.record.header import Header
from harness.referee.conditions import Condition, Read, read_values
from harness.referee.files import EMPTY_START, MilestoneFile, Recorded, recorded_file
from harness.referee.game_memory import read_memory


class MemoryReading(Struct, frozen=True):
    """The milestones that hold at one moment, and the numbers. There are none while memory is not `valid`.

    `ledger` is the game's own record of its trials.
    """

    valid: bool
    holding: frozenset[str] = frozenset()
    numbers: dict[str, int] = {}
    ledger: bytes = b""


class Scored(Struct, frozen=True):
    """How a run fared with one milestone. `turn` is None unless it was reached after the start."""

    name: str
    turn: int | None = None
    held_at_start: bool = False
    final: bool = False

    def describe(self) -> str:
        return "held at the start" if self.held_at_start else f"turn {self.turn}" if self.turn else "no"


@dataclass(frozen=True)
class Referee:
    """What a start already holds is recorded, but wins nothing and is no achievement.

    A game loads its save some turns in. So where a run has a save, or a fork brought the file in after
    turn `since`, the start is the first valid reading, and that always leaves an event in the log.
    """

    file: MilestoneFile
    console: Console
    has_save: bool = False
    since: int | None = None

    @staticmethod
    def of(header: Header, file: MilestoneFile | None = None) -> "Referee | None":
        """The run's own referee, or one that scores the whole of it by another file."""
        file = file or recorded_file(header)
        since = file.since if isinstance(file, Recorded) else None
        return Referee(file, header.rom.console, header.save is not None, since) if file else None

    @cached_property
    def marker(self) -> Marker | None:
        return bundled_games()[self.file.trials].load("trials") if self.file.trials else None

    @cached_property
    def _names(self) -> set[str]:
        return {*self.file.names, EMPTY_START}

    @property
    def _starts_at_first_reading(self) -> bool:
        return self.has_save or self.since is not None

    def read(self, read: Read) -> MemoryReading:
        values = read_values(self.file.places, self.console, read)

        def hold(conditions: Sequence[Condition]) -> bool:
            return all(condition.accepts(values[condition]) for condition in conditions)

        ledger = read([self.marker.LEDGER])[0] if self.marker else b""
        if not hold(self.file.valid):
            return MemoryReading(False, ledger=ledger)
        holding = frozenset(goal.name for goal in self.file.goals if hold(goal.when))
        numbers = {each.name: value for each in self.file.numbers if (value := values[each]) is not None}
        return MemoryReading(True, holding, numbers, ledger)

    def look(self, game: EmulatedGame) -> MemoryReading:
        return self.read(partial(read_memory, game))

    def judge(self, reading: MemoryReading, turn: int, reached: Collection[str]) -> list[Milestone]:
        """The events that a reading adds to a log that has `reached` these names."""
        if not reading.valid or not self.file.goals:
            return []
        first = self._starts_at_first_reading and self._names.isdisjoint(reached)
        at_start = first or turn <= (self.since or 0)
        of = len(self.file.goals)
        new = [
            (number, goal)
            for number, goal in enumerate(self.file.goals, 1)
            if goal.name in reading.holding and goal.name not in reached
        ]
        if first and not new:
            return [Milestone(turn=turn, name=EMPTY_START, number=0, of=of)]
        if first:  # The ending leads, or a crash among these events would leave it to be won on resuming.
            new.sort(key=lambda entry: not entry[1].final)
        return [
            Milestone(turn=turn, name=goal.name, number=number, of=of, final=goal.final and not at_start)
            for number, goal in new
        ]

    def score(self, events: Sequence[Milestone], start: int = 0) -> list[Scored]:
        """Each milestone of the file. Those that were reached by turn `start` count as held too."""
        turns = {event.name: event.turn for event in reversed(events) if event.name in self._names}
        if self._starts_at_first_reading:
            start = max(start, self.since or 0, min(turns.values(), default=0))
        return [
            Scored(goal.name, None, True, goal.final)
            if turns.get(goal.name, start + 1) <= start
            else Scored(goal.name, turns.get(goal.name), False, goal.final)
            for goal in self.file.goals
        ]


# A referee, and the events that it would have recorded.
Rescored = tuple[Referee | None, list[Milestone | Number]]
