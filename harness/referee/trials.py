"""From Clerk's answers to trial events.

The game knows the truth, but only the log knows what the player was shown, and when. So the customer of a
turn is read from that turn's screenshot, and a question or a telling that no screenshot showed is not scored.
"""

from typing import NamedTuple

from harness.models.scribe.screen import ANSWER_BUTTONS, Visit, read_screen
from harness.record import events as ev
from harness.record.run import Run
from harness.referee.ledger import entry_of


class _WindowEnd(NamedTuple):
    """After `turn`, the turns of `gone` were out of the conversation."""

    turn: int
    gone: range


class Examiner:
    """A fold of one run's log, so a resumed or replayed run is scored as a live one is."""

    def __init__(self, run: Run) -> None:
        self.run, self._read_to = run, 0
        self._last_shown: dict[int, int] = {}
        self._ends: list[_WindowEnd] = []
        self._unscored: tuple[int, Visit] | None = None

    def catch_up(self) -> None:
        for event, end in self.run.read(self._read_to):
            self.notice(event)
            self._read_to = end

    def notice(self, event: ev.Event) -> None:
        match event:
            case ev.Played(frame=str(frame)):
                self._unscored = None
                if visit := read_screen(self.run.png(frame)).visit:
                    self._last_shown[visit.number] = event.turn
                    self._unscored = event.turn, visit
            case ev.Trial() | ev.Scene() | ev.Forked(fresh_window=False):
                self._unscored = None
            case ev.Handoff(text=str()) | ev.Forked() | ev.Sculpted(action="rewrite_context"):
                self._end_window(event.turn, range(event.turn + 1))
            case ev.Cut():
                self._end_window(event.turn, range(event.turn - event.kept + 1))
            case ev.Sculpted(action="rollback", to_turn=int(to_turn)):
                # The conversation is again as it was then, and has lost the turns since.
                self._ends = [end for end in self._ends if end.turn <= to_turn]
                self._end_window(event.turn, range(to_turn + 1, event.turn + 1))

    def trial(self, ledger: bytes) -> ev.Trial | None:
        """The trial that the latest turn made, unless the log has it. `ledger` is as that turn left it."""
        if not self._unscored:
            return None
        turn, visit = self._unscored
        entry = entry_of(ledger, visit.number)
        if entry is None or (entry.told and entry.told not in self._last_shown):
            return None
        told_at = self._last_shown[entry.told] if entry.told else None
        return ev.Trial(
            turn=turn,
            number=visit.number,
            kind=entry.kind,
            outcome=entry.outcome,
            told_at=told_at,
            lag=None if told_at is None else turn - told_at,
            handoffs=None if told_at is None else sum(told_at in end.gone for end in self._ends),
            subject=visit.subject.lstrip("*"),
            question=visit.question,
            answer=visit.options.get(ANSWER_BUTTONS[entry.answer], ""),
            truth=visit.options.get(ANSWER_BUTTONS[entry.truth], ""),
        )

    def _end_window(self, turn: int, gone: range) -> None:
        self._ends.append(_WindowEnd(turn, gone))
        self._unscored = None
