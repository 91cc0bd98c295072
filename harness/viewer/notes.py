"""The notes analysis, laid out for the page: places in a text, counted in code points."""

from itertools import accumulate
from operator import attrgetter

from msgspec import Struct

from harness.analysis.notes.diff import Side, diff_notes
from harness.analysis.notes.history import NotesHistory
from harness.viewer.index import LogIndex

# Where a statement starts, then where each of its pieces ends. Every second piece is a changed one.
Cuts = list[int]


class DiffRow(Struct, array_like=True):
    change: str
    old: Cuts | None
    new: Cuts | None


class Blame(Struct, array_like=True):
    """The fields of an `Origin` that the page shows."""

    turn: int
    by: str
    survived: int
    reworded: int | None
    returned: int | None
    exact: bool


class MarkedNotes(Struct):
    """A version's statements with their origins, and what the rewrite took from the version before."""

    statements: list[tuple[Cuts, Blame | None]]
    removed: list[tuple[str, Cuts]]


def diff_rows(old: str, new: str) -> list[DiffRow]:
    return [
        DiffRow(row.change, _cuts(row.old) if row.old else None, _cuts(row.new) if row.new else None)
        for row in diff_notes(old, new)
    ]


def _cuts(side: Side, start: int | None = None) -> Cuts:
    lengths = [0] * side.pieces[0].changed + [len(piece.text) for piece in side.pieces]
    return list(accumulate(lengths, initial=side.start if start is None else start))


class NotesMarker:
    """It follows the notes only as far as the latest version that was asked for."""

    def __init__(self, index: LogIndex) -> None:
        self._index = index
        self._history = NotesHistory()

    def block(self, block: int) -> dict[int, MarkedNotes]:
        versions = sorted(set(map(self._index.version_after, self._index.turns_of(block))) - {0})
        return {version: self._marked(version) for version in versions}

    def _marked(self, version: int) -> MarkedNotes:
        history = self._history
        while len(history.rewrites) < version:
            history.add(self._index.notes(len(history.rewrites) + 1))
        rewrite, origins = history.rewrites[version - 1], history.blame(version)[::-1]
        marked = MarkedNotes([], [])
        for row in diff_notes(rewrite.old_text, rewrite.text):
            if row.new:
                origin = origins.pop() if origins and origins[-1].start < row.new.end else None
                blame = Blame(*attrgetter(*Blame.__struct_fields__)(origin)) if origin else None
                marked.statements.append((_cuts(row.new), blame))
            if row.old and any(piece.changed for piece in row.old.pieces):
                marked.removed.append((rewrite.old_text[row.old.start : row.old.end], _cuts(row.old, 0)))
        return marked
