"""Which model a host says has answered. It can change under one name, within a run or between runs."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from harness.common.paths import without_folders
from harness.record.events import Call, Event, Forked

ServedRole = Literal["player", "sculptor"]


class Serving(Struct, frozen=True):
    """From `turn` of the log on, `name` answered for `part`. `before` is the name that it took over from."""

    turn: int
    part: ServedRole
    name: str
    before: str | None


class ServingLog:
    """A reply that names no model changes nothing."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.servings: list[Serving] = []
        self._current: dict[ServedRole, str] = {}
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        if isinstance(event, Forked):  # A fork may ask for another model.
            self._current.clear()
        elif isinstance(event, Call) and event.role != "side" and (name := event.reply.served_by):
            part: ServedRole = "sculptor" if event.role == "sculptor" else "player"
            if name != (before := self._current.get(part)):
                self._current[part] = name
                # Runs of format 1 may name a model by its path.
                shown_before = before and without_folders(before)
                self.servings.append(Serving(event.turn, part, without_folders(name), shown_before))
