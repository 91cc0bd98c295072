"""The referee over a replay: scoring a run by another file, and checking the scores that it holds."""

from pathlib import Path

from harness.emulator.game import Game
from harness.emulator.position import RecordedStep
from harness.errors import HarnessError
from harness.record.events import Forked, Milestone, Number, Played, Trial
from harness.record.run import Run
from harness.referee.files import choose_file
from harness.referee.judge import Reading, Referee, Rescored, Scored
from harness.replays.numbers import Readings, false_number, numbers_of
from harness.replays.proof import Mismatch, Replay, as_text
from harness.session.launch import game_of
from harness.session.options import Options


class Scorecard:
    """Give `observe` to a `Replay`, and ask for the result once that has passed."""

    def __init__(self, referee: Referee) -> None:
        self.referee = referee
        self._readings: list[tuple[RecordedStep, Reading]] = []
        self._ledgers: dict[int, bytes] = {}

    def observe(self, game: Game, recorded: RecordedStep) -> None:
        self._readings.append((recorded, self.referee.look(game)))
        if self.referee.file.trials and recorded.step.kind == "press":
            self._ledgers[recorded.turn] = self.referee.ledger(game)

    def milestones(self, inherited: list[Milestone] | None = None) -> list[Milestone]:
        """The events that live play would have added to `inherited`."""
        events: list[Milestone] = []
        reached = {event.name for event in inherited or ()}
        # Within a turn, a fork's own steps come after the presses.
        self._readings.sort(key=lambda seen: (seen[0].turn, seen[0].step.kind not in ("boot", "press")))
        for recorded, reading in self._readings:
            since = self.referee.since
            if since is None or recorded.turn > since:
                new = self.referee.judge(reading, recorded.turn, reached)
                events += new
                reached.update(event.name for event in new)
        return events

    def numbers(self, run: Run) -> list[Number]:
        return numbers_of(run, self._number_readings()) if self.referee.file.numbers else []

    def _number_readings(self) -> Readings:
        return ((recorded, reading.numbers) for recorded, reading in self._readings)

    def score(self) -> list[Scored]:
        return self.referee.score(self.milestones())

    def mismatch(self, run: Run) -> Mismatch | None:
        """The first turn at which the log's milestones, numbers or trials are not the game's."""
        number = false_number(run, self._number_readings(), self.referee.since)
        found = filter(None, (self._false_milestone(run), number, self._false_trial(run)))
        return min(found, key=lambda mismatch: mismatch.turn, default=None)

    def _false_trial(self, run: Run) -> Mismatch | None:
        if not self.referee.file.trials:
            return stray_trial(run)
        from harness.referee.trials import Examiner

        examiner, since = Examiner(self.referee.marker, run), self.referee.since or 0
        due: Trial | None = None
        for event, _ in run.read():
            if isinstance(event, Trial) and event.turn > since:
                if due is None:
                    return Mismatch(event.turn, f"trial {event.number} is in the log and not in the game")
                if as_text(event) != as_text(due):
                    what = f"trial {event.number} is not scored as the game scores it"
                    return Mismatch(event.turn, what, as_text(event), as_text(due))
            elif due and isinstance(event, Played):
                return Mismatch(due.turn, f"trial {due.number} is in the game and not in the log")
            examiner.notice(event)
            if isinstance(event, Played) and event.turn > since:
                due = examiner.trial(self._ledgers.get(event.turn, bytes(512)))
            elif isinstance(event, Trial | Forked):  # A run can stop, and be forked, before its last scoring.
                due = None
        return None

    def _false_milestone(self, run: Run) -> Mismatch | None:
        logged = [event for event, _ in run.read() if isinstance(event, Milestone)]
        since = self.referee.since
        inherited = [event for event in logged if since is not None and event.turn <= since]
        recorded = {(event.turn, event.name, event.final) for event in logged[len(inherited) :]}
        replayed = {(event.turn, event.name, event.final) for event in self.milestones(inherited)}
        # A run can stop between its last step and the scoring of it.
        missing = {entry for entry in replayed - recorded if entry[0] < run.totals.turns}
        if not (wrong := missing | (recorded - replayed)):
            return None
        turn, name, _ = first = min(wrong)
        where = "the game and not in the log" if first in missing else "the log and not in the game"
        return Mismatch(turn, f"the milestone {name!r} is in {where}")


def stray_trial(run: Run) -> Mismatch | None:
    """For a run whose referee scores no trials. It may have inherited some from one that did."""
    forks_to_come = len(run.header.lineage)
    for event, _ in run.read():
        forks_to_come -= isinstance(event, Forked)
        if isinstance(event, Trial) and not forks_to_come:
            return Mismatch(event.turn, f"trial {event.number} is in the log of a run that scores no trials")
    return None


def rescore(run: Run, path: Path, rom_name: str | None = None) -> Rescored | None:
    """Replay a run, and score it by the file of `--milestones`. An imported one cannot be."""
    if run.header.imported:
        return None
    rom, core, save = game_of(run, Options(rom=rom_name))
    file = choose_file(path, rom)
    if file is None:
        return None, []
    card = Scorecard(Referee(file, rom.info.console, save is not None))
    if mismatch := Replay(run, rom, core, save, card.observe).check():
        raise HarnessError(f"{run.name} cannot be scored: at turn {mismatch.turn}, {mismatch.what}.")
    events: list[Milestone | Number] = [*card.numbers(run), *card.milestones()]
    return card.referee, sorted(events, key=lambda event: event.turn)
