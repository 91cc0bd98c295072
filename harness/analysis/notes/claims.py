"""Telling whether two statements say the same thing. It is strict: when in doubt, they are two."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from functools import lru_cache

from msgspec import Struct

from harness.analysis.notes.cues import label_role
from harness.analysis.notes.matching import pair
from harness.analysis.notes.statements import Statement, read_page
from harness.analysis.notes.words import fold

_REWORDED = 0.75
_NUMBER_OR_WORD = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,/:]-?\d+)*|[^\W\d_]+")
_NUMBER_WORD = re.compile("one|two|three|four|five|six|seven|eight|nine|ten|first|second|third")


class Claim(Struct, frozen=True, gc=False):
    """`text` is the statement, after its label if that says what it is about, as in `Ugo: RED FOX`.

    `opening` is the first claim of its line, which tells one room's `Exits: north` from another's.
    """

    statement: Statement
    text: str
    opening: str


@lru_cache(maxsize=2)
def read_claims(text: str) -> list[Claim]:
    """One for each statement of the page."""
    page = read_page(text)
    claims, heading, opening, line_end = [], "", "", -1
    for statement, start in zip(page.statements, page.starts, strict=True):
        if statement.role == "heading":
            heading = statement.label
        said = statement.text if statement.label == heading else _subject(statement.section) + statement.text
        if start > line_end:
            opening, line_end = said, text.find("\n", start) % (len(text) + 1)
        claims.append(Claim(statement, said, opening))
    return claims


@lru_cache(maxsize=1024)
def _subject(label: str) -> str:
    files_it = label_role(fold(label)) and not re.search(r"\d", label)
    return "" if files_it or not label else f"{label}: "


@lru_cache(maxsize=4096)
def particulars(text: str) -> tuple[str, ...]:
    """The numbers and names, folded and in order. In a script without capitals, any word may be a name."""
    tokens = _NUMBER_OR_WORD.findall(text)
    return tuple(fold(token) for token in tokens if not token.islower() or _NUMBER_WORD.fullmatch(token))


def carried_over(old: list[Claim], new: list[Claim]) -> list[int | None]:
    """For each of `new`, its place in `old` if it was said there: in the same words, or else reworded."""
    sources: list[int | None] = [None] * len(new)
    _pair_equal(old, new, sources, lambda claim: (claim.opening, claim.text))
    _pair_equal(old, new, sources, lambda claim: claim.text)
    for source, target in pair_rest(old, new, sources, _nearness):
        if holds_particulars(old[source].text, new[target].text):
            sources[target] = source
    return sources


def pair_rest(
    old: list[Claim],
    new: list[Claim],
    sources: list[int | None],
    score: Callable[[Statement, Statement], float],
) -> list[tuple[int, int]]:
    """Places in `old` and `new` of the most alike, among those that `sources` leaves unpaired."""
    free = sorted(set(range(len(old))).difference(sources))
    wanting = [target for target, source in enumerate(sources) if source is None]
    found = pair([old[index].statement for index in free], [new[index].statement for index in wanting], score)
    return [(free[index], target) for target, index in zip(wanting, found, strict=True) if index is not None]


def _pair_equal(
    old: list[Claim], new: list[Claim], sources: list[int | None], key: Callable[[Claim], Hashable]
) -> None:
    places: dict[Hashable, deque[int]] = defaultdict(deque)
    for index in sorted(set(range(len(old))).difference(sources)):
        places[key(old[index])].append(index)
    for target, claim in enumerate(new if places else ()):
        if sources[target] is None and (equal := places.get(key(claim))):
            sources[target] = equal.popleft()


def _nearness(old: Statement, new: Statement) -> float:
    """A rewording may add a word or omit one. A word swapped for another makes a new claim."""
    fewer, more = sorted((old.words, new.words), key=len)
    if old.negative != new.negative or not fewer or not fewer <= more:
        return 0.0
    score = 2 * len(fewer) / (len(fewer) + len(more))
    return score if score >= _REWORDED else 0.0


def holds_particulars(old: str, new: str) -> bool:
    """Whether `old` has the names and numbers of `new`, in order: `Ugo owes Ivo` is not `Ivo owes Ugo`."""
    held = map(fold, _NUMBER_OR_WORD.findall(old))
    return all(particular in held for particular in particulars(new))
