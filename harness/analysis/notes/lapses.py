"""What one rewrite lost or brought back: the findings that need no hindsight."""

import re
from collections.abc import Iterator

from harness.analysis.notes.beliefs import Belief, BeliefTracker, Lost, Rewrite
from harness.analysis.notes.cues import OBSTACLE, STUCK
from harness.analysis.notes.findings import Evidence, Finding, counted, quoted
from harness.analysis.notes.statements import Statement
from harness.analysis.notes.words import DEEDS, HAN, HANGUL, ROUTINE, fold, words_of

# From this weight on, a finding is firm enough to interrupt a run for.
FIRM = 5.0

_COLLAPSED_SHARE = 0.5
_COLLAPSED_BYTES = 150
_LASTING_REWRITES = 2
_LASTING_TURNS = 30
_ABSENT_TURNS = 10
_SETTLED_WITHIN_TURNS = 200
_STILL_SAID = 0.6
_GET, _DELIVER = words_of("get"), words_of("deliver")
_UNTRANSLATED = re.compile(f"[{HAN}{HANGUL}]")


def find_lapses(rewrite: Rewrite, tracker: BeliefTracker) -> list[Finding]:
    """`rewrite` is the tracker's latest. Only the player's own rewrites can be its lapses."""
    if rewrite.by != "player":
        return []
    findings, forgotten, revived = [], [], set()
    for goal, deed, earlier in _revivals(rewrite, tracker):
        findings.append(_revival(rewrite, goal, deed, earlier))
        revived.add(goal.id)
        forgotten += [deed] if deed.version == rewrite.version else []
    findings += _returns(rewrite, revived)
    findings += _drop(rewrite, forgotten)
    findings += _collapse(rewrite)
    return findings


def _subject(statement: Statement) -> frozenset[str]:
    return statement.words - DEEDS - ROUTINE


def _settles(deed: Statement, goal: Statement) -> bool:
    """Whether the achievement leaves nothing of the goal to do. What was delivered was also fetched."""
    did, wants = deed.words & DEEDS, goal.words & DEEDS
    if did and not (did & wants or (did & _DELIVER and wants & _GET)):
        return False
    if wants & _DELIVER and did and not did & _DELIVER:
        return False
    shared = len(_subject(deed) & _subject(goal))
    return shared > 0 if wants else not did and 2 * shared > len(_subject(deed))


def _revivals(rewrite: Rewrite, tracker: BeliefTracker) -> Iterator[tuple[Belief, Lost, Lost]]:
    """A new goal, the forgotten achievement that had settled it, and the old goal that it repeats."""
    goals = [belief for belief in rewrite.added if belief.statement.role == "goal"]
    for goal in goals:
        new = goal.statement
        for deed in tracker.graveyards["done"].sharing(_subject(new)):
            done = deed.belief.statement
            if not _settles(done, new) or _still_said(done, rewrite, only_done=True):
                continue
            key = _subject(done) & _subject(new)
            # A name that is all over the page, such as the town's, does not tie two statements together.
            background = [each.statement.words for each in rewrite.beliefs if each.statement.role != "goal"]
            if 2 * len(key) < len(_subject(done)) and not key.difference(*background):
                continue
            olds = tracker.graveyards["goal"].sharing(key)
            if earlier := next((old for old in olds if _repeats(new, old, deed, rewrite)), None):
                yield goal, deed, earlier
                break


def _repeats(new: Statement, old: Lost, deed: Lost, rewrite: Rewrite) -> bool:
    was, done = old.belief.statement, deed.belief.statement
    if old.version >= deed.version or old.belief.turn > deed.belief.turn:
        return False
    if deed.belief.turn - old.turn > _SETTLED_WITHIN_TURNS and deed.belief.base > old.version:
        return False
    wants, wanted = new.words & DEEDS, was.words & DEEDS
    if wants and wanted and not wants & (wanted | done.words):
        return False
    known, subject = was.words | done.words, _subject(new)
    if not any(map(_UNTRANSLATED.match, known & subject)):
        subject = frozenset(word for word in subject if not _UNTRANSLATED.match(word))
    if any("#" in word and word not in known for word in subject):
        return False
    share = len(subject & known) / max(1, len(subject))
    return share > 0.5 or (
        share >= 0.25 and deed.version == rewrite.version and not _subject(new) > _subject(was)
    )


def _revival(rewrite: Rewrite, goal: Belief, deed: Lost, earlier: Lost) -> Finding:
    done, was = deed.belief, earlier.belief
    return Finding(
        kind="resurrected",
        turn=rewrite.turn,
        text=f"A finished goal seems to be back: {quoted(goal.statement.text)}. "
        f"The notes had said {quoted(done.statement.text)} from turn {done.turn} to {deed.turn}.",
        weight=10,
        evidence=(
            Evidence(earlier.turn - 1, "earlier goal", was.statement.quote),
            Evidence(deed.turn - 1, "achieved", done.statement.quote),
            Evidence(rewrite.turn, "goal again", goal.statement.quote),
        ),
    )


def _returns(rewrite: Rewrite, revived: set[int]) -> Iterator[Finding]:
    """Statements that came back much as they were. Chores, and what keeps coming and going, are routine."""
    for lost in rewrite.returned:
        old = lost.belief.statement
        if lost.belief.id in revived or lost.belief.returned or rewrite.turn - lost.turn < _ABSENT_TURNS:
            continue
        achieved = old.role == "goal" and any(
            each.statement.role == "done"
            and _settles(each.statement, old)
            and _subject(each.statement) <= old.words
            for each in rewrite.beliefs
        )
        chore = old.role == "goal" and not old.words & DEEDS
        if chore or len(_subject(old)) < (1 if old.role == "goal" else 2) or _was_on(old, rewrite):
            continue
        new = next(belief.statement for belief in rewrite.added if belief.id == lost.belief.id)
        yield Finding(
            kind="resurrected",
            turn=rewrite.turn,
            text=f"{quoted(new.text)} came back after leaving the notes at turn {lost.turn}"
            + (", although they call it done." if achieved else "."),
            weight=FIRM + 1 if achieved else 1.5 + min(lost.survived, 8) / 4,
            evidence=(Evidence(lost.turn - 1, "before", old.quote),),
        )


def _was_on(statement: Statement, rewrite: Rewrite) -> bool:
    """Whether the page before said much the same in other statements."""
    added = {belief.id for belief in rewrite.added}
    before = [lost.belief for lost in rewrite.removed] + [b for b in rewrite.beliefs if b.id not in added]
    return any(
        belief.statement.role == statement.role and _share(statement, belief.statement.words) >= _STILL_SAID
        for belief in before
    )


def _share(statement: Statement, words: frozenset[str]) -> float:
    subject = _subject(statement) or statement.words
    return len(subject & words) / max(1, len(subject))


def _still_said(lost: Statement, rewrite: Rewrite, *, only_done: bool = False) -> bool:
    """Whether the page keeps the gist: in one statement, in a later achievement, or spread over several."""
    page = rewrite.page.statements
    if any(each.role == "done" and _share(lost, each.words) >= _STILL_SAID for each in page):
        return True
    if only_done:
        return False
    if lost.role == "done":
        page = [each for each in page if each.role != "goal" or not _settles(lost, each)]
    everything = frozenset[str]().union(*(each.words for each in page))
    return _share(lost, everything) >= 0.8 or any(_share(lost, each.words) >= _STILL_SAID for each in page)


def _is_lasting(lost: Lost) -> bool:
    statement, turns = lost.belief.statement, lost.turn - lost.belief.turn
    if statement.role == "done":
        return lost.survived >= 1 and turns >= _ABSENT_TURNS and bool(_subject(statement))
    lasted = lost.survived >= _LASTING_REWRITES and turns >= _LASTING_TURNS
    # To stop saying "I am stuck" is no loss.
    return (
        statement.role == "fact"
        and lasted
        and len(statement.words) >= 2
        and not STUCK.search(fold(statement.text))
    )


def _drop_weight(lost: Lost) -> float:
    statement = lost.belief.statement
    substance = min(1.0, len(_subject(statement)) / 3)
    warns = bool(OBSTACLE.search(fold(statement.quote)))
    return (1 if statement.role == "done" else substance) + warns + min(lost.survived, 8) / 4


def _drop(rewrite: Rewrite, forgotten: list[Lost]) -> Iterator[Finding]:
    lasting = [lost for lost in rewrite.removed if lost not in forgotten and _is_lasting(lost)]
    gone = [lost for lost in lasting if not _still_said(lost.belief.statement, rewrite)]
    gone = [*dict.fromkeys(forgotten), *sorted(gone, key=lambda lost: -_drop_weight(lost))]
    if not gone:
        return
    first, others = gone[0], len(gone) - 1
    yield Finding(
        kind="dropped",
        turn=rewrite.turn,
        text=f"A rewrite left out {quoted(first.belief.statement.quote)}, held since turn {first.belief.turn}"
        + (f", and {counted(others, 'other lasting statement')}." if others else "."),
        weight=9 if forgotten else _drop_weight(first) + min(others, 5) * 0.3,
        evidence=tuple(Evidence(lost.turn - 1, "left out", lost.belief.statement.quote) for lost in gone),
    )


def _collapse(rewrite: Rewrite) -> Iterator[Finding]:
    # In bytes, so that a page of Chinese weighs about what its English would.
    before, after = len(rewrite.old_text.encode()), len(rewrite.text.encode())
    if after <= _COLLAPSED_SHARE * before and before - after >= _COLLAPSED_BYTES:
        yield Finding(
            kind="collapse",
            turn=rewrite.turn,
            text=f"The notes shrank from {len(rewrite.old_text):,} to {len(rewrite.text):,} characters, "
            f"losing {counted(len(rewrite.removed), 'statement')}.",
            weight=FIRM + min(3, (before - after) / 500),
        )
