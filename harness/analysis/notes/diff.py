"""The difference between two memories, fact by fact: two moments of one run, or two runs."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Literal

from msgspec import Struct
from rapidfuzz.distance import Indel

from harness.analysis.notes.cues import ASIDE
from harness.analysis.notes.facts import Fact
from harness.analysis.notes.tracker import ALIKE, Stay, Tracker, find_heirs, likeness, overlap
from harness.analysis.notes.words import HAN, fold, meanings_of
from harness.games.terms import Terms
from harness.record.held import Held

_WORD = re.compile(rf"[{HAN}]|\d+|[^\W\d{HAN}]+|\s+|.")
_WHERE = {"notes": "", "handoff": " (handoff)"}


class Piece(Struct, frozen=True):
    text: str
    changed: bool


class FactDiff(Struct, frozen=True):
    """The pieces of each side join to its fact. A side that lacks the fact has none."""

    change: Literal["same", "changed", "added", "removed"]
    old: list[Piece]
    new: list[Piece]


class Known(Struct, frozen=True):
    subject: str
    facts: list[str]
    text: str


class Conflict(Struct, frozen=True):
    subject: str
    a: str
    b: str


class MemoryDiff(Struct, frozen=True):
    """`rows` have every fact. The rest group them by subject, and take two wordings for one fact."""

    rows: list[FactDiff]
    shared: list[Known]
    only_a: list[Known]
    only_b: list[Known]
    conflicts: list[Conflict]


def diff_memories(a: Held, b: Held, terms: Terms) -> MemoryDiff:
    """Notes and handoff count alike, so a fact that moves from one to the other is the same."""
    (first, old), (second, new) = _read(a, terms), _read(b, terms)
    kept = [stay for stay in old if second.holder_of(stay.fact)]
    removed = [stay for stay in old if not second.holder_of(stay.fact)]
    keys = {stay.fact.key for stay in old}
    find_heirs(removed, [stay for stay in new if stay.fact.key not in keys], likeness)
    added = [stay for stay in new if not stay.forerunner and not first.holder_of(stay.fact)]
    changed = [(stay, stay.heir) for stay in removed if stay.heir]
    lost = [stay for stay in removed if not stay.heir]
    rows = [FactDiff("removed", [Piece(stay.fact.says, True)], []) for stay in lost]
    rows += (FactDiff("changed", *word_diff(before.fact.says, after.fact.says)) for before, after in changed)
    rows += (FactDiff("added", [], [Piece(stay.fact.says, True)]) for stay in added)
    rows += (FactDiff("same", *[[Piece(stay.fact.says, False)]] * 2) for stay in kept)
    conflicts = []
    for before, after in changed:
        if not _differ(before.fact, after.fact):
            kept.append(before)
        elif _are_rivals(before.fact, after.fact):
            conflicts.append(Conflict(before.fact.subject, before.fact.says, after.fact.says))
        else:
            lost.append(before)
            added.append(after)
    return MemoryDiff(rows, _by_subject(kept), _by_subject(lost), _by_subject(added), conflicts)


def _read(held: Held, terms: Terms) -> tuple[Tracker, list[Stay]]:
    """A handoff counts only for what the notes lack."""
    tracker = Tracker(terms)
    notes = tracker.rewrite(0, held.notes).added
    handoff = tracker.rewrite(0, held.handoff, part="handoff").added
    return tracker, notes + [stay for stay in handoff if tracker.holder_of(stay.fact) is stay]


def _differ(one: Fact, other: Fact) -> bool:
    """Two wordings agree unless each has a name or a number that the other lacks, or one denies."""
    has_its_own = one.particulars - other.around and other.particulars - one.around
    return bool(has_its_own) or one.negative != other.negative


def _are_rivals(one: Fact, other: Fact) -> bool:
    cores = (meanings_of(ASIDE.sub("", fact.says)) for fact in (one, other))
    return fold(one.subject) == fold(other.subject) and bool(one.value or overlap(*cores) >= ALIKE)


def _by_subject(stays: Iterable[Stay]) -> list[Known]:
    """Those of which most is known come first. A handoff may hold a newer value than the notes."""
    groups: dict[str, list[Stay]] = defaultdict(list)
    for stay in stays:
        groups[fold(stay.fact.subject)].append(stay)
    known = []
    for group in sorted(groups.values(), key=len, reverse=True):
        subject = group[0].fact.subject
        own = [each.fact.value or each.fact.says.removeprefix(f"{subject}: ") for each in group]
        own = [text + _WHERE[stay.part] for text, stay in zip(own, group, strict=True)]
        text = "; ".join(own) if subject in own[0] else f"{subject}: {', '.join(own)}"
        known.append(Known(subject, [stay.fact.says for stay in group], text))
    return known


def word_diff(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    before, after = _WORD.findall(old), _WORD.findall(new)
    edits = Indel.editops(before, after)
    deleted = {edit.src_pos for edit in edits if edit.tag == "delete"}
    inserted = {edit.dest_pos for edit in edits if edit.tag == "insert"}
    return _pieces(before, deleted), _pieces(after, inserted)


def _pieces(words: list[str], changed: set[int]) -> list[Piece]:
    """Changed words with only a space between them are one change."""
    changed |= {at + 1 for at in changed if at + 2 in changed and words[at + 1].isspace()}
    spans = groupby(range(len(words)), changed.__contains__)
    return [Piece("".join(words[at] for at in span), is_changed) for is_changed, span in spans]
