"""The sculptor's gate: the audit's own detectors, run on a game in progress. It never sees the referee."""

from collections import deque
from collections.abc import Callable

from harness.analysis.signals import Signal, Signals
from harness.record import events as ev
from harness.sculptor.policy import Policy

_ABOUT_NOTES = ("collapse", "resurrected")


class Gate:
    def __init__(self, read_png: Callable[[str], bytes], policy: Policy) -> None:
        self._detectors = Signals(read_png, policy.gate_version)
        self._policy = policy
        # Turns are looked at only when the gate is asked, so a resumed run's first request need not wait.
        self._unseen: deque[ev.Played | ev.Notes | ev.Consulted] = deque()
        self._pending: dict[str, Signal] = {}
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
                    if by != "player":
                        self._detectors.overwritten(turn, text, by)
                case ev.Consulted():
                    self._pending.clear()
                case ev.Played() as played:
                    self._observe(played)
        return "; ".join(f"{kind}: {signal.text}" for kind, signal in sorted(self._pending.items())) or None

    def _observe(self, played: ev.Played) -> None:
        # A change in the notes happens once, so it is held for a cool-down. A stall repeats while it lasts.
        self._pending = {
            kind: signal
            for kind, signal in self._pending.items()
            if kind in _ABOUT_NOTES and played.turn - signal.turn < self._policy.cooldown_turns
        }
        for signal in self._detectors.observe(played.turn, played.frame, played.buttons, self._notes):
            if signal.kind in self._policy.signals:
                self._pending[signal.kind] = signal
