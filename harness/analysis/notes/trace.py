"""One belief's life across a run's notes, handoffs and thoughts."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from harness.analysis.notes.beliefs import Belief, BeliefTracker, Rewrite
from harness.analysis.notes.cues import NEGATIVE, UNSURE, names_obstacle
from harness.analysis.notes.words import fold, sentences_of, spellings, words_of
from harness.errors import InputError
from harness.record.events import Call, Event, Notes
from harness.record.held import MemoryLog

MentionSource = Literal["notes", "handoff", "thought", "sculptor"]
Stage = Literal["born", "written", "repeated", "reworded", "doubted", "dropped", "returned"]

_SHARED_WORDS = 0.65
_FEW_WORDS = 4
_NUMBER = re.compile(r"\d+")
_WORK = words_of("work")
_CLAUSE_END = re.compile(r"[,;，；—(]| - ")


class Mention(Struct, frozen=True):
    """`born` is the first mention anywhere, and `written` the first of a statement in the notes."""

    turn: int
    source: MentionSource
    stage: Stage
    by: str
    text: str


class Query:
    """Text matches if it holds the query as it is, or most of the query's words in any form."""

    def __init__(self, text: str) -> None:
        self._literal = fold(text.strip())
        if not self._literal:
            raise InputError("Give some words of the belief to trace.")
        self._words = words_of(text)
        self._numbered = {word for word in self._words if "#" in word}
        self._names = words_of(" ".join(word for word in re.findall(r"\w+", text) if word[0].isupper()))
        self._numbers = set(_NUMBER.findall(text))
        self._needed = math.ceil(_SHARED_WORDS * len(self._words))
        self._spellings = [spellings(word) for word in self._words]
        self._negative = NEGATIVE.search(self._literal)
        # That a thing does not work may also be put as "blocked" or "impossible".
        self._says_fails = self._negative and self._words >= _WORK

    def may_match(self, folded: str) -> bool:
        """A quick test, which spares most thoughts from being parsed."""
        held = sum([any(map(folded.__contains__, word)) for word in self._spellings]) + self._says_fails
        return self._literal in folded or 0 < self._needed <= held

    def matches(self, text: str) -> bool:
        folded = fold(text)
        if self._literal in folded or not self.may_match(folded):
            return self._literal in folded
        words = self._words_of(text)
        return len(words & self._words) >= self._needed and self._numbered <= words

    def lingers_in(self, text: str) -> bool:
        """A looser test, for a statement that is known to be a rewording of one that matched."""
        return self.matches(text) or 2 * len(self._words_of(text) & self._words) >= len(self._words) > 0

    def is_doubted_in(self, text: str) -> bool:
        """Whether the clause that holds the belief is hedged, or is short and says the opposite."""
        clause = next(filter(self.matches, _CLAUSE_END.split(text)), text)
        folded = fold(clause)
        if UNSURE.search(folded) and not UNSURE.search(self._literal):
            return True
        is_claim = len(self._words) >= 2 and len(words_of(clause) - self._words) <= 2
        return is_claim and NEGATIVE.search(folded) != self._negative

    def is_held_in(self, page: str) -> bool:
        """A strict test: a short part of the page has all its names and numbers, and no more doubt."""
        if not self.may_match(fold(page)):
            return False
        # In a few words, each one may be the claim.
        needed = len(self._words) if len(self._words) <= _FEW_WORDS else self._needed

        def states_it(part: str) -> bool:
            words = words_of(part) if self._numbers <= set(_NUMBER.findall(part)) else frozenset()
            alike = (
                self._names <= words
                and needed <= len(words & self._words)
                and len(words) <= 3 * len(self._words)
            )
            return (alike or self._literal in fold(part)) and self.is_doubted_in(part) <= self.is_doubted_in(
                self._literal
            )

        return any(map(states_it, [*page.split("\n"), *sentences_of(page)]))

    def _words_of(self, text: str) -> frozenset[str]:
        return words_of(text) | _WORK if self._says_fails and names_obstacle(text) else words_of(text)


def trace(events: Iterable[Event], text: str) -> list[Mention]:
    query, tracker, memory = Query(text), BeliefTracker(), MemoryLog()
    followed: dict[int, str] = {}
    unrelated: dict[int, Belief] = {}
    mentions: list[Mention] = []
    for event in events:
        held = memory.add(event)
        if isinstance(event, Notes):
            rewrite = tracker.rewrite(event.turn, event.text, event.by)
            mentions += _in_notes(query, rewrite, followed, unrelated)
        elif isinstance(event, Call) and event.role == "player":
            thought = f"{event.reply.thinking}\n{event.reply.text}"
            mentions += _in_prose(query, event.turn, "thought", "player", thought)
        elif held and held.is_new:
            source: MentionSource = "sculptor" if held.by == "sculptor" else "handoff"
            mentions += _in_prose(query, event.turn, source, held.by, held.handoff)
    if mentions:
        first = mentions[0]
        mentions[0] = Mention(first.turn, first.source, "born", first.by, first.text)
    return mentions


def _in_notes(
    query: Query, rewrite: Rewrite, followed: dict[int, str], unrelated: dict[int, Belief]
) -> Iterator[Mention]:
    """A statement that once matched is followed through its rewordings, while they keep half of the words."""
    for lost in rewrite.removed:
        if followed.pop(lost.belief.id, None):
            yield Mention(rewrite.turn, "notes", "dropped", rewrite.by, lost.belief.statement.quote)
    for belief in rewrite.beliefs:
        if unrelated.get(belief.id) is belief:
            continue
        quote, before = belief.statement.quote, followed.get(belief.id)
        stage: Stage
        if before == quote:
            stage = "repeated"
        elif not (query.lingers_in if before else query.matches)(quote):
            unrelated[belief.id] = belief
            if followed.pop(belief.id, None):
                yield Mention(rewrite.turn, "notes", "dropped", rewrite.by, before or quote)
            continue
        elif query.is_doubted_in(belief.statement.text):
            stage = "doubted"
        else:
            stage = "reworded" if before else "returned" if belief.returned == rewrite.turn else "written"
        followed[belief.id] = quote
        yield Mention(rewrite.turn, "notes", stage, rewrite.by, quote)


def _in_prose(query: Query, turn: int, source: MentionSource, by: str, text: str) -> Iterator[Mention]:
    """One mention at most, and a doubt before a repetition."""
    if not query.may_match(fold(text)):
        return
    sentences = [sentence.strip() for sentence in sentences_of(text) if query.matches(sentence)]
    if doubt := next(filter(query.is_doubted_in, sentences), None):
        yield Mention(turn, source, "doubted", by, doubt)
    elif sentences:
        yield Mention(turn, source, "repeated", by, sentences[0])
