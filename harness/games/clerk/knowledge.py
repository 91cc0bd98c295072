"""What scribe knows, what of it is worth keeping, and which button follows. It knows nothing of tools.

Knowledge is written as lines, and a later line adds to an earlier one about the same subject:

    *Ansa Fern,crab,,37,red,Done     a person: town, pet, job, box, coat and call, with gaps left empty
    Silk @61 air1 sea2               goods: the last customer who told of them, and each carrier's count
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from harness.games.clerk.screen import Visit

TRAITS = ("town", "pet", "job", "box", "coat", "call")

# Roughly how often each is asked for. A regular's facts and coat are asked for four times as often.
_WORTH = {"town": 2, "pet": 2, "job": 2, "box": 2, "coat": 1, "call": 5}
_REGULAR_FACTOR = 4
_GOODS_WORTH = 25
# Goods that are out of the news for so many customers are not asked about again.
_GOODS_LAST = 45

_ASKED_TRAIT = re.compile(rf"\b({'|'.join(TRAITS)})\b")
_PERSON_LINE = re.compile(r"(\*?[A-Z][a-z]{1,3}) ((?:\w*,){0,5}\w+|(?:\w*,){5}To do)")
_GOODS_LINE = re.compile(r"([A-Z][a-z]+) @([0-9]{1,4})((?: [a-z]+[0-9]{1,4})+)")


class Line(NamedTuple):
    """`subject` is the line's first word, and no other line has it."""

    subject: str
    text: str
    worth: int


class _Tally(NamedTuple):
    through: int
    carriers: Counter[str]


class Knowledge:
    """All that follows from some remembered lines, and then from the visits that are still in sight.

    A visit that the lines already cover does no harm. Lines of any other form are passed over.
    """

    def __init__(self, remembered: Iterable[str] = (), seen: Iterable[Visit] = ()) -> None:
        self._people: dict[str, dict[str, str]] = {}
        self._goods: dict[str, _Tally] = {}
        self._now = 0
        for line in remembered:
            self._recall(line.strip())
        for visit in seen:
            self._see(visit)

    def answer(self, visit: Visit) -> str | None:
        if trait := _trait_in(visit):
            return self._people.get(visit.subject, {}).get(trait)
        tally = self._goods.get(visit.subject)
        return tally.carriers.most_common(1)[0][0] if tally else None

    def button(self, visit: Visit) -> str:
        """The answer if it is known. Otherwise "Don't know" where that can be right, or else a guess."""
        answer = self.answer(visit)
        unsure = "up" if _trait_in(visit) in (None, "coat", "call") else "b"
        return next((button for button, words in visit.options.items() if words == answer), unsure)

    def lines(self) -> list[Line]:
        lines = [
            Line(
                goods, " ".join([goods, f"@{through}", *(f"{by}{n}" for by, n in seen.items())]), _GOODS_WORTH
            )
            for goods, (through, seen) in self._goods.items()
            if self._now - through <= _GOODS_LAST
        ]
        for name, known in self._people.items():
            factor = _REGULAR_FACTOR if name.startswith("*") else 1
            worth = sum(_WORTH[trait] * (1 if trait == "call" else factor) for trait in known)
            text = ",".join([known.get(trait, "") for trait in TRAITS]).rstrip(",")
            lines.append(Line(name, f"{name} {text}", worth))
        return lines

    def _recall(self, line: str) -> None:
        if person := _person_in(line):
            self._people.setdefault(person[0], {}).update(person[1])
        elif (goods := _GOODS_LINE.fullmatch(line)) and int(goods[2]) > self._tally(goods[1]).through:
            counts = {by: int(count) for by, count in re.findall("([a-z]+)([0-9]+)", goods[3])}
            self._goods[goods[1]] = _Tally(int(goods[2]), Counter(counts))

    def _see(self, visit: Visit) -> None:
        """A notice is not kept: only sightings are asked about."""
        self._now = visit.number
        for told in visit.told:
            if told.trait in TRAITS:
                self._people.setdefault(told.subject, {})[told.trait] = told.value
            elif not told.hearsay and visit.number > (tally := self._tally(told.subject)).through:
                self._goods[told.subject] = _Tally(visit.number, tally.carriers + Counter([told.value]))

    def _tally(self, goods: str) -> _Tally:
        return self._goods.get(goods) or _Tally(0, Counter())


def _trait_in(visit: Visit) -> str | None:
    return asked[1] if (asked := _ASKED_TRAIT.search(visit.question)) else None


@lru_cache(maxsize=2048)
def _person_in(line: str) -> tuple[str, tuple[tuple[str, str], ...]] | None:
    if not (found := _PERSON_LINE.fullmatch(line)):
        return None
    return found[1], tuple(pair for pair in zip(TRAITS, found[2].split(","), strict=False) if pair[1])


def worth_keeping(lines: Iterable[Line], budget: int) -> list[Line]:
    """Those with the most worth to the byte that fit in `budget` bytes, with line breaks between them."""
    kept = []
    room = budget + 1
    for line in sorted(lines, key=lambda line: -line.worth / (len(line.text) + 1)):
        if len(line.text) < room:
            kept.append(line)
            room -= len(line.text) + 1
    return kept
