"""Every version of a run's notes, and the origin of each statement in them."""

from collections.abc import Iterable

from msgspec import Struct

from harness.analysis.notes.beliefs import BeliefTracker, Rewrite
from harness.analysis.notes.blame import Sources
from harness.analysis.notes.cues import StatementRole
from harness.record.events import Event, Notes, Played


class Origin(Struct, frozen=True, kw_only=True):
    """`text` is `page[start:end]`, in code points. `belief` is the same number in every version.

    It first appeared at `turn`, whose screenshot is `frame`, and has `survived` so many rewrites. It was
    last `reworded`, and last `returned` after an absence, at those turns. Unless it is `exact`, the page at
    `turn` had it in other words, with the same names and numbers.
    """

    belief: int
    start: int
    end: int
    text: str
    section: str
    role: StatementRole
    turn: int
    by: str
    survived: int
    reworded: int | None
    returned: int | None
    exact: bool
    frame: str | None


class NotesHistory:
    """`add` takes one event at a time, so that a run in progress can be followed."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.rewrites: list[Rewrite] = []
        self.frames: dict[int, str | None] = {}
        self.tracker = BeliefTracker()
        self._sources = Sources()
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        if isinstance(event, Notes):
            self.rewrites.append(self.tracker.rewrite(event.turn, event.text, event.by))
        elif isinstance(event, Played):
            self.frames[event.turn] = event.frame

    def blame(self, version: int) -> list[Origin]:
        """The statements of a version, in page order. Versions count from 1, and 0 is the blank page."""
        if not version:
            return []
        for unread in self.rewrites[len(self._sources.by_version) - 1 : version]:
            self._sources.add(unread.turn, unread.text, unread.by)
        page, sources = self.rewrites[version - 1].page, self._sources.by_version[version]
        return [
            Origin(
                belief=source.id,
                start=start + statement.lead,
                end=start + statement.lead + len(statement.text),
                text=statement.text,
                section=statement.section,
                role=statement.role,
                turn=source.turn,
                by=source.by,
                survived=version - source.base,
                reworded=source.reworded,
                returned=source.returned,
                exact=source.reworded is None,
                frame=self.frames.get(source.turn),
            )
            for statement, start, source in zip(page.statements, page.starts, sources, strict=True)
            if statement.role != "heading" and statement.text
        ]
