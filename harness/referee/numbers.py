"""Numbers in a game's memory, such as a score: what to read, and which readings the log lacks."""

from collections.abc import Iterable, Mapping
from typing import Annotated

from msgspec import Meta

from harness.record import events as ev
from harness.record.run import Run
from harness.referee.conditions import Place

# By name, in the file's order. A number that could not be read is left out.
Values = Mapping[str, int]


class NumberPlace(Place, frozen=True, kw_only=True, omit_defaults=True):
    """A number as a file defines it. With `bcd`, each byte holds two decimal digits."""

    name: Annotated[str, Meta(min_length=1, max_length=200)]
    bcd: bool = False

    def value(self, data: bytes) -> int | None:
        stored = super().value(data)
        if stored is None or not self.bcd:
            return stored
        digits = f"{stored:x}"
        return int(digits) if digits.isdecimal() else None


class LoggedNumbers:
    """The latest value of each number in a log. A new reading is an event only where it differs."""

    def __init__(self) -> None:
        self.latest: dict[str, int] = {}
        self._read_to = 0

    def catch_up(self, run: Run) -> None:
        for event, end in run.read(self._read_to):
            self.notice(event)
            self._read_to = end

    def notice(self, event: ev.Event) -> None:
        if isinstance(event, ev.Number):
            self.latest[event.name] = event.value

    def changes(self, values: Values, turn: int) -> list[ev.Number]:
        return [
            ev.Number(turn=turn, name=name, value=value)
            for name, value in values.items()
            if self.latest.get(name) != value
        ]


def last_values(names: Iterable[str], events: Iterable[ev.Event]) -> dict[str, int | None]:
    """None for a number that was never read."""
    latest = {event.name: event.value for event in events if isinstance(event, ev.Number)}
    return {name: latest.get(name) for name in names}
