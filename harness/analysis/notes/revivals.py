"""A goal that is set again after the notes had recorded it as achieved, and then lost that record."""

import re
from collections.abc import Iterator

from msgspec import Struct

from harness.analysis.notes.beliefs import Belief, BeliefTracker, LostBelief, Rewrite
from harness.analysis.notes.statements import Statement
from harness.analysis.notes.words import HAN, HANGUL, words_of

STILL_SAID = 0.6
_SETTLED_WITHIN_TURNS = 200
_GET, _DELIVER = words_of("get"), words_of("deliver")
_UNTRANSLATED = re.compile(f"[{HAN}{HANGUL}]")


class Revival(Struct, frozen=True):
    """The new `goal` repeats the `earlier` one, which `achieved` had settled."""

    goal: Belief
    achieved: LostBelief
    earlier: LostBelief


def find_revivals(rewrite: Rewrite, tracker: BeliefTracker) -> Iterator[Revival]:
    for goal in rewrite.added:
        if goal.statement.role == "goal" and (revival := next(_readings(goal, rewrite, tracker), None)):
            yield revival


def settles(done: Statement, goal: Statement) -> bool:
    """Whether the achievement leaves nothing of the goal to do. What was delivered was also fetched."""
    did, wants = done.deeds, goal.deeds
    shared = len(done.subject & goal.subject)
    if not did:
        return shared > 0 if wants else 2 * shared > len(done.subject)
    if wants & _DELIVER and not did & _DELIVER:
        return False
    return shared > 0 and bool(did & wants or (did & _DELIVER and wants & _GET))


def is_recorded(done: Statement, rewrite: Rewrite) -> bool:
    return any(
        each.role == "done" and done.share_in(each.words) >= STILL_SAID for each in rewrite.page.statements
    )


def _readings(goal: Belief, rewrite: Rewrite, tracker: BeliefTracker) -> Iterator[Revival]:
    new = goal.statement
    for achieved in tracker.lost_by_role["done"].sharing(new.subject):
        done, just_lost = achieved.belief.statement, achieved.version == rewrite.version
        # "Back to the shop for the parcel" names no deed, so it leans on the earlier goal's.
        implied = just_lost and not new.deeds
        if not (implied or settles(done, new)) or is_recorded(done, rewrite):
            continue
        key = done.subject & new.subject
        # A name that is all over the page, such as the town's, does not tie two statements together.
        background = [each.words for each in rewrite.page.statements if each.role != "goal"]
        if not key or (2 * len(key) < len(done.subject) and not key.difference(*background)):
            continue
        for earlier in tracker.lost_by_role["goal"].sharing(key):
            old = earlier.belief.statement
            if implied and not (settles(done, old) and len(old.subject & new.subject) >= 2):
                continue
            if _ended_by(earlier, achieved) and _repeats(new, old, done, just_lost):
                yield Revival(goal, achieved, earlier)


def _ended_by(goal: LostBelief, achieved: LostBelief) -> bool:
    if goal.version >= achieved.version or goal.belief.turn > achieved.belief.turn:
        return False
    return achieved.belief.base <= goal.version or achieved.belief.turn - goal.turn <= _SETTLED_WITHIN_TURNS


def _repeats(new: Statement, old: Statement, done: Statement, just_lost: bool) -> bool:
    """Whether `new` is the old errand, and not another of its kind, such as a parcel for someone else."""
    if new.deeds and old.deeds and not new.deeds & (old.deeds | done.deeds):
        return False
    known, subject = old.words | done.words, new.subject
    if not any(map(_UNTRANSLATED.match, known & subject)):
        subject = frozenset(word for word in subject if not _UNTRANSLATED.match(word))
    if any("#" in word and word not in known for word in subject):
        return False
    share = len(subject & known) / max(1, len(subject))
    if share > 0.5 or (share >= 0.25 and new.subject >= old.subject | done.subject):
        return True
    return just_lost and share >= 0.25 and not new.subject > old.subject
