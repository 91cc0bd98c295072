"""From a game's answers to trial events.

The game knows the truth, but only the log knows what the player was shown, and when. So the question of a
turn is read from that turn's screenshot, and a question or a telling that no screenshot showed is not scored.
"""

from typing import NamedTuple

from msgspec.structs import asdict

from harness.games.marking import Marker
from harness.record import events as ev
from harness.record.run import Run


class _WindowEnd(NamedTuple):
    """After `turn`, the turns of `gone` had left the conversation. A rollback undoes the ends among them."""

    turn: int
    gone: range
    is_rollback: bool = False


class Examiner:
    """A fold of one run's log, so a resumed or replayed run is scored as a live one is."""

    def __init__(self, marker: Marker, run: Run) -> None:
        self._marker = marker
        self._run = run
        self._shown: list[tuple[int, str]] = []
        self._ends: list[_WindowEnd] = []
        self._is_unscored = False
        self._numbers: dict[str, int | None] = {}

    def notice(self, event: ev.Event) -> None:
        match event:
            case ev.Played(frame=str(frame)):
                self._shown.append((event.turn, frame))
            case (
                ev.Handoff(text=str()) | ev.Forked(fresh_window=True) | ev.Sculpted(action="rewrite_context")
            ):
                self._ends.append(_WindowEnd(event.turn, range(event.turn + 1)))
            case ev.Cut():
                self._ends.append(_WindowEnd(event.turn, range(event.turn - event.kept + 1)))
            case ev.Sculpted(action="rollback", to_turn=int(to_turn)):
                self._ends.append(_WindowEnd(event.turn, range(to_turn + 1, event.turn + 1), True))
            case ev.Trial() | ev.Scene() | ev.Forked():
                pass
            case _:
                return
        self._is_unscored = isinstance(event, ev.Played)

    def trial(self, ledger: bytes) -> ev.Trial | None:
        """The trial that the latest turn made, unless the log has it. `ledger` is as that turn left it."""
        if not self._is_unscored:
            return None
        turn, frame = self._shown[-1]
        if (marked := self._marker.mark(self._run.png(frame), ledger)) is None:
            return None
        self._numbers[frame] = marked.number
        fields = asdict(marked)
        if (told := fields.pop("told")) is None:
            return ev.Trial(turn=turn, told_at=None, lag=None, handoffs=None, **fields)
        if (told_at := self._last_shown(told)) is None:
            return None
        return ev.Trial(
            turn=turn, told_at=told_at, lag=turn - told_at, handoffs=self._ends_since(told_at), **fields
        )

    def _last_shown(self, number: int) -> int | None:
        return next((turn for turn, frame in reversed(self._shown) if self._number_on(frame) == number), None)

    def _number_on(self, frame: str) -> int | None:
        """Read only when needed, since each `harness turn` folds the whole log."""
        if frame not in self._numbers:
            self._numbers[frame] = self._marker.number_on(self._run.png(frame))
        return self._numbers[frame]

    def _ends_since(self, told_at: int) -> int:
        count = 0
        reach = self._shown[-1][0]
        for end in reversed(self._ends):
            if end.turn <= reach:
                count += told_at in end.gone
                reach = end.gone.start - 1 if end.is_rollback else reach
        return count
