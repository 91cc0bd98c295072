"""A player's own earlier words and screenshots, searched in a time that does not grow with the run."""

import re
import textwrap
from bisect import bisect_left
from collections import defaultdict

_HITS = 8
_LINE_CHARS = 300
_QUERY_WORDS = 12
# Of a common word only the latest uses are tried. A rare one, which matters more, is followed to its first.
_USES_TRIED = 100
# In scripts without spaces, each character is a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")


class Past:
    """It only grows. `reach` says which of its turns the player has had, since a rollback undoes some."""

    def __init__(self) -> None:
        self.reach: tuple[range, ...] = ()
        self.frames: list[str] = []
        self.word_bytes = 0
        self._lines: list[tuple[int, str]] = []
        self._uses: defaultdict[str, list[int]] = defaultdict(list)

    def add_turn(self, frame: str, said: list[str]) -> None:
        index = len(self.frames)
        self.frames.append(frame)
        if self.reach and self.reach[-1].stop == index:
            self.reach = (*self.reach[:-1], range(self.reach[-1].start, index + 1))
        else:
            self.reach += (range(index, index + 1),)
        self.add_words(said)

    def add_words(self, said: list[str]) -> None:
        """To the latest turn."""
        if not self.reach:
            return
        for line in (line.strip() for text in said for line in text.split("\n")):
            for piece in [line] if len(line) <= _LINE_CHARS else textwrap.wrap(line, _LINE_CHARS):
                for word in _words(piece):
                    self._uses[word].append(len(self._lines))
                self.word_bytes += len(piece.encode())
                self._lines.append((self.reach[-1][-1], piece))

    def frame(self, turns_ago: int) -> str | None:
        for turns in reversed(self.reach):
            if 1 <= turns_ago <= len(turns):
                return self.frames[turns[-turns_ago]]
            turns_ago -= len(turns)
        return None

    def search(self, query: str) -> list[tuple[int, str]]:
        """The best lines, each with how many turns ago it was last written. Rare words count for more."""
        uses = [self._uses[word] for word in _words(query)[:_QUERY_WORDS] if word in self._uses]
        scores = dict.fromkeys((line for some in uses for line in some[-_USES_TRIED:]), 0)
        for some in uses:
            weight = (len(self._lines) // len(some)).bit_length()
            for line in scores:
                at = bisect_left(some, line)
                scores[line] += weight * (at < len(some) and some[at] == line)
        found: dict[str, int] = {}
        for line in sorted(scores, key=lambda line: (-scores[line], -line)):
            index, text = self._lines[line]
            if text not in found and (turns_ago := self._turns_ago(index)):
                found[text] = turns_ago
            if len(found) == _HITS:
                break
        return [(turns_ago, text) for text, turns_ago in found.items()]

    def _turns_ago(self, index: int) -> int | None:
        later = 0
        for turns in reversed(self.reach):
            if index in turns:
                return later + turns.stop - index
            later += len(turns)
        return None


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(text.casefold())))
