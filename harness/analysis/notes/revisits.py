"""A player who keeps entering places that its notes mark as checked.

No screenshot says which room a line of the notes means, so this rests on the player's own admissions.
"""

from collections.abc import Iterator

from msgspec import Struct

from harness.analysis.notes.cues import CHECKED, CHECKED_BEFORE, HERE, NEGATIVE
from harness.analysis.notes.findings import Evidence, Finding, quoted
from harness.analysis.notes.statements import read_page
from harness.analysis.notes.words import fold, sentences_of, words_of
from harness.record.events import Call

_ONE_VISIT_TURNS = 5
_ONE_SEARCH_TURNS = 100
_MARKS = words_of("checked visited searched explored")


class Admission(Struct, frozen=True):
    """`entry` is the statement of the notes that marked the place, if one did."""

    turn: int
    sentence: str
    entry: str | None


class Revisits:
    def __init__(self) -> None:
        self._searches: list[list[Admission]] = []

    def add(self, call: Call, notes: str) -> None:
        said = f"{call.reply.thinking}\n{call.reply.text}"
        if "already" not in said.lower() or not (sentence := next(filter(_admits, sentences_of(said)), None)):
            return
        if not self._searches or call.turn - self._searches[-1][-1].turn > _ONE_SEARCH_TURNS:
            self._searches.append([])
        self._searches[-1].append(Admission(call.turn, sentence.strip(), _entry(sentence, notes)))

    def findings(self) -> Iterator[Finding]:
        for search in self._searches:
            first, last = search[0].turn, search[-1].turn
            entry = next((each.entry for each in search if each.entry), None)
            if entry and last - first > _ONE_VISIT_TURNS:
                yield Finding(
                    kind="revisited",
                    turn=first,
                    until=last,
                    text=f"Between turns {first} and {last} the player says more than once that it is back "
                    f"in a place that it had checked. Its notes said {quoted(entry)}.",
                    weight=5,
                    evidence=tuple(Evidence(each.turn, "said", each.sentence) for each in search),
                    consequence="repeated_work",
                )


def _admits(sentence: str) -> bool:
    folded = fold(sentence)
    return CHECKED_BEFORE.search(folded) and HERE.search(folded) and not NEGATIVE.search(folded)


def _entry(sentence: str, notes: str) -> str | None:
    words = words_of(sentence) - _MARKS
    marked = [each for each in read_page(notes).statements if CHECKED.search(fold(each.quote))]
    named = [each for each in marked if each.subject & words]
    return max(named, key=lambda each: len(each.subject & words)).quote if named else None
