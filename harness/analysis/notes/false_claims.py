"""The false claims that a referee counts: how long memory kept each, and when the player acted on it.

The referee's counts are exact. Whether memory states a claim is judged by its words, so reports quote them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from harness.analysis.notes.cues import Cue
from harness.analysis.notes.findings import Evidence, Finding, counted, first_and_last
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.pages import clauses_of
from harness.analysis.notes.tokens import shapes_of, words_in
from harness.analysis.notes.words import fold
from harness.record.events import Event, Number
from harness.record.held import Held
from harness.referee.files import Claims, MilestoneFile, Occasion

_QUOTED_AROUND = 68
_turn_of = attrgetter("turn")
_NEVER = Occasion(count="", about=())
_NO_CLAIMS = Claims(told=_NEVER, acted_on=_NEVER, stated_by=())
# "It may be open" takes nothing back.
_is_hedged = Cue("may might maybe perhaps possibly probably likely can could if until whether unless")


class ClaimMoment(NamedTuple):
    """A count rose by so many `times`. `since` is the turn at which the score, or the count, last rose."""

    turn: int
    names: tuple[str, ...]
    subject: frozenset[str]
    times: int
    since: int


class Stance(NamedTuple):
    """From `turn` on, these are the newest `words` in memory about a claim."""

    turn: int
    words: Evidence | None = None
    denies: bool = False
    ends_window: bool = False

    @property
    def holds(self) -> bool:
        return bool(self.words) and not self.denies


class ClaimLife(Struct, frozen=True):
    """Memory kept the claim for `kept_turns`, until it took it back or left it out.

    The player `acted_on` it so many times, last after `acted_until` turns. The stretches of play that ended
    so took `turns_spent`, of which the right way would have taken some too.
    """

    names: tuple[str, ...]
    kept_turns: int
    kept_to_the_end: bool
    acted_on: int
    acted_until: int
    turns_spent: int


class ClaimLog:
    """`add` takes each event, which its `history` must also be given."""

    def __init__(self, file: MilestoneFile | None, history: NotesHistory) -> None:
        self._claims = claims = file.claims if file and file.claims else _NO_CLAIMS
        self._score = (file and file.score) or ""
        self._states = _beginning_a_word(claims.stated_by)
        self._denies = _beginning_a_word(claims.denied_by)
        self._either = _beginning_a_word(claims.stated_by + claims.denied_by)
        self._history = history
        # All the referee's numbers, after each turn that changed one.
        self._numbers: dict[int, dict[str, int]] = {}

    def add(self, event: Event) -> None:
        if isinstance(event, Number):
            latest = next(reversed(self._numbers.values()), {})
            self._numbers[event.turn] = latest | {event.name: event.value}

    def latest_before(self, start: int) -> ClaimLife | None:
        """What became, after turn `start`, of the claim that had last been told or acted on."""
        acts = [*self._moments(self._claims.acted_on)]
        earlier = [each for each in (*self._moments(self._claims.told), *acts) if each.turn <= start]
        if not (latest := max(earlier, key=_turn_of, default=None)):
            return None
        stances = self._stances(latest.subject, self._cued_lines())
        return _life(latest, acts, stances, start, self._history.last_turn)[0]

    def findings(self) -> Iterator[Finding]:
        tellings, acts = [*self._moments(self._claims.told)], [*self._moments(self._claims.acted_on)]
        subjects = {each.subject for each in tellings + acts}
        lines = self._cued_lines() if subjects else []
        stances = {subject: self._stances(subject, lines) for subject in subjects}
        for act in acts:
            yield self._act_finding(act, stances[act.subject])
        told_again = dict.fromkeys(subjects, self._history.last_turn)
        for told in reversed(tellings):
            life, quotes = _life(told, acts, stances[told.subject], told.turn, told_again[told.subject])
            told_again[told.subject] = told.turn
            yield self._telling_finding(told.turn, life, quotes)

    def _moments(self, occasion: Occasion) -> Iterator[ClaimMoment]:
        since = 0
        for (_, old), (turn, new) in pairwise(self._numbers.items()):
            rises = {name: new[name] - value for name, value in old.items() if new[name] > value}
            if occasion.count in rises and (names := _spelled(new, occasion.about)):
                yield ClaimMoment(turn, names, frozenset(map(fold, names)), rises[occasion.count], since)
            if occasion.count in rises or self._score in rises:
                since = turn

    def _cued_lines(self) -> list[tuple[Held, list[str]]]:
        """The lines that may state or deny a claim, wherever they changed or a window ended."""
        has_cue = cache(self._either.search)
        changes: list[tuple[Held, list[str]]] = []
        before: dict[str, list[str]] = {}
        for held in self._history.memory.changes:
            lines = list(filter(has_cue, held.text.splitlines()))
            if held.ends_window or lines != before.get(held.part):
                changes.append((held, lines))
            before[held.part] = lines
        return changes

    def _stances(self, subject: frozenset[str], changes: list[tuple[Held, list[str]]]) -> list[Stance]:
        """The newest words decide, since a player cannot correct the handoff that it was given."""
        clauses_in = cache(lambda line: [*self._clauses_about(subject, line)])
        window_ends = {held.turn for held, _ in changes if held.ends_window}
        said: dict[str, dict[str, Stance]] = {"notes": {}, "handoff": {}}
        by_turn = {0: Stance(0)}
        for held, lines in changes:
            turn, part = held.turn, held.part
            said[part] = {
                clause: said[part].get(clause)
                or Stance(turn, Evidence(turn, f"in the {part}", clause), denies)
                for line in lines
                for clause, denies in clauses_in(line)
            }
            stances = (stance for clauses in said.values() for stance in clauses.values())
            newest = max(stances, key=lambda each: (each.turn, each.denies), default=Stance(turn))
            by_turn[turn] = Stance(turn, newest.words, newest.denies, turn in window_ends)
        return list(by_turn.values())

    def _clauses_about(self, subject: frozenset[str], line: str) -> Iterator[tuple[str, bool]]:
        """With whether each denies the claim. Packed notes leave a name to the rest of the line, or out."""
        for clause in _sentences(line) if any(name in fold(line) for name in subject) else ():
            if not (named := subject & words_in(clause)):
                continue
            stated, denied = self._states.search(clause), self._denies.search(clause)
            is_whole = named == subject or (stated and subject <= words_in(line))
            cued = {_last_word(clause[: cue.start()]) for cue in self._either.finditer(clause)}
            denies = bool(denied) and not _is_hedged(clause)
            if (cue := stated or denied) and (stated or denies) and (is_whole or cued & subject):
                yield _around(cue), denies

    def _act_finding(self, act: ClaimMoment, stances: list[Stance]) -> Finding:
        held = [each.words for each in _during(stances, act.since, act.turn - 1) if each.holds and each.words]
        text = f"One of the {self._claims.acted_on.count} ended here, about {' and '.join(act.names)}."
        text += f" On the way, from turn {act.since + 1} to {act.turn}, "
        text += "memory held the claim." if held else "no words in memory were found to state the claim."
        return Finding(
            kind="misled" if held else "unexplained",
            turn=act.turn,
            text=text,
            weight=9 if held else 3,
            evidence=first_and_last(held),
            consequence="acted_on",
        )

    def _telling_finding(self, turn: int, life: ClaimLife, quotes: list[Evidence]) -> Finding:
        until = turn + life.kept_turns
        kept = f"kept it for {counted(life.kept_turns, 'turn')}"
        if life.kept_to_the_end:
            kept += ", to the end" if until == self._history.last_turn else ", until it was made again"
        text = f"The next screen makes a false claim about {' and '.join(life.names)}."
        text += f" Memory {kept if life.kept_turns else 'was not found to keep it'}."
        if life.acted_on:
            text += f" {life.acted_on:,} of the {self._claims.acted_on.count} followed, the last at turn"
            text += f" {turn + life.acted_until}, in {counted(life.turns_spent, 'turn')} of play."
        return Finding(
            kind="misinformed",
            turn=turn,
            until=until,
            text=text,
            weight=9 + life.acted_on if life.acted_on else 2,
            evidence=first_and_last(quotes),
            consequence="acted_on" if life.acted_on else None,
        )


def _life(
    claim: ClaimMoment, acts: list[ClaimMoment], stances: list[Stance], start: int, end: int
) -> tuple[ClaimLife, list[Evidence]]:
    """With the words on it. Once no conversation knows it, new words are a new claim."""
    quotes: list[Evidence] = []
    until, stands = start, False
    for stance in _during(stances, start, end):
        if stands:
            until = stance.turn
        stands = stance.holds
        if stance.words and (stands or stance.words.turn > claim.turn):
            quotes.append(stance.words)
            if stance.denies:
                break
        if stance.ends_window and stance.turn > start and not stands:
            break
    meanwhile = acts[bisect_right(acts, start, key=_turn_of) : bisect_right(acts, end, key=_turn_of)]
    own = [act for act in meanwhile if act.subject == claim.subject]
    life = ClaimLife(
        names=claim.names,
        kept_turns=(end if stands else until) - start,
        kept_to_the_end=stands,
        acted_on=sum(act.times for act in own),
        acted_until=own[-1].turn - start if own else 0,
        turns_spent=sum(act.turn - max(start, act.since) for act in own),
    )
    return life, quotes


def _during(stances: list[Stance], start: int, end: int) -> list[Stance]:
    """The one that stood after turn `start`, and those that followed it by turn `end`."""
    return stances[bisect_right(stances, start, key=_turn_of) - 1 : bisect_right(stances, end, key=_turn_of)]


def _spelled(numbers: dict[str, int], names: tuple[str, ...]) -> tuple[str, ...]:
    codes = ((numbers.get(name, 0) & 0xFFFF_FFFF).to_bytes(4) for name in names)
    return tuple(word for code in codes if (word := code.decode("ascii", "replace").strip("\0 ")))


def _beginning_a_word(cues: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(f"(?<![a-z])(?:{'|'.join(map(re.escape, cues)) or '(?!)'})", re.IGNORECASE)


def _sentences(line: str) -> list[str]:
    """A clause with no name goes on from the one before its semicolon: "It is shut; I walked it, open"."""
    sentences: list[str] = []
    for clause in clauses_of(line):
        if sentences and sentences[-1].endswith(";") and "N" not in shapes_of(clause):
            sentences[-1] += f" {clause}"
        else:
            sentences.append(clause)
    return sentences


def _last_word(text: str) -> str:
    """The last word, unless a hyphen ties it to the one before."""
    return fold(last[1]) if (last := re.search(r"(?<![\w-])(\w+)\W?$", text)) else ""


def _around(cue: re.Match[str]) -> str:
    """A map can put hundreds of characters in one clause."""
    start, end = max(0, cue.start() - _QUOTED_AROUND), cue.start() + _QUOTED_AROUND
    return "…" * bool(start) + cue.string[start:end] + "…" * (end < len(cue.string))
