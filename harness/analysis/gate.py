"""The sculptor's gate: the audit's own detectors, run on a game in progress. It never sees the referee."""

from collections import deque
from collections.abc import Callable, Iterator

from harness.analysis.notes.findings import counted
from harness.analysis.notes.losses import is_collapse, shrinkage
from harness.analysis.notes.revivals import Revivals
from harness.analysis.notes.tracker import Rewrite, Tracker
from harness.analysis.stalls import DESCRIPTIONS, StallLog
from harness.record import events as ev
from harness.sculptor.policy import Policy, SignalKind


class Gate:
    """The same events give the same signals, and a turn costs no more late in a run than early."""

    def __init__(self, read_png: Callable[[str], bytes], policy: Policy) -> None:
        self._policy = policy
        self._stalls = StallLog(read_png, version=policy.gate_version)
        self._tracker = Tracker()
        self._revivals = Revivals()
        # Turns are looked at only when the gate is asked, so a resumed run's first request need not wait.
        self._unseen: deque[ev.Played | ev.Notes | ev.Consulted] = deque()
        # The words of each signal, and the turn at which it ends.
        self._pending: dict[SignalKind, tuple[str, int]] = {}
        self._notes = ""

    def notice(self, event: ev.Event) -> None:
        if isinstance(event, ev.Played | ev.Notes | ev.Consulted):
            self._unseen.append(event)

    def trigger(self) -> str | None:
        """The signals that stand after the latest turn and have not been put to the sculptor."""
        while self._unseen:
            match self._unseen.popleft():
                case ev.Notes(turn=turn, text=text, by=by):
                    self._notes = text
                    if by != "player":  # What another writes is no lapse of the player's.
                        self._revivals.add(self._tracker.rewrite(turn, text, by))
                case ev.Consulted():
                    self._pending.clear()
                case ev.Played() as played:
                    self._observe(played)
        standing = (f"{kind}: {text}" for kind, (text, _) in sorted(self._pending.items()))
        return "; ".join(standing) or None

    def _observe(self, played: ev.Played) -> None:
        turn, pending = played.turn, self._pending
        if stall := self._stalls.add(played, self._notes):
            pending["stall"] = f"Since turn {stall.start}, {DESCRIPTIONS[stall.cause]}.", turn + 1
        if turns := self._stalls.repeating:
            text = f"For {turns} turns the same presses have brought nothing new to the screen."
            pending["repetition"] = text, turn + 1
        if self._notes != self._tracker.texts["notes"]:
            # A change in the notes happens once, so its signal is held for a cool-down.
            for kind, text in self._lapses_in(self._tracker.rewrite(turn, self._notes)):
                pending[kind] = text, turn + self._policy.cooldown_turns
        self._pending = {
            kind: (text, ends)
            for kind, (text, ends) in pending.items()
            if kind in self._policy.signals and turn < ends
        }

    def _lapses_in(self, rewrite: Rewrite) -> Iterator[tuple[SignalKind, str]]:
        for finding in self._revivals.add(rewrite):
            if finding.kind == "resurrected":
                yield "resurrected", finding.text
        if is_collapse(rewrite):
            yield "collapse", f"{shrinkage(rewrite)}, losing {counted(len(rewrite.lost), 'statement')}."
