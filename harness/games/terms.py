"""The words of a game's own news, from its `terms.toml`. They let a packed page be read without guessing."""

from collections import Counter
from functools import cache
from pathlib import Path

from harness.common.toml import read_toml

_SHORTEST_FORM = 3


class Terms:
    """`traits` says of each value what it is a value of, such as a town. All are in lower case."""

    def __init__(self, file: Path | None = None) -> None:
        table = read_toml(file) if file else {}
        values = table.get("values", {})
        self.subjects = set(table.get("subjects", "").lower().split())
        self.traits: dict[str, str] = {
            word: trait for trait in values for word in values[trait].lower().split()
        }
        self.implied: dict[str, str] = table.get("implied", {})
        self.words = {*self.subjects, *self.traits, *values}
        # `yel` is yellow, unless another term begins so too.
        starts = [(word[:length], word) for word in self.words for length in range(_SHORTEST_FORM, len(word))]
        counts = Counter(start for start, _ in starts)
        self._whole = {start: word for start, word in starts if counts[start] == 1 and word in self.traits}
        self._whole |= {f"{trait}s": trait for trait in values} | {word: word for word in self.words}

    def spelled_in(self, word: str) -> list[str]:
        """The term that a word stands for, or the two that it runs together, as `bluecoat` does."""
        if word in self._whole:
            return [self._whole[word]]
        halves = ([word[:at], word[at:]] for at in range(_SHORTEST_FORM, min(len(word), 10)) if self.words)
        return next(filter(self.words.issuperset, halves), [])


NO_TERMS = Terms()


@cache
def terms_of_game(folder: str) -> Terms:
    files = {path.parent.name: path for path in Path(__file__).parent.glob("*/terms.toml")}
    return Terms(files[folder]) if folder in files else NO_TERMS
