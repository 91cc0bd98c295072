"""A fact is a few words that stand together: a subject and one value, or a phrase."""

from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from harness.analysis.notes.cues import ASIDE, FactRole, denies, label_role, role_of
from harness.analysis.notes.tokens import content_of, words_in
from harness.analysis.notes.words import DEEDS, ROUTINE, fold, meanings_of


@dataclass(eq=False)
class Fact:
    """`text` is as it was written under its `label`, and `says` adds what it needs to be read alone.

    `words` are those that make it this fact, and `around` adds those of its label.
    A pair has a `value` of some `trait`, such as a town. A phrase has neither.
    """

    key: str
    text: str
    says: str
    label: str
    subject: str
    words: frozenset[str]
    around: frozenset[str]
    value: str = ""
    trait: str = ""

    def holds(self, other: "Fact") -> bool:
        """`Ugo owes Ivo` does not hold `Ivo owes Ugo`, nor its denial."""
        if not other.words <= self.around:
            return False
        if self.value or other.value or self.key == other.key:
            return True
        own = (token.word for token in content_of(self.says))
        names = (token.word for token in content_of(other.text) if token.shape == "N")
        return all(name in own for name in names) and self.negative == other.negative

    @cached_property
    def particulars(self) -> frozenset[str]:
        """Its names and numbers. A capital that only begins a sentence makes no name."""
        if self.value:
            return self.words & words_in(self.text)
        return self.words & {
            token.word
            for token in content_of(self.text)
            if token.shape == "9" or (token.start and self.text[token.start].isupper())
        }

    @cached_property
    def negative(self) -> bool:
        return denies(ASIDE.sub("", self.text))

    @cached_property
    def role(self) -> FactRole:
        return role_of(self.text, self.label)

    @cached_property
    def meanings(self) -> frozenset[str]:
        """Its words in a form that outlasts rewording. In "Parcel: delivered" the label is one of them."""
        return meanings_of(self.text if label_role(self.label) or len(self.text) > 24 else self.says)

    @cached_property
    def clues(self) -> frozenset[str]:
        """A fact that replaces it shares one of these."""
        return frozenset([fold(self.subject)]) if self.value else self.around | self.meanings

    @property
    def deeds(self) -> frozenset[str]:
        return self.meanings & DEEDS

    @property
    def topic(self) -> frozenset[str]:
        return self.meanings - DEEDS - ROUTINE

    def share_in(self, meanings: frozenset[str]) -> float:
        own = self.topic or self.meanings
        return len(own & meanings) / max(1, len(own))


class Placed(Struct, frozen=True, gc=False):
    """`page[start:end]` is the fact's own part of the page, and `quote` all that it takes to show it."""

    fact: Fact
    start: int
    end: int
    quote: str

    def moved(self, offset: int) -> "Placed":
        return Placed(self.fact, self.start + offset, self.end + offset, self.quote)
