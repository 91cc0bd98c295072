"""What one rewrite lost or brought back: the findings that need no hindsight."""

from collections.abc import Iterator

from harness.analysis.notes.beliefs import BeliefTracker, Lost, Rewrite
from harness.analysis.notes.cues import names_obstacle, says_stuck
from harness.analysis.notes.findings import Evidence, Finding, counted, quoted
from harness.analysis.notes.revivals import STILL_SAID, Revival, find_revivals, is_recorded, settles
from harness.analysis.notes.statements import Statement

# From this weight on, a finding is firm enough to interrupt a run for.
FIRM = 5.0

_COLLAPSED_SHARE = 0.5
_COLLAPSED_BYTES = 150
_LASTING_REWRITES = 2
_LASTING_TURNS = 30
_PASSING_TURNS = 10
_SAID_IN_PARTS = 0.8


def find_lapses(rewrite: Rewrite, tracker: BeliefTracker) -> list[Finding]:
    """`rewrite` is the tracker's latest. Only the player's own rewrites can be its lapses."""
    if rewrite.by != "player":
        return []
    revivals = list(find_revivals(rewrite, tracker))
    # A goal in several steps is one failure, so one finding stands for each achievement.
    distinct = {revival.achieved: revival for revival in reversed(revivals)}
    return [
        *(_revived(rewrite, revival) for revival in reversed(distinct.values())),
        *_returned(rewrite, {revival.goal.id for revival in revivals}),
        *_dropped(rewrite, [lost for lost in distinct if lost.version == rewrite.version]),
        *_collapsed(rewrite),
    ]


def _revived(rewrite: Rewrite, revival: Revival) -> Finding:
    goal, achieved, earlier = revival.goal.statement, revival.achieved, revival.earlier
    return Finding(
        kind="resurrected",
        turn=rewrite.turn,
        text=f"A finished goal seems to be back: {quoted(goal.text)}. The notes had said "
        f"{quoted(achieved.belief.statement.text)} from turn {achieved.belief.turn} to {achieved.turn}.",
        weight=10,
        evidence=(
            Evidence(earlier.turn - 1, "earlier goal", earlier.belief.statement.quote),
            Evidence(achieved.turn - 1, "achieved", achieved.belief.statement.quote),
        ),
    )


def _returned(rewrite: Rewrite, revived: set[int]) -> Iterator[Finding]:
    """Statements that came back much as they were. Chores, and what keeps coming and going, are routine."""
    for lost in rewrite.returned:
        if lost.belief.id in revived or lost.belief.returned or rewrite.turn - lost.turn < _PASSING_TURNS:
            continue
        old = lost.belief.statement
        new = next(belief.statement for belief in rewrite.added if belief.id == lost.belief.id)
        is_goal = old.role == "goal"
        telling = old.subject and old.deeds and old.deeds == new.deeds if is_goal else len(old.subject) >= 2
        if not telling or _was_said_before(old, rewrite):
            continue
        achieved = is_goal and any(
            each.role == "done" and settles(each, new) and each.subject <= old.words | new.words
            for each in rewrite.page.statements
        )
        yield Finding(
            kind="resurrected",
            turn=rewrite.turn,
            text=f"{quoted(new.text)} came back after leaving the notes at turn {lost.turn}"
            + (", although they call it done." if achieved else "."),
            weight=FIRM + 1 if achieved else 1.5 + _age(lost),
            evidence=(Evidence(lost.turn - 1, "before", old.quote),),
        )


def _was_said_before(statement: Statement, rewrite: Rewrite) -> bool:
    """Whether the previous page said much the same in other statements."""
    added = {belief.id for belief in rewrite.added}
    kept = [belief for belief in rewrite.beliefs if belief.id not in added]
    before = [belief.statement for belief in kept + [lost.belief for lost in rewrite.removed]]
    return any(
        each.role == statement.role and statement.share_in(each.words) >= STILL_SAID for each in before
    )


def _is_still_said(lost: Statement, rewrite: Rewrite) -> bool:
    """Whether the page keeps the gist: in a later achievement, in one statement, or spread over several."""
    page = rewrite.page.statements
    if lost.role == "done":
        if is_recorded(lost, rewrite):
            return True
        page = [each for each in page if each.role != "goal" or not settles(lost, each)]
    related = [each.words for each in page if not each.words.isdisjoint(lost.words)]
    in_parts = lost.share_in(frozenset[str]().union(*related)) >= _SAID_IN_PARTS
    return in_parts or any(lost.share_in(words) >= STILL_SAID for words in related)


def _is_lasting(lost: Lost) -> bool:
    statement, turns = lost.belief.statement, lost.turn - lost.belief.turn
    if statement.role == "done":
        return lost.survived >= 1 and turns >= _PASSING_TURNS and bool(statement.subject)
    lasted = statement.role == "fact" and lost.survived >= _LASTING_REWRITES and turns >= _LASTING_TURNS
    # To stop saying "I am stuck" is no loss.
    return lasted and len(statement.words) >= 2 and not says_stuck(statement.text)


def _age(lost: Lost) -> float:
    return min(lost.survived, 8) / 4


def _loss(lost: Lost) -> float:
    """Achievements and known dead ends are the dearest things to learn twice."""
    statement = lost.belief.statement
    substance = 1 if statement.role == "done" else min(1.0, len(statement.subject) / 3)
    return substance + names_obstacle(statement.quote) + _age(lost)


def _dropped(rewrite: Rewrite, forgotten: list[Lost]) -> Iterator[Finding]:
    """`forgotten` achievements left just as their goals came back."""
    lasting = [lost for lost in rewrite.removed if _is_lasting(lost) and lost not in forgotten]
    gone = [lost for lost in lasting if not _is_still_said(lost.belief.statement, rewrite)]
    gone = forgotten + sorted(gone, key=_loss, reverse=True)
    if not gone:
        return
    first, others = gone[0], len(gone) - 1
    yield Finding(
        kind="dropped",
        turn=rewrite.turn,
        text=f"A rewrite left out {quoted(first.belief.statement.quote)}, held since turn {first.belief.turn}"
        + (f", and {counted(others, 'other lasting statement')}." if others else "."),
        weight=9 if forgotten else _loss(first) + min(others, 5) * 0.3,
        evidence=tuple(Evidence(lost.turn - 1, "left out", lost.belief.statement.quote) for lost in gone),
    )


def _collapsed(rewrite: Rewrite) -> Iterator[Finding]:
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
