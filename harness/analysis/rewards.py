"""What play has just earned, for a caller who learns from it. No request ever holds it."""

from harness.analysis.trial_scores import DueTrial, retention
from harness.record import events as ev
from harness.record.run import Run
from harness.referee.judge import Referee


class Rewards:
    """A fold of one run's log. It reads what the log holds, and `notice` takes each later event."""

    def __init__(self, run: Run, referee: Referee) -> None:
        self._run = run
        self._referee = referee
        self._earned = 0.0
        self._shown: dict[int, str] = {}
        self._number_at: dict[int, int] = {}
        self._answered: set[int] = set()
        self._milestones: list[ev.Milestone] = []
        self._score: int | None = None
        for event, _ in run.read():
            self.notice(event)
        self.take()

    def take(self) -> float:
        """What has been earned since it was last called."""
        earned, self._earned = self._earned, 0.0
        return earned

    def notice(self, event: ev.Event) -> None:
        file = self._referee.file
        match event:
            case ev.Played(frame=str(frame)) if file.trials:
                self._shown[event.turn] = frame
            case ev.Trial() if file.trials:
                self._number_at[event.turn] = event.number
                if event.number not in self._answered:  # A rewound game asks again.
                    self._answered.add(event.number)
                    due = DueTrial(event.kind, self._teller(event), event)
                    self._earned += retention({event.number: due}) or 0
            case ev.Milestone() if not file.trials:
                before = self._achieved()
                self._milestones.append(event)
                self._earned += self._achieved() - before
            case ev.Number() if event.name == file.score:
                self._earned += 0 if self._score is None else event.value - self._score
                self._score = event.value

    def _achieved(self) -> int:
        """What a save already held is no achievement."""
        return sum(each.turn is not None for each in self._referee.score(self._milestones))

    def _teller(self, trial: ev.Trial) -> int:
        """A screen is read only where its own question went unscored."""
        if trial.told_at is None:
            return 0
        assert self._referee.marker
        known = self._number_at.get(trial.told_at)
        return known or self._referee.marker.number_on(self._run.png(self._shown[trial.told_at])) or 0
