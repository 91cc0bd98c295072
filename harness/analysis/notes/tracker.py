"""The one tracker: which facts each rewrite brought and took, and what became of those that it took."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from harness.analysis.notes.cues import label_role
from harness.analysis.notes.facts import Fact
from harness.analysis.notes.pages import facts_of
from harness.analysis.notes.tokens import content_of
from harness.games.terms import NO_TERMS, Terms
from harness.record.held import MemoryPart

ALIKE = 0.5
# A word that more facts than this share says little about which is which, and is slow to follow.
_COMMON = 24


@dataclass(eq=False, slots=True)
class Stay:
    """A fact's time in one part of the memory, from rewrite number `began` until number `ended`.

    It may have taken the place of a `forerunner`, and have left an `heir`: a new value, or a new wording.
    """

    fact: Fact
    part: MemoryPart
    began: int
    turn: int
    ended: int | None = None
    forerunner: Fact | None = None
    heir: "Stay | None" = None


@dataclass(slots=True)
class Rewrite:
    """A `removed` fact is also `lost` if it left no heir, and the memory no longer holds it anywhere."""

    number: int
    turn: int
    by: str
    part: MemoryPart
    text: str
    old_text: str
    facts_before: int
    added: list[Stay]
    removed: list[Stay]
    lost: list[Stay]


class Tracker:
    """It keeps only what the memory holds now. `history.py` keeps the past.

    A line of a map goes back and forth between a few wordings, so it pays to `remember` some comparisons.
    """

    def __init__(self, terms: Terms = NO_TERMS, remember: int = 0) -> None:
        self.terms = terms
        self._likeness = lru_cache(remember)(likeness)
        self.texts: dict[MemoryPart, str] = {"notes": "", "handoff": ""}
        self.stays: dict[MemoryPart, dict[str, Stay]] = {"notes": {}, "handoff": {}}
        self._by_word: dict[str, dict[Stay, None]] = defaultdict(dict)
        self._count = 0

    def holder_of(self, fact: Fact) -> Stay | None:
        fewest = min((self._by_word.get(word, ()) for word in fact.words), key=len, default=())
        return next((stay for stay in fewest if stay.fact.holds(fact)), None)

    def rewrite(self, turn: int, text: str, by: str = "player", part: MemoryPart = "notes") -> Rewrite:
        number, stays, facts = self._count, self.stays[part], facts_of(text, self.terms)
        old_text, before = self.texts[part], len(stays)
        self._count, self.texts[part] = number + 1, text
        removed = [stays.pop(key) for key in list(stays) if key not in facts]
        added = [Stay(fact, part, number, turn) for key, fact in facts.items() if key not in stays]
        for stay in added:
            stays[stay.fact.key] = stay
            for word in stay.fact.around:
                self._by_word[word][stay] = None
        for stay in removed:
            stay.ended = number
            for word in stay.fact.around:
                del self._by_word[word][stay]
                if not self._by_word[word]:
                    del self._by_word[word]
        find_heirs(removed, added, self._likeness)
        lost = [stay for stay in removed if not stay.heir and not self.holder_of(stay.fact)]
        return Rewrite(number, turn, by, part, text, old_text, before, added, removed, lost)


def find_heirs(removed: list[Stay], added: list[Stay], likeness: Callable[[Fact, Fact], float]) -> None:
    """Pair old facts with the new ones that replace them: the most alike first, and each at most once."""
    if not removed or not added:
        return
    by_clue = defaultdict(list)
    for at, stay in enumerate(added):
        for clue in stay.fact.clues:
            by_clue[clue].append(at)
    telling = {clue: group for clue, group in by_clue.items() if len(group) <= _COMMON}
    candidates = []
    for place, old in enumerate(removed):
        for at in set().union(*filter(None, map(telling.get, old.fact.clues))):
            if (score := likeness(old.fact, added[at].fact)) >= ALIKE:
                candidates.append((-score, abs(place - at), place, at))
    for _, _, place, at in sorted(candidates):
        if removed[place].heir is None and added[at].forerunner is None:
            removed[place].heir, added[at].forerunner = added[at], removed[place].fact


def likeness(old: Fact, new: Fact) -> float:
    """`Location: the lab` becomes `Location: Route 1`. But Ugo's password does not become Ivo's."""
    if old.value and new.value:
        return float(old.trait == new.trait)
    score = max(overlap(old.words, new.words), overlap(old.meanings, new.meanings))
    if old.label == new.label and label_role(old.label) in ("state", "goal"):
        return max(score, ALIKE)
    if score < ALIKE or (new.role == "goal" and old.role == "fact"):
        return 0.0
    names = {token.word for token in content_of(old.subject) if token.shape == "N"}
    return score if names <= new.around else 0.0


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    is_within = 2 <= shared == min(len(one), len(other))
    return 2 * shared / max(1, len(one) + len(other)) + ALIKE * is_within
