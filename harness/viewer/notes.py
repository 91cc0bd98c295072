"""The notes analysis, laid out for the page: places in a text, counted in code points."""

import threading
from itertools import accumulate
from operator import attrgetter
from typing import Any

from harness.analysis.notes.diff import Piece, word_diff
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.tracker import Rewrite
from harness.record.held import Held
from harness.viewer.index import FrozenRun, LogIndex

# The fields of an `Origin` that the page shows.
_blame = attrgetter("turn", "by", "survived", "reworded", "returned", "exact")


class MemoryView:
    """The log is read only as far as the page has asked."""

    def __init__(self, index: LogIndex) -> None:
        self.terms = index.run.header.terms
        self._index, self._length = index, 0
        self._history = NotesHistory((), self.terms)
        self._lock = threading.Lock()

    def after(self, turn: int) -> Held:
        with self._lock:
            for event, end in FrozenRun(self._index).read(self._length):
                if event.turn > turn:
                    break
                self._history.add(event)
                self._length = end
            return self._history.memory.after(turn)

    def marked(self, block: int) -> dict[int, dict[str, Any]]:
        """Each version of the notes in a block."""
        turns = self._index.turns_of(block)
        versions = sorted(set(map(self._index.version_after, turns)) - {0})
        self.after(turns[-1])
        with self._lock:
            return {version: self._marked(self._history.versions[version - 1]) for version in versions}

    def _marked(self, rewrite: Rewrite) -> dict[str, Any]:
        """Its facts with their origins, and what the rewrite took from the version before."""
        news = {stay.fact.says: stay.forerunner for stay in rewrite.added}
        statements, done = [], 0
        for origin in sorted(self._history.origins(rewrite, rewrite.number), key=attrgetter("start")):
            if origin.start < done:  # In `Jack,Yara Ash moth`, two facts share the last word.
                continue
            pieces, done = [Piece(origin.text, origin.says in news)], origin.end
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
