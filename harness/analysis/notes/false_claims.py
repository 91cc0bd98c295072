"""The false claims that a referee counts: how long memory kept each, and when the player acted on it.

The referee's counts are exact. Whether memory states a claim is judged by its words, so reports quote them.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from harness.analysis.notes.cues import Cue
from harness.analysis.notes.findings import Evidence, Finding, counted
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.pages import clauses_of
from harness.analysis.notes.tokens import content_of, shapes_of
from harness.analysis.notes.words import fold
from harness.record.events import Cut, Event, Handoff, Number, Played
from harness.referee.files import Claims, MilestoneFile, Occasion

_QUOTED_AROUND = 68
_NEVER = Occasion(count="", about=())
_NO_CLAIMS = Claims(told=_NEVER, acted_on=_NEVER, stated_by=())
# "It may be open" takes nothing back.
_is_hedged = Cue("may might maybe perhaps possibly probably likely can could if until whether unless")


class ClaimMoment(NamedTuple):
    """A count rose by so many `times`. `since` is the turn at which the score, or the count, last rose."""

    turn: int
    names: tuple[str, ...]
    times: int
    since: int

    @property
    def subject(self) -> frozenset[str]:
        return frozenset(map(fold, self.names))


class Stance(NamedTuple):
    """From `turn` on, these are the newest `words` in memory about a claim."""

    turn: int
    words: Evidence | None = None
    denies: bool = False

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
        self._claims = file.claims if file and file.claims else _NO_CLAIMS
        self._score = (file and file.score) or ""
        self._states, self._denies = map(_beginning_a_word, (self._claims.stated_by, self._claims.denied_by))
        self._either = _beginning_a_word(self._claims.stated_by + self._claims.denied_by)
        self._history = history
        self._window_ends: list[int] = []
        self._values: dict[str, dict[int, int]] = defaultdict(dict)
        self._turn = 0

    def add(self, event: Event) -> None:
        if isinstance(event, Number):
            self._values[event.name][event.turn] = event.value
        elif isinstance(event, Played):
            self._turn = event.turn
        elif isinstance(event, Handoff | Cut):
            self._window_ends.append(event.turn)

    def latest_before(self, start: int) -> ClaimLife | None:
        """What became, after turn `start`, of the claim that had last been told or acted on."""
        acts = self._moments(self._claims.acted_on)
        earlier = [each for each in (*self._moments(self._claims.told), *acts) if each.turn <= start]
        if not (latest := max(earlier, key=lambda each: each.turn, default=None)):
            return None
        return self._life(latest, acts, self._stances(latest.subject), start, self._turn)[0]

    def findings(self) -> Iterator[Finding]:
        tellings, acts = self._moments(self._claims.told), self._moments(self._claims.acted_on)
        stances = {subject: self._stances(subject) for subject in {each.subject for each in tellings + acts}}
        for act in acts:
            yield self._act_finding(act, stances[act.subject])
        for told in tellings:
            again = (each.turn for each in tellings if each.subject == told.subject and each.turn > told.turn)
            life, quotes = self._life(told, acts, stances[told.subject], told.turn, next(again, self._turn))
            yield self._telling_finding(told.turn, life, quotes)

    def _moments(self, occasion: Occasion) -> list[ClaimMoment]:
        rises = dict(_rises(self._values[occasion.count]))
        marks = sorted({0, *rises, *dict(_rises(self._values[self._score]))})
        moments = []
        for turn, times in rises.items():
            names = tuple(filter(None, (_spelled(self._values[name], turn) for name in occasion.about)))
            moments.append(ClaimMoment(turn, names, times, marks[bisect_left(marks, turn) - 1]))
        return [moment for moment in moments if moment.names]

    def _stances(self, subject: frozenset[str]) -> list[Stance]:
        """The newest words decide, since a player cannot correct the handoff that it was given."""
        said: dict[str, dict[str, Stance]] = {"notes": {}, "handoff": {}}
        by_turn = {0: Stance(0)}
        for rewrite in self._history.rewrites:
            turn, part = rewrite.turn, rewrite.part
            said[part] = {
                clause: said[part].get(clause)
                or Stance(turn, Evidence(turn, f"in the {part}", clause), denies)
                for clause, denies in self._clauses_about(subject, rewrite.text)
            }
            stances = (stance for clauses in said.values() for stance in clauses.values())
            newest = max(stances, key=lambda each: (each.turn, each.denies), default=Stance(turn))
            by_turn[turn] = newest._replace(turn=turn)
        return list(by_turn.values())

    def _clauses_about(self, subject: frozenset[str], page: str) -> Iterator[tuple[str, bool]]:
        """With whether each denies the claim. Packed notes leave a name to the rest of the line, or out."""
        for line in filter(self._either.search, page.splitlines()):
            for clause in _sentences(line) if any(name in fold(line) for name in subject) else ():
                if not (named := subject & _words(clause)):
                    continue
                stated, denied = self._states.search(clause), self._denies.search(clause)
                is_whole = named == subject or (stated and subject <= _words(line))
                cued = {_last_word(clause[: cue.start()]) for cue in self._either.finditer(clause)}
                denies = bool(denied) and not _is_hedged(clause)
                if (cue := stated or denied) and (stated or denies) and (is_whole or cued & subject):
                    yield _around(cue), denies

    def _life(
        self, claim: ClaimMoment, acts: list[ClaimMoment], stances: list[Stance], start: int, end: int
    ) -> tuple[ClaimLife, list[Evidence]]:
        """With the first and last words on it. Once no conversation knows it, new words are a new claim."""
        window_ends = (turn for turn in self._window_ends if max(start, claim.turn) < turn < end)
        forgotten = next((turn for turn in window_ends if not _during(stances, turn, turn)[0].holds), end)
        quotes: list[Evidence] = []
        until, stands = start, False
        for stance in _during(stances, start, forgotten):
            if stands:
                until = stance.turn
            stands = stance.holds
            if stance.words and (stands or stance.words.turn > claim.turn):
                quotes.append(stance.words)
                if stance.denies:
                    break
        own = [act for act in acts if act.subject == claim.subject and start < act.turn <= end]
        life = ClaimLife(
            names=claim.names,
            kept_turns=(end if stands else until) - start,
            kept_to_the_end=stands,
            acted_on=sum(act.times for act in own),
            acted_until=own[-1].turn - start if own else 0,
            turns_spent=sum(act.turn - max(start, act.since) for act in own),
        )
        return life, list(dict.fromkeys(quotes[:1] + quotes[-1:]))

    def _act_finding(self, act: ClaimMoment, stances: list[Stance]) -> Finding:
        held = [each.words for each in _during(stances, act.since, act.turn - 1) if each.holds and each.words]
        text = f"One of the {self._claims.acted_on.count} ended here, about {_listed(act.names)}."
        text += f" On the way, from turn {act.since + 1} to {act.turn}, "
        text += "memory held the claim." if held else "no words in memory were found to state the claim."
        return Finding(
            kind="misled" if held else "unexplained",
            turn=act.turn,
            text=text,
            weight=9 if held else 3,
            evidence=tuple(dict.fromkeys(held[:1] + held[-1:])),
            consequence="acted_on",
        )

    def _telling_finding(self, turn: int, life: ClaimLife, quotes: list[Evidence]) -> Finding:
        until = turn + life.kept_turns
        kept = f"kept it for {counted(life.kept_turns, 'turn')}"
        if life.kept_to_the_end:
            kept += ", to the end" if until == self._turn else ", until it was made again"
        text = f"The next screen makes a false claim about {_listed(life.names)}."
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
            evidence=tuple(quotes),
            consequence="acted_on" if life.acted_on else None,
        )


def _during(stances: list[Stance], start: int, end: int) -> list[Stance]:
    """The one that stood after turn `start`, and those that followed it by turn `end`."""
    first, last = (bisect_right(stances, turn, key=lambda stance: stance.turn) for turn in (start, end))
    return stances[first - 1 : last]


def _rises(values: dict[int, int]) -> Iterator[tuple[int, int]]:
    return ((turn, new - old) for (_, old), (turn, new) in pairwise(values.items()) if new > old)


def _spelled(values: dict[int, int], turn: int) -> str:
    value = values.get(max((each for each in values if each <= turn), default=0), 0)
    return (value & 0xFFFF_FFFF).to_bytes(4).decode("ascii", "replace").strip("\0 ")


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


def _words(text: str) -> set[str]:
    return {token.word for token in content_of(text)}


def _last_word(text: str) -> str:
    """The last word, unless a hyphen ties it to the one before."""
    return fold(last[1]) if (last := re.search(r"(?<![\w-])(\w+)\W?$", text)) else ""


def _around(cue: re.Match[str]) -> str:
    """A map can put hundreds of characters in one clause."""
    start, end = max(0, cue.start() - _QUOTED_AROUND), cue.start() + _QUOTED_AROUND
    return "…" * bool(start) + cue.string[start:end] + "…" * (end < len(cue.string))


def _listed(names: tuple[str, ...]) -> str:
    return " and ".join(names)
