"""Telling which statement of one page became which of another."""

from collections import defaultdict
from collections.abc import Callable
from itertools import chain

from harness.analysis.notes.statements import Statement

SAME = 0.5
# A word that more statements than this share says little about which is which, and is slow to follow.
_COMMON = 24


def overlap(old: Statement, new: Statement) -> float:
    """From 0 to 1. A statement that was only extended, or only shortened, still scores `SAME`."""
    shared = len(old.words & new.words)
    if not shared:
        return 0.0
    score = 2 * shared / (len(old.words) + len(new.words))
    contained = shared >= 2 and shared >= 0.8 * min(len(old.words), len(new.words))
    return max(score, SAME) if contained else score


def likeness(old: Statement, new: Statement) -> float:
    """As `overlap`, but a goal is not its own achievement, nor a claim its own denial."""
    score = overlap(old, new)
    if {old.role, new.role} == {"goal", "done"} or (old.role == "heading") != (new.role == "heading"):
        return 0.0
    if old.negative != new.negative and len(old.words ^ new.words) <= 1:
        return 0.0
    return score


def pair(
    old: list[Statement], new: list[Statement], score: Callable[[Statement, Statement], float] = likeness
) -> list[int | None]:
    """For each of `new`, its place in `old` if it has one: equal ones first, then the most alike."""
    sources: list[int | None] = [None] * len(new)
    places: dict[tuple[str, str], list[int]] = {}
    # Most of a rewrite usually stands where it stood, which is quick to see.
    for index, statement in enumerate(old):
        if index < len(new) and (new[index] is statement or new[index] == statement):
            sources[index] = index
        else:
            places.setdefault((statement.text, statement.role), []).append(index)
    for target, statement in enumerate(new):
        if sources[target] is None and (equal := places.get((statement.text, statement.role))):
            sources[target] = equal.pop(0)
    holders = defaultdict(list)
    for index in chain.from_iterable(places.values()):
        for word in old[index].words:
            holders[word].append(index)
    candidates = []
    for target, source in enumerate(sources if holders else ()):
        if source is None:
            groups = (holders[word] for word in new[target].words if word in holders)
            for index in set(chain.from_iterable(g for g in groups if len(g) <= _COMMON)):
                if (alike := score(old[index], new[target])) >= SAME:
                    candidates.append((-alike, abs(index - target), index, target))
    taken = set()
    for _, _, index, target in sorted(candidates):
        if index not in taken and sources[target] is None:
            taken.add(index)
            sources[target] = index
    return sources
