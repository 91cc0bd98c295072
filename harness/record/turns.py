"""The log as a researcher thinks of it: one entry for each turn."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from harness.record import events as ev


class Turn(Struct):
    """A played turn, with what followed it: a handoff, the referee's scores, a sculptor's decision.

    `frame` names the screenshot that was shown, and `notes` is the page as it stands after the turn.
    """

    turn: int
    at: float
    frame: str | None
    buttons: tuple[str, ...]
    frames: int
    notes: str
    calls: list[ev.Call]
    lost: list[ev.Lost]
    handoff: str | None = None
    milestones: tuple[ev.Milestone, ...] = ()
    sculpted: ev.Sculpted | None = None
    trial: ev.Trial | None = None

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (call.reply.text for call in self.calls if call.role == "player")))

    @property
    def thinking(self) -> str:
        return "\n".join(filter(None, (call.reply.thinking for call in self.calls if call.role == "player")))

    @property
    def totals(self) -> ev.Totals:
        totals = ev.Totals()
        attempts: list[ev.Event] = [*self.calls, *self.lost]
        for attempt in attempts:
            totals.count(attempt)
        return totals

    @property
    def cost_usd(self) -> float | None:
        """What all of its calls and lost attempts cost, or None if that is unknown."""
        return self.totals.own.cost_usd if self.calls else None


def turns_in(events: Iterable[ev.Event]) -> Iterator[Turn]:
    """A turn is whole once the next has been played, so only one is held at a time."""
    last: Turn | None = None
    notes, calls, lost = "", list[ev.Call](), list[ev.Lost]()
    for event in events:
        played = last if last and last.turn == event.turn else None
        match event:
            case ev.Call():
                (played.calls if played else calls).append(event)
            case ev.Lost():
                (played.lost if played else lost).append(event)
            case ev.Played(turn=turn, at=at):
                if last:
                    yield last
                last = Turn(turn, at, event.frame, event.buttons, event.frames, notes, calls, lost)
                calls, lost = [], []
            case ev.Notes():
                notes = event.text
                if played:
                    played.notes = notes
            case ev.Handoff() if played:
                played.handoff = event.text
            case ev.Milestone() if played and event.number:
                played.milestones += (event,)
            case ev.Trial() if played:
                played.trial = event
            case ev.Sculpted() if played:
                played.sculpted = event
    if last:
        yield last
