"""One belief's life across a run's notes, handoffs and thoughts."""

import math
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.notes.cues import is_unsure
from harness.analysis.notes.facts import Fact
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.pages import facts_of
from harness.analysis.notes.tracker import Rewrite
from harness.analysis.notes.words import fold, spellings
from harness.errors import InputError
from harness.games.terms import NO_TERMS, Terms
from harness.record.events import Call, Event

MentionSource = Literal["notes", "handoff", "thought", "sculptor"]
Stage = Literal["born", "written", "repeated", "reworded", "doubted", "dropped", "returned"]

_SHARED_WORDS = 0.65


class Mention(Struct, frozen=True):
    """`born` is the first mention anywhere, and `written` the first in the notes."""

    turn: int
    source: MentionSource
    stage: Stage
    by: str
    text: str


class Query:
    """A fact matches if it has all the words. For a phrase, its names, numbers and most others do."""

    def __init__(self, sought: Fact) -> None:
        self.sought = sought
        self._literal = None if sought.text.isascii() else fold(sought.text)
        words = () if sought.value else sought.meanings
        self._spellings = [spellings(word) for word in words] or [[word[:3] for word in sought.words]]
        count = len(self._spellings)
        # Two words of "Weir Hall shut" are also those of "Weir Hall open".
        self._needed = math.ceil(_SHARED_WORDS * count) if count > 3 else count

    def may_match(self, text: str) -> bool:
        """A quick test, which spares most thoughts from being read."""
        folded = fold(text)
        return sum(any(map(folded.__contains__, word)) for word in self._spellings) >= self._needed

    def matches(self, fact: Fact) -> bool:
        own = self.sought
        if own.words <= fact.around or (self._literal and self._literal in fold(fact.says)):
            return True
        is_near = not own.value and own.particulars <= fact.around and self.may_match(fact.says)
        return is_near and len(own.meanings & fact.meanings) >= self._needed

    def is_doubted_in(self, fact: Fact) -> bool:
        """It is hedged, or is short and says the opposite."""
        own = self.sought
        is_short = len(own.words) >= 2 and len(fact.meanings - own.meanings) <= 2
        is_hedged = is_unsure(fact.text) and not is_unsure(own.text)
        return is_hedged or (is_short and fact.negative != own.negative)


def is_held(line: str, pages: Iterable[str], terms: Terms) -> bool:
    """Whether the pages still have each fact of a planted or struck line, and do not doubt it."""
    facts = [fact for page in pages for fact in facts_of(page, terms).values()]

    def has(query: Query) -> bool:
        near = (fact for fact in facts if query.matches(fact) and not query.is_doubted_in(fact))
        own = query.sought
        return any(own.value or own.meanings <= fact.meanings or len(own.meanings) > 4 for fact in near)

    return all(has(Query(fact)) for fact in facts_of(line, terms).values())


def trace(events: Iterable[Event], text: str, terms: Terms = NO_TERMS) -> list[Mention]:
    """Of a text with several facts, it follows the longest."""
    if not (facts := facts_of(text.strip(" :："), terms).values()):
        raise InputError("Give some words of the belief to trace.")
    query, history = Query(max(facts, key=lambda fact: len(fact.words))), NotesHistory((), terms)
    standing: dict[str, list[Fact]] = {}
    mentions: list[Mention] = []
    for event in events:
        if rewrite := history.add(event):
            mentions += _in_memory(query, rewrite, standing)
        elif isinstance(event, Call) and event.role == "player":
            thought = f"{event.reply.thinking}\n{event.reply.text}"
            if query.may_match(thought) and (
                found := [*filter(query.matches, facts_of(thought, terms).values())]
            ):
                doubt = next(filter(query.is_doubted_in, found), None)
                stage: Stage = "doubted" if doubt else "repeated"
                mentions.append(Mention(event.turn, "thought", stage, "player", (doubt or found[0]).says))
    return [replace(first, stage="born") for first in mentions[:1]] + mentions[1:]


def _in_memory(query: Query, rewrite: Rewrite, standing: dict[str, list[Fact]]) -> Iterator[Mention]:
    """One mention for a rewrite at most. `standing` has the facts that match in each part."""
    part, gone = rewrite.part, {stay.fact for stay in rewrite.removed}
    was_ever_there, before = part in standing, standing.get(part, [])
    new = [stay.fact for stay in rewrite.added if query.matches(stay.fact)]
    if not (before or new):
        return
    standing[part] = now = new + [fact for fact in before if fact not in gone]
    doubt = next(filter(query.is_doubted_in, new), None)
    stage: Stage = "reworded" if before else "returned" if was_ever_there else "written"
    if doubt or not now:
        stage = "doubted" if doubt else "dropped"
    elif part == "handoff" or not new:
        stage = "repeated"
    source: MentionSource = "sculptor" if (rewrite.by, part) == ("sculptor", "handoff") else part
    yield Mention(rewrite.turn, source, stage, rewrite.by, (doubt or (now or before)[0]).says)
