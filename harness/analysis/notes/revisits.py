"""A player who keeps entering places that its notes mark as checked.

No screenshot says which room a line of the notes means, so this rests on the player's own admissions.
"""

import re
from collections.abc import Iterator

from harness.analysis.notes.cues import Cue, denies
from harness.analysis.notes.findings import Evidence, Finding, quoted
from harness.analysis.notes.pages import facts_of
from harness.analysis.notes.words import meanings_of
from harness.record.events import Call

_ONE_VISIT_TURNS = 5
_ONE_SEARCH_TURNS = 100
_MARKS = "checked visited searched explored"
_CHECKED = Cue(_MARKS)
_CHECKED_BEFORE = Cue("already.(?:checked|visited|searched|explored|been)")
_HERE = Cue(r"this_(?:\w+_){0,2}(?:is|was|be|looks) (?:i'm|i_am)_(?:back_)?in(?:side)? entered been_here")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!Mt\.)(?<!Mr\.)(?<!Prof\.)\s+|\n")


class Revisits:
    def __init__(self) -> None:
        # Each admission, with the fact of the notes that marked the place, if one did.
        self._searches: list[dict[Evidence, str | None]] = []
        self._latest = -_ONE_SEARCH_TURNS - 1

    def add(self, call: Call, notes: str) -> None:
        said = f"{call.reply.thinking}\n{call.reply.text}"
        if "already" in said.lower() and (sentence := next(filter(_admits, _SENTENCE_END.split(said)), None)):
            if call.turn - self._latest > _ONE_SEARCH_TURNS:
                self._searches.append({})
            self._latest = call.turn
            self._searches[-1][Evidence(call.turn, "said", sentence.strip())] = _mark(sentence, notes)

    def findings(self) -> Iterator[Finding]:
        for search in self._searches:
            first, last = min(each.turn for each in search), max(each.turn for each in search)
            if last - first > _ONE_VISIT_TURNS and (mark := next(filter(None, search.values()), None)):
                yield Finding(
                    kind="revisited",
                    turn=first,
                    until=last,
                    text=f"Between turns {first} and {last} the player says more than once that it is back "
                    f"in a place that it had checked. Its notes said {quoted(mark)}.",
                    weight=5,
                    evidence=tuple(search),
                    consequence="repeated_work",
                )


def _admits(sentence: str) -> bool:
    return _CHECKED_BEFORE(sentence) and _HERE(sentence) and not denies(sentence)


def _mark(sentence: str, notes: str) -> str | None:
    words = meanings_of(sentence) - meanings_of(_MARKS)
    marked = [each for each in facts_of(notes).values() if each.topic & words and _CHECKED(each.says)]
    return max(marked, key=lambda each: len(each.topic & words)).says if marked else None
