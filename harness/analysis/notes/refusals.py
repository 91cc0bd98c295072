"""Writes of the notes that the rule refused. They leave no event, so the recorded calls are read again."""

from collections.abc import Iterable

from msgspec import Struct

from harness.memory.conversation import Preamble, goes_back
from harness.record.events import Call, Event, Forked
from harness.record.header import Header
from harness.tools import TooLong


class Refusal(Struct, frozen=True):
    """`answer` is what the player was told. A write that was not `too_long` was malformed."""

    turn: int
    at: float
    too_long: bool
    answer: str


class RefusalLog:
    """`add` takes each event of a log from its start, since a fork may change the rule."""

    def __init__(self, header: Header, events: Iterable[Event] = ()) -> None:
        self.refusals: list[Refusal] = []
        self._inherited = 0
        rules = (setup.rule for setup in header.setups)
        self._toolboxes = (Preamble(rule, header.rom.console).toolbox if rule else None for rule in rules)
        self._toolbox = next(self._toolboxes)
        for event in events:
            self.add(event)

    @property
    def known(self) -> bool:
        """An imported run has no rule to read its calls by."""
        return self._toolbox is not None

    @property
    def own(self) -> list[Refusal]:
        """Without those that a fork inherited."""
        return self.refusals[self._inherited :]

    def count_by(self, turn: int) -> int | None:
        return sum(refusal.turn <= turn for refusal in self.refusals) if self.known else None

    def add(self, event: Event) -> list[Refusal]:
        """Returns the refusals that this event adds."""
        if isinstance(event, Forked):
            self._toolbox, self._inherited = next(self._toolboxes, self._toolbox), len(self.refusals)
        if not (self._toolbox and isinstance(event, Call) and event.role != "sculptor"):
            return []
        decision = self._toolbox.read(event.reply, "", may_press=event.role == "player")
        refused = decision.refused_writes if goes_back(event.reply) else []
        found = [Refusal(event.turn, event.at, isinstance(each, TooLong), str(each)) for each in refused]
        self.refusals += found
        return found
