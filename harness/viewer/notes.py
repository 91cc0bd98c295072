"""The notes analysis, laid out for the page: places in a text, counted in code points."""

from itertools import accumulate
from operator import attrgetter
from typing import Any

from msgspec import Struct

from harness.analysis.notes.diff import Side, diff_notes
from harness.analysis.notes.history import NotesHistory
from harness.viewer.index import LogIndex

# Where a statement starts, then where each of its pieces ends. Every second piece is a changed one.
Cuts = list[int]

# The fields of an `Origin` that the page shows.
_blame = attrgetter("turn", "by", "survived", "reworded", "returned", "exact")


class DiffRow(Struct, array_like=True):
    change: str
    old: Cuts | None
    new: Cuts | None


def diff_rows(old: str, new: str) -> list[DiffRow]:
    return [DiffRow(row.change, _cuts(row.old), _cuts(row.new)) for row in diff_notes(old, new)]


def _cuts(side: Side | None, start: int | None = None) -> Cuts | None:
    if side is None:
        return None
    lengths = [len(piece.text) for piece in side.pieces]
    if side.pieces[0].changed:
        lengths.insert(0, 0)
    return list(accumulate(lengths, initial=side.start if start is None else start))


def marked_notes(index: LogIndex, history: NotesHistory, block: int) -> dict[int, dict[str, Any]]:
    """Each version in a block. The `history` is taken only as far as the last of them."""
    versions = sorted(set(map(index.version_after, index.turns_of(block))) - {0})
    for unread in range(len(history.rewrites), max(versions, default=0)):
        history.add(index.notes(unread + 1))
    return {version: _marked(history, version) for version in versions}


def _marked(history: NotesHistory, version: int) -> dict[str, Any]:
    """Its statements with their origins, and what the rewrite took from the version before."""
    rewrite = history.rewrites[version - 1]
    origins = history.blame(version)[::-1]
    statements, removed = [], []
    for row in diff_notes(rewrite.old_text, rewrite.text):
        if row.new:
            has_origin = origins and origins[-1].start < row.new.end
            statements.append((_cuts(row.new), _blame(origins.pop()) if has_origin else None))
        if row.old and any(piece.changed for piece in row.old.pieces):
            removed.append((rewrite.old_text[row.old.start : row.old.end], _cuts(row.old, 0)))
    return {"statements": statements, "removed": removed}
