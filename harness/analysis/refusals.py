"""Notes and handoffs that the rule refused. They leave no event, so the recorded calls are read again."""

from collections.abc import Iterable

from msgspec import Struct

from harness.memory.context import goes_back
from harness.memory.notebooks.custom import Custom
from harness.memory.preamble import Preamble
from harness.record.events import Call, Effects, Event, Forked, Hooked, Notes
from harness.record.header import Header
from harness.rules import Rule
from harness.tools import Mistake, TooLong, handoff_in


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
        self._players = ((rule, Preamble(rule, header.rom.console)) if rule else None for rule in rules)
        self._player = next(self._players)
        self._call: Call | None = None
        self._notes = ""
        self._saved = 0
        for event in events:
            self.add(event)

    @property
    def known(self) -> bool:
        """An imported run has no rule to read its calls by."""
        return self._player is not None

    @property
    def own(self) -> list[Refusal]:
        """Without those that a fork inherited."""
        return self.refusals[self._inherited :]

    def add(self, event: Event) -> list[Refusal]:
        """Returns the refusals that this event adds."""
        if isinstance(event, Forked):
            self._player, self._inherited = next(self._players, self._player), len(self.refusals)
            self._saved = 0
        elif isinstance(event, Hooked):
            self._saved = event.size if event.hook == "save" else self._saved
        elif isinstance(event, Notes):
            self._notes = event.text
        elif isinstance(event, Call) and event.role in ("sculptor", "side"):
            return []
        elif self._player and isinstance(event, Call | Effects):
            found = [
                Refusal(event.turn, event.at, isinstance(each, TooLong), str(each))
                for each in self._refused(event, *self._player)
            ]
            self.refusals += found
            return found
        return []

    def _refused(self, event: Call | Effects, rule: Rule, preamble: Preamble) -> list[Mistake]:
        """A custom notebook's calls are read once their effects have come."""
        notebook = preamble.notebook
        call = self._call = event if isinstance(event, Call) else self._call
        if isinstance(notebook, Custom):
            if isinstance(event, Call):
                return []
            notebook.expect(event.effects)
        if not call or not goes_back(call.reply):
            return []
        if call.role == "handoff" and rule.mechanics.lenient_handoff:
            return []
        refused = preamble.toolbox.read(
            call.reply, self._notes, may_press=call.role == "player"
        ).refused_writes
        try:
            if call.role == "handoff":
                notebook.beside(handoff_in(call.reply, rule) or "", self._notes, self._saved)
        except TooLong as too_long:
            refused.append(too_long)
        return refused
