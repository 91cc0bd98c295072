"""What the player's rewrites left out, and which of it had to be learnt again."""

from collections import deque
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from harness.analysis.notes.beliefs import Rewrite
from harness.analysis.notes.claims import Claim, carried_over, particulars, read_claims
from harness.analysis.notes.cues import SWEEPING, names_obstacle, says_stuck
from harness.analysis.notes.findings import Evidence, Finding, counted, quoted
from harness.analysis.notes.lapses import is_collapse
from harness.analysis.notes.words import DEEDS, fold, words_of

# What is back sooner than this was copied from the conversation, and not learnt again.
_RELEARNING_TURNS = 5
_SAME_SHARE = 0.75
_NAMED = 3
_AWAITED_PER_WORD = 64


class Omission(Struct, gc=False):
    """A fact or an achievement that left the page. The `gist` is what must return for it to be `back`.

    It is `excused` if it was a dead end, or if the same rewrite said something else on its subject.
    """

    claim: Claim
    gist: frozenset[str]
    excused: bool
    back: int | None = None


class Loss(Struct):
    """A rewrite that left something out. `wiped` holds the page's claims if most of it went."""

    rewrite: Rewrite
    omissions: list[Omission]
    wiped: set[str]
    restored: int | None = None


class Losses:
    def __init__(self) -> None:
        self._losses: list[Loss] = []
        # Each omission waits under one word of its gist, so a rewrite looks at few of them.
        self._awaited: dict[str, deque[Omission]] = {}
        self._claims: list[Claim] = []
        self._wipe: Loss | None = None

    def add(self, rewrite: Rewrite) -> None:
        old, new = self._claims, read_claims(rewrite.text)
        self._claims = new
        if rewrite.by != "player":
            self._wipe = None
            if rewrite.by != "sculptor":
                self._awaited.clear()
            return
        places = carried_over(old, new)
        added = [claim for claim, place in zip(new, places, strict=True) if place is None]
        removed = [old[place] for place in sorted(set(range(len(old))).difference(places))]
        self._note_returns(added, rewrite.turn)
        omissions = list(_omissions(removed, added, new))
        wiped = is_collapse(rewrite) or not new
        if omissions or (wiped and removed):
            self._losses.append(Loss(rewrite, omissions, {claim.text for claim in removed if wiped}))
            self._wipe = self._losses[-1] if wiped else self._wipe
        for omission in omissions:
            word = min(omission.gist, key=lambda each: (len(self._awaited.get(each, ())), each))
            self._awaited.setdefault(word, deque(maxlen=_AWAITED_PER_WORD)).append(omission)

    def _note_returns(self, added: list[Claim], turn: int) -> None:
        for claim in added:
            terms = _terms(claim.text) if _is_knowledge(claim) else frozenset()
            for word in terms & self._awaited.keys():
                for omission in [each for each in self._awaited[word] if _restates(claim, terms, each)]:
                    omission.back = turn
                    self._awaited[word].remove(omission)
        if wipe := self._wipe:
            back = wipe.wiped.intersection(claim.text for claim in added)
            if len(back) >= _SAME_SHARE * len(wipe.wiped):
                wipe.restored, self._wipe = turn, None

    def findings(self) -> Iterator[Finding]:
        return filter(None, map(_finding, self._losses))


def _is_knowledge(claim: Claim) -> bool:
    """Goals and passing state are meant to leave the page."""
    return claim.statement.role in ("fact", "done")


def _names(text: str) -> frozenset[str]:
    """Its numbers, and its capitalised words that can be names. The sign keeps them apart from stems."""
    return frozenset(
        f"={each}"
        for each in particulars(text)
        if each[-1].isdigit() or (each.isascii() and len(each) > 1 and words_of(each) - DEEDS)
    )


@lru_cache(maxsize=1024)
def _terms(text: str) -> frozenset[str]:
    return words_of(text) | _names(text)


def _gist(claim: Claim) -> frozenset[str]:
    """Its names and numbers if it has several, since those outlast any rewording. Otherwise its subject."""
    names = _names(claim.text)
    if len(names) >= _NAMED:
        return names
    return claim.statement.subject.union(name for name in names if name[-1].isdigit())


def _restates(claim: Claim, terms: frozenset[str], omission: Omission) -> bool:
    """A longer statement that happens to hold the same words is another statement."""
    gist, old = omission.gist, omission.claim
    if not gist <= terms or claim.statement.negative != old.statement.negative:
        return False
    return gist == _names(old.text) or len(gist) >= _SAME_SHARE * len(claim.statement.subject)


def _is_complaint(text: str) -> bool:
    """To stop saying "I am stuck" or "nothing works" is no loss."""
    return says_stuck(text) or (SWEEPING.search(fold(text)) and names_obstacle(text))


def _omissions(removed: list[Claim], added: list[Claim], page: list[Claim]) -> Iterator[Omission]:
    gists = [(claim, _gist(claim)) for claim in removed if _is_knowledge(claim)]
    lines: dict[str, set[str]] = {}
    for claim in page if gists else ():
        lines.setdefault(claim.opening, set()).update(_terms(claim.text))
    topics = frozenset[str]().union(*(claim.statement.subject for claim in added))
    news = frozenset[str]().union(*(claim.statement.subject for claim in added if _is_knowledge(claim)))
    for claim, gist in gists:
        if len(gist) < 2 or _is_complaint(claim.text) or any(map(gist.issubset, lines.values())):
            continue
        # "The gate is open" brings "the gate is locked" up to date. A gist of names is never in `news`.
        if 2 * len(gist & news) < len(gist):
            replaced = not claim.statement.subject.isdisjoint(topics)
            yield Omission(claim, gist, replaced or names_obstacle(claim.statement.quote))


def _finding(loss: Loss) -> Finding | None:
    rewrite = loss.rewrite
    relearnt = [each for each in loss.omissions if (each.back or 0) >= rewrite.turn + _RELEARNING_TURNS]
    lost = relearnt + [each for each in loss.omissions if not (each.excused or each.back)]
    quotes = [each.claim.statement.quote for each in lost]
    if loss.wiped and (lost or loss.restored or not rewrite.text.strip()):
        text = f"The notes shrank from {len(rewrite.old_text):,} to {len(rewrite.text):,} characters."
    elif lost:
        others = f" and {counted(len(lost) - 1, 'other statement')}" if len(lost) > 1 else ""
        text = f"A rewrite left out {quoted(quotes[0])}{others}."
    else:
        return None
    finding = Finding(
        kind="collapse" if loss.wiped else "dropped",
        turn=rewrite.turn,
        text=text,
        weight=2 * bool(loss.wiped) + min(len(lost), 5) / 5,
        evidence=tuple(Evidence(rewrite.turn - 1, "left out", quote) for quote in quotes),
    )
    if loss.restored:
        return finding.followed_by("restored", f"The page was restored at turn {loss.restored}.")
    if relearnt:
        what = quoted(quotes[0]) if len(lost) > 1 or loss.wiped else "It"
        return finding.followed_by("relearning", f"{what} was written again at turn {relearnt[0].back}.")
    return finding
