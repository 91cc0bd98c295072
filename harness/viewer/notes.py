"""The notes analysis, laid out for the page: places in a text, counted in code points."""

from itertools import accumulate
from operator import attrgetter
from typing import Any

from harness.analysis.notes.diff import Piece, word_diff
from harness.analysis.notes.history import NotesHistory

# The fields of an `Origin` that the page shows.
_blame = attrgetter("turn", "by", "survived", "reworded", "returned", "exact")


def marked(history: NotesHistory, version: int) -> dict[str, Any]:
    """A version's facts with their origins, and what its rewrite took from the version before."""
    rewrite = history.versions[version - 1]
    news = {stay.fact.says: stay.forerunner for stay in rewrite.added}
    statements = []
    done = 0
    for origin in sorted(history.origins(rewrite, rewrite.number), key=attrgetter("start")):
        if origin.start < done:  # In `Jack,Yara Ash moth`, two facts share the last word.
            continue
        pieces = [Piece(origin.text, origin.says in news)]
        done = origin.end
        if (before := news.get(origin.says)) and not before.value:
            pieces = word_diff(before.text, origin.text)[1]
        statements.append((_cuts(pieces, origin.start), _blame(origin)))
    changed = (word_diff(stay.fact.says, stay.heir.fact.says)[0] for stay in rewrite.removed if stay.heir)
    removed = [[Piece(stay.fact.says, True)] for stay in rewrite.lost]
    removed += (pieces for pieces in changed if any(piece.changed for piece in pieces))
    return {"statements": statements, "removed": removed}


def _cuts(pieces: list[Piece], start: int) -> list[int]:
    """Where a fact starts, then where each of its pieces ends. Every second piece is a changed one."""
    lengths = [0] * pieces[0].changed + [len(piece.text) for piece in pieces]
    return list(accumulate(lengths, initial=start))
