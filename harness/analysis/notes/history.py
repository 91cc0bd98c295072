"""Every version of a run's notes, and the origin of each statement in them."""

from collections.abc import Iterable

from msgspec import Struct

from harness.analysis.notes.beliefs import BeliefTracker, Rewrite
from harness.analysis.notes.cues import Role
from harness.record.events import Event, Notes, Played


class Origin(Struct, frozen=True, kw_only=True):
    """`text` is `page[start:end]`, in code points. `belief` is the same number in every version.

    It first appeared at `turn`, whose screenshot is `frame`, and has `survived` so many rewrites. It was
    last `reworded`, and last `returned` after an absence, at those turns.
    """

    belief: int
    start: int
    end: int
    text: str
    section: str
    role: Role
    turn: int
    by: str
    survived: int
    reworded: int | None
    returned: int | None
    frame: str | None


class NotesHistory:
    """`add` takes one event at a time, so that a run in progress can be followed."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.rewrites: list[Rewrite] = []
        self.frames: dict[int, str | None] = {}
        self.tracker = BeliefTracker()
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
        rewrite = self.rewrites[version - 1]
        return [
            Origin(
                belief=belief.id,
                start=start + statement.lead,
                end=start + statement.lead + len(statement.text),
                text=statement.text,
                section=statement.section,
                role=statement.role,
                turn=belief.turn,
                by=belief.by,
                survived=version - belief.base,
                reworded=belief.reworded,
                returned=belief.returned,
                frame=self.frames.get(belief.turn),
            )
            for belief, start in zip(rewrite.beliefs, rewrite.page.starts, strict=True)
            if (statement := belief.statement).role != "heading" and statement.text
        ]
