"""The referee's events. They follow from the log and one reading, so play, resume and replay agree."""

from harness.emulator.game import EmulatedGame
from harness.record import events as ev
from harness.record.run import Run
from harness.referee.judge import MemoryReading, Referee
from harness.referee.trials import Examiner

Ruling = ev.Trial | ev.Number | ev.Milestone


class Scorekeeper:
    """A fold of one run's log. `numbers` has the latest value of each."""

    def __init__(self, referee: Referee, run: Run) -> None:
        self._referee = referee
        self._run = run
        self._examiner = Examiner(referee.marker, run) if referee.marker else None
        self._turn = self._read_to = 0
        self._reached: set[str] = set()
        self.numbers: dict[str, int] = {}

    def notice(self, event: ev.Event) -> None:
        match event:
            case ev.Played():
                self._turn = event.turn
            case ev.Number():
                self.numbers[event.name] = event.value
            case ev.Milestone():
                self._reached.add(event.name)
        if self._examiner:
            self._examiner.notice(event)

    def rulings(self, reading: MemoryReading) -> list[Ruling]:
        """What this reading adds to the events noticed so far."""
        trial = self._examiner.trial(reading.ledger) if self._examiner else None
        numbers = (
            ev.Number(turn=self._turn, name=name, value=value)
            for name, value in reading.numbers.items()
            if self.numbers.get(name) != value
        )
        milestones = self._referee.judge(reading, self._turn, self._reached)
        return [*([trial] if trial else []), *numbers, *milestones]

    def watch(self, game: EmulatedGame) -> list[Ruling]:
        """The events that live play adds after a step, or again when a run is taken up."""
        for event, end in self._run.read(self._read_to):
            self.notice(event)
            self._read_to = end
        reading = self._referee.look(game)
        rulings = self.rulings(reading)
        self.numbers.update(reading.numbers)  # The log is not read again until after the next step.
        return rulings
