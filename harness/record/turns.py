"""The log as a researcher thinks of it: one entry for each turn."""

from msgspec import Struct

from harness.record.events import (
    Call,
    Event,
    Handoff,
    Lost,
    Milestone,
    Notes,
    Played,
    Sculpted,
    Totals,
    Trial,
)


class Turn(Struct, kw_only=True):
    """A played turn, with what followed it: a handoff, the referee's scores, a sculptor's decision.

    `frame` names the screenshot that was shown, and `notes` is the page as it stands after the turn.
    """

    turn: int
    at: float
    frame: str | None
    buttons: tuple[str, ...]
    frames: int
    notes: str
    calls: list[Call]
    lost: list[Lost] = []
    handoff: str | None = None
    milestones: tuple[Milestone, ...] = ()
    sculpted: Sculpted | None = None
    trial: Trial | None = None

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (call.reply.text for call in self.calls if call.role == "player")))

    @property
    def thinking(self) -> str:
        return "\n".join(filter(None, (call.reply.thinking for call in self.calls if call.role == "player")))

    @property
    def totals(self) -> Totals:
        totals = Totals()
        attempts: list[Event] = [*self.calls, *self.lost]
        for attempt in attempts:
            totals.count(attempt)
        return totals

    @property
    def cost_usd(self) -> float | None:
        """What all of its calls and lost attempts cost, or None if that is unknown."""
        return self.totals.own.cost_usd if self.calls else None


class TurnGrouper:
    """Builds `turns` one event at a time, so that a run in progress can be followed."""

    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self._notes = ""
        self._calls: list[Call] = []
        self._lost: list[Lost] = []

    def add(self, event: Event) -> None:
        last = self.turns[-1] if self.turns and self.turns[-1].turn == event.turn else None
        if isinstance(event, Call):
            (last.calls if last else self._calls).append(event)
        elif isinstance(event, Lost):
            (last.lost if last else self._lost).append(event)
        elif isinstance(event, Played):
            self.turns.append(
                Turn(
                    turn=event.turn,
                    at=event.at,
                    frame=event.frame,
                    buttons=event.buttons,
                    frames=event.frames,
                    notes=self._notes,
                    calls=self._calls,
                    lost=self._lost,
                )
            )
            self._calls, self._lost = [], []
        elif isinstance(event, Notes):
            self._notes = event.text
            if last:
                last.notes = event.text
        elif last and isinstance(event, Handoff):
            last.handoff = event.text
        elif last and isinstance(event, Milestone) and event.number:
            last.milestones += (event,)
        elif last and isinstance(event, Trial):
            last.trial = event
        elif last and isinstance(event, Sculpted):
            last.sculpted = event
