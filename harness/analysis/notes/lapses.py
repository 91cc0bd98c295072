"""Finished goals that one rewrite brought back, and pages that it wiped. They need no hindsight."""

from collections.abc import Iterator

from harness.analysis.notes.beliefs import BeliefTracker, Rewrite
from harness.analysis.notes.findings import Evidence, Finding, quoted
from harness.analysis.notes.revivals import STILL_SAID, Revival, find_revivals, settles
from harness.analysis.notes.statements import Statement

_COLLAPSED_SHARE = 0.5
_COLLAPSED_BYTES = 150
_PASSING_TURNS = 10


def find_lapses(rewrite: Rewrite, tracker: BeliefTracker) -> list[Finding]:
    """`rewrite` is the tracker's latest. Only the player's own rewrites can be its lapses."""
    if rewrite.by != "player":
        return []
    revivals = list(find_revivals(rewrite, tracker))
    # A goal in several steps is one failure, so one finding stands for each achievement.
    distinct = list({revival.achieved: revival for revival in reversed(revivals)}.values())[::-1]
    return [
        *(_revived(rewrite, revival) for revival in distinct),
        *_set_although_done(rewrite, {revival.goal.id for revival in revivals}),
        *(_forgotten(rewrite, revival) for revival in distinct),
    ]


def is_collapse(rewrite: Rewrite) -> bool:
    # In bytes, so that a page of Chinese weighs about what its English would.
    before, after = len(rewrite.old_text.encode()), len(rewrite.text.encode())
    return after <= _COLLAPSED_SHARE * before and before - after >= _COLLAPSED_BYTES


def _revived(rewrite: Rewrite, revival: Revival) -> Finding:
    goal, achieved, earlier = revival.goal.statement, revival.achieved, revival.earlier
    return Finding(
        kind="resurrected",
        turn=rewrite.turn,
        text=f"A finished goal seems to be back: {quoted(goal.text)}. The notes had said "
        f"{quoted(achieved.belief.statement.text)} from turn {achieved.belief.turn} to {achieved.turn}.",
        weight=10,
        consequence="repeated_work",
        evidence=(
            Evidence(earlier.turn - 1, "earlier goal", earlier.belief.statement.quote),
            Evidence(achieved.turn - 1, "achieved", achieved.belief.statement.quote),
        ),
    )


def _forgotten(rewrite: Rewrite, revival: Revival) -> Finding:
    turn, quote = revival.achieved.turn, revival.achieved.belief.statement.quote
    return Finding(
        kind="dropped",
        turn=turn,
        text=f"A rewrite left out {quoted(quote)}.",
        weight=9,
        evidence=(Evidence(turn - 1, "left out", quote),),
    ).followed_by("repeated_work", f"Its goal was set again at turn {rewrite.turn}.")


def _set_although_done(rewrite: Rewrite, revived: set[int]) -> Iterator[Finding]:
    """Goals that came back beside their achievement. Chores, and what keeps coming and going, are routine."""
    for lost in rewrite.returned:
        if lost.belief.id in revived or lost.belief.returned or rewrite.turn - lost.turn < _PASSING_TURNS:
            continue
        old = lost.belief.statement
        new = next(belief.statement for belief in rewrite.added if belief.id == lost.belief.id)
        is_errand = old.role == "goal" and old.subject and old.deeds and old.deeds == new.deeds
        if not is_errand or _was_said_before(old, rewrite):
            continue
        if any(
            each.role == "done" and settles(each, new) and each.subject <= old.words | new.words
            for each in rewrite.page.statements
        ):
            yield Finding(
                kind="resurrected",
                turn=rewrite.turn,
                text=f"{quoted(new.text)} came back after leaving the notes at turn {lost.turn}, "
                "although they call it done.",
                weight=6,
                consequence="repeated_work",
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
