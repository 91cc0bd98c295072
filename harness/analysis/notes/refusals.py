"""Writes of the notes that the rule refused. They leave no event, so the recorded calls are read again."""

import sys
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from harness.memory.conversation import goes_back
from harness.emulator.interface import BUTTONS
from harness.models.interface import ToolResult
from harness.record.events import Call, Event, Forked
from harness.record.header import Header
from harness.rules import Rule
from harness.tools import Toolbox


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
        self._buttons = BUTTONS[header.rom.console]
        self._rules = (setup.rule for setup in header.setups)
        self._rule = next(self._rules)
        for event in events:
            self.add(event)

    @property
    def known(self) -> bool:
        """An imported run has no rule to read its calls by."""
        return self._rule is not None

    @property
    def own(self) -> list[Refusal]:
        """Without those that a fork inherited."""
        return self.refusals[self._inherited :]

    def count_by(self, turn: int) -> int | None:
        return sum(refusal.turn <= turn for refusal in self.refusals) if self.known else None

    def add(self, event: Event) -> list[Refusal]:
        """Returns the refusals that this event adds."""
        if isinstance(event, Forked):
            self._rule, self._inherited = next(self._rules, self._rule), len(self.refusals)
        if not (self._rule and isinstance(event, Call) and event.role != "sculptor"):
            return []
        answers = self._answers_to_writes(event, self._rule)
        if not any(answer.is_error for answer in answers):
            return []
        # A rule's feedback may say anything, so the cause is found by lifting the bound.
        unbounded = self._answers_to_writes(event, replace(self._rule, max_notes_bytes=sys.maxsize))
        found = [
            Refusal(event.turn, event.at, too_long=not otherwise.is_error, answer=answer.text)
            for answer, otherwise in zip(answers, unbounded, strict=True)
            if answer.is_error
        ]
        self.refusals += found
        return found

    def _answers_to_writes(self, call: Call, rule: Rule) -> list[ToolResult]:
        reply, name = call.reply, rule.tools.notes_name
        if not goes_back(reply):
            return []
        if rule.json_mode and call.role == "player" and not reply.calls:
            results = Toolbox(rule, self._buttons).read_json(reply).results
            return [result for result in results if result.call_id == name]
        writes = tuple(each for each in reply.calls if each.name == name)
        return Toolbox(rule, self._buttons).read_calls(writes).results if writes else []
