"""What the player's rewrites of the notes left out, and which of it had to be learnt again."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from harness.analysis.notes.cues import names_obstacle
from harness.analysis.notes.facts import Fact
from harness.analysis.notes.findings import Finding, left_out, quoted
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.tracker import Rewrite

# What is back sooner than this was copied from the conversation, and not learnt again.
_RELEARNING_TURNS = 5
_COLLAPSED_BYTES = 150
_NAMED = 3
_TRIED = 8


def is_collapse(rewrite: Rewrite) -> bool:
    # In bytes, so that a page of Chinese weighs about what its English would.
    before, after = len(rewrite.old_text.encode()), len(rewrite.text.encode())
    return 2 * after <= before and before - after >= _COLLAPSED_BYTES


def shrinkage(rewrite: Rewrite) -> str:
    return f"The notes shrank from {len(rewrite.old_text):,} to {len(rewrite.text):,} characters"


def find_losses(history: NotesHistory) -> Iterator[Finding]:
    for rewrite in history.versions:
        if rewrite.by == "player" and rewrite.lost and (finding := _finding(history, rewrite)):
            yield finding


def _back_at(history: NotesHistory, rewrite: Rewrite, fact: Fact) -> int | None:
    """Several names and numbers outlast any rewording. A longer fact with the same words is another."""
    words = fact.particulars if len(fact.particulars) >= _NAMED else fact.words
    later = islice(history.with_words(words, rewrite.number), _TRIED)
    alike = (stay for stay in later if len(stay.fact.words) <= len(fact.words) + 2)
    return next((stay.turn for stay in alike if stay.part == "notes"), None)


def _is_excused(fact: Fact, rewrite: Rewrite) -> bool:
    """It was a dead end, or the same rewrite said something else on its topic."""
    is_replaced = not fact.value and any(fact.topic & stay.fact.topic for stay in rewrite.added)
    return is_replaced or names_obstacle(fact.says)


def _finding(history: NotesHistory, rewrite: Rewrite) -> Finding | None:
    # Goals and passing state are meant to leave the page.
    knowledge = (stay.fact for stay in rewrite.lost if stay.fact.role in ("fact", "done"))
    back = {fact: _back_at(history, rewrite, fact) for fact in knowledge if len(fact.words) > 1}
    relearnt = [fact for fact, turn in back.items() if turn and turn >= rewrite.turn + _RELEARNING_TURNS]
    gone = [fact for fact, turn in back.items() if not turn and not _is_excused(fact, rewrite)]
    quotes = [fact.says for fact in relearnt + gone]
    is_wiped = is_collapse(rewrite) or not rewrite.text.strip()
    restored = max(filter(None, back.values()), default=None) if is_wiped and not quotes else None
    if not quotes and not restored:
        return None
    finding = left_out(rewrite.turn, quotes, min(len(quotes), 5) / 5)
    if is_wiped:
        finding = replace(finding, kind="collapse", text=f"{shrinkage(rewrite)}.", weight=2 + finding.weight)
    if restored:
        return finding.followed_by("restored", f"The page was restored at turn {restored}.")
    if relearnt:
        what = quoted(quotes[0]) if quotes[1:] or is_wiped else "It"
        return finding.followed_by("relearning", f"{what} was written again at turn {back[relearnt[0]]}.")
    return finding
