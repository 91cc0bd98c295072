"""Which trials were due in a run, worked out from its log."""

from collections.abc import Iterable

from msgspec.structs import asdict, replace

from harness.analysis.scorecard import COMPLETE, Scorecard
from harness.analysis.trial_scores import DueTrial, retention, trial_scores
from harness.errors import HarnessError
from harness.games.marking import Marker
from harness.memory.preamble import Preamble
from harness.record import events as ev
from harness.record.run import Run
from harness.referee.judge import Referee


class RunningScore:
    """`add` takes each event of a log from its start, so a run in play need not be read again."""

    def __init__(self, run: Run, events: Iterable[ev.Event] = ()) -> None:
        self._run = run
        self._referee = Referee.of(run.header)
        header = run.header
        rule = header.setup.rule
        self._tools = Preamble(rule, header.rom.console).tool_names if rule else set()
        self._start = header.lineage[-1].turn if header.lineage else 0
        self._limit, self._slips = 0, ev.Slips()
        # The first answer to each question, since a rewound game asks again.
        self._answers: dict[int, ev.Trial] = {}
        self._number_at: dict[int, int] = {}
        self._presses_since_trial = self._latest_presses = 0
        self._won = False
        for event in events:
            self.add(event)

    def add(self, event: ev.Event) -> None:
        self._slips.count(event, self._tools)
        match event:
            case ev.Played():
                self._latest_presses = len(event.buttons)
                self._presses_since_trial += self._latest_presses
            case ev.Trial():
                self._answers.setdefault(event.number, event)
                self._number_at[event.turn] = event.number
                self._presses_since_trial = self._latest_presses - 1
            case ev.Milestone(final=True):
                self._won = True
            case ev.Opened():
                self._limit = event.limits.turns

    def card(self, status: str, limit: int | None = None) -> Scorecard:
        """`limit` stands in for the run's turn limit."""
        card = Scorecard(**asdict(self._slips))
        if self._run.header.imported:
            return replace(card, unknown_tool_calls=None)
        if not self._referee or not (marker := self._referee.marker):
            return card
        # A fork may bring in the referee, and then nothing is known of its parent's answers.
        unjudged = max(0, (self._referee.since or 0) - marker.OPENING_SCREENS)
        inherited = (number for number, trial in self._answers.items() if trial.turn <= self._start)
        first = max(inherited, default=unjudged) + 1
        opening = max(0, marker.OPENING_SCREENS - self._start)
        numbers = range(first, first + (limit or self._limit) - self._start - opening)
        due, unscored = self._due(numbers, marker, status)
        shift = self._start + opening + 1 - first  # From a question's number to its turn.
        scores = trial_scores(due, lambda told, at: self._handoffs(told + shift, at + shift))
        return replace(
            card,
            retention=None if unscored else retention(due),
            trials=scores if due else None,
            trial_turns=opening + len(due) if due else 0,
            unscored=unscored,
        )

    def _handoffs(self, told_at: int, asked_at: int) -> int:
        """Those that the rule puts between two turns, and that do not keep the first."""
        rule = self._run.header.setup.rule
        if rule is None or rule.window_kind == "whole":
            return 0
        gone_after = told_at + (rule.window.keep_turns if rule.window else 0)
        return sum(turn % rule.handoff_every == 0 for turn in range(gone_after, asked_at))

    def _due(self, numbers: range, marker: Marker, status: str) -> tuple[dict[int, DueTrial], str | None]:
        """Those of `numbers` that the game has. If they cannot be known: those answered, and why not."""
        # With no press after it, the last answer was to the game's last question.
        if self._won and self._answers and not self._presses_since_trial:
            numbers = range(numbers.start, min(numbers.stop, max(self._answers) + 1))
        answered = {number: trial for number, trial in self._answers.items() if number in numbers}
        logged = {
            number: DueTrial(trial.kind, self._number_at.get(trial.told_at or 0, 0), trial)
            for number, trial in answered.items()
        }
        tellings = {trial.told_at for trial in answered.values() if trial.told_at}
        if len(answered) == len(numbers) and tellings <= self._number_at.keys():
            return logged, None
        if status not in COMPLETE and not self._won:
            return logged, "the run has not come to its end."
        from harness.analysis.posed_trials import posed_through  # It loads the emulator.

        try:
            posed = enumerate(posed_through(self._run, marker, numbers.stop - 1), 1)
        except HarnessError as error:
            return logged, f"its game is needed for the trials that it missed. {error}"
        return {at: DueTrial(*each, answered.get(at)) for at, each in posed if at in numbers}, None
