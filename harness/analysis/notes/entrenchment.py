"""Beliefs that may have hardened: stamped as certain and left alone, or held while nothing moved."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.notes.beliefs import Belief, Rewrite
from harness.analysis.notes.cues import CERTAIN, RULE, SWEEPING, UNSURE, names_obstacle
from harness.analysis.notes.findings import Evidence, Finding, counted, quoted
from harness.analysis.notes.statements import Statement
from harness.analysis.notes.words import fold
from harness.analysis.stalls import Stall

_STAMPED_REWRITES = 3
_STAMPED_TURNS = 100
_LONG_STALL_TURNS = 80
# A belief may be written down only after the first few bumps. Any later, it is an effect of the stall.
_ONSET_TURNS = 20
_STAMP_WORDS = 2


class Life(Struct, kw_only=True):
    """One unbroken stay on the page of a belief that is certain, names an obstacle or lays down a rule."""

    first: Statement
    last: Statement
    start: int
    start_version: int
    end: int | None = None
    end_version: int | None = None
    certain: bool = False
    obstacle: bool = False


@lru_cache(maxsize=1024)
def _is_certain(text: str) -> bool:
    folded = fold(text)
    return CERTAIN.search(folded) and not UNSURE.search(folded)


def _is_bare_stamp(statement: Statement) -> bool:
    """Such as "This is confirmed", which speaks of the statement before it."""
    return (
        len(statement.words) <= _STAMP_WORDS and statement.role != "heading" and _is_certain(statement.text)
    )


class Convictions:
    def __init__(self) -> None:
        self._lives: list[Life] = []
        self._open: dict[int, Life] = {}
        self._wordings: dict[int, Statement] = {}
        self._version = 0

    def add(self, rewrite: Rewrite) -> None:
        self._version = rewrite.version
        for lost in rewrite.removed:
            self._wordings.pop(lost.belief.id, None)
            self._close(lost.belief, rewrite)
        for index, belief in enumerate(rewrite.beliefs):
            if self._wordings.get(belief.id) is not belief.statement:
                self._wordings[belief.id] = belief.statement
                stamps_another = index and _is_bare_stamp(belief.statement)
                self._follow(rewrite, index - 1 if stamps_another else index)

    def _close(self, belief: Belief, rewrite: Rewrite) -> None:
        if life := self._open.pop(belief.id, None):
            life.end, life.end_version = rewrite.turn, rewrite.version

    def _follow(self, rewrite: Rewrite, index: int) -> None:
        belief, following = rewrite.beliefs[index], rewrite.page.statements[index + 1 : index + 2]
        statement = belief.statement
        stamped = _is_certain(statement.quote) or any(map(_is_bare_stamp, following))
        certain = stamped and statement.role in ("fact", "goal")
        obstacle = statement.role in ("fact", "state") and names_obstacle(statement.quote)
        rule = statement.role == "fact" and RULE.search(fold(statement.text))
        life = self._open.get(belief.id)
        if life and (life.certain, life.obstacle) == (certain, obstacle):
            life.last = statement
            return
        self._close(belief, rewrite)
        if len(statement.words) >= 2 and (certain or obstacle or rule):
            self._open[belief.id] = life = Life(
                first=statement,
                last=statement,
                start=rewrite.turn,
                start_version=rewrite.version,
                certain=certain,
                obstacle=obstacle,
            )
            self._lives.append(life)

    def findings(self, stalls: list[Stall], last_turn: int) -> Iterator[Finding]:
        """Statements that were written together, under one label, are one finding.

        Many statements stand through any long stall, so only the weightiest is said to lead to it.
        """
        groups: dict[tuple[int, str | int], list[Life]] = {}
        for index, life in enumerate(self._lives):
            if (life.end or last_turn) - life.start >= _LONG_STALL_TURNS:
                label = life.first.label
                group = label if _is_certain(label) or names_obstacle(label) else index
                groups.setdefault((life.start_version, group), []).append(life)
        during: dict[Stall, list[Finding]] = {}
        for lives in groups.values():
            lives.sort(key=lambda life: -(life.end or last_turn))
            life, end = lives[0], lives[0].end or last_turn
            rewrites = (life.end_version or self._version + 1) - life.start_version - 1
            stall, stalled = _stalled(life, end, stalls)
            stamped = life.certain and rewrites >= _STAMPED_REWRITES and end - life.start >= _STAMPED_TURNS
            if stall and life.start <= stall.start + _ONSET_TURNS:
                during.setdefault(stall, []).append(_finding(lives, end, rewrites, stalled))
            elif stall or stamped:
                yield _finding(lives, end, rewrites, stalled)
        for found in during.values():
            first, *rest = sorted(found, key=lambda each: (-each.weight, each.turn))
            yield replace(first, consequence="stall")
            yield from rest


def _stalled(life: Life, end: int, stalls: list[Stall]) -> tuple[Stall | None, int]:
    """The longest stall that it stood through, and all its stalled turns. An old rule is no suspect."""
    overlaps = {
        stall: turns
        for stall in stalls
        if (turns := min(end, stall.end) - max(life.start, stall.start)) > 0
        and (life.certain or life.obstacle or life.start >= stall.start - _LONG_STALL_TURNS)
    }
    longest = max(overlaps, key=overlaps.__getitem__, default=None)
    return (
        (longest, sum(overlaps.values())) if longest and overlaps[longest] >= _LONG_STALL_TURNS else (None, 0)
    )


def _finding(lives: list[Life], end: int, rewrites: int, stalled: int) -> Finding:
    life = lives[0]
    held = f"{quoted(life.first.quote)} may have hardened: it " + (
        "was stamped as certain and stood" if life.certain else "stood"
    )
    stall = f", {stalled:,} turns of it stalled" if stalled else ""
    weight = 1 + 1.5 * life.certain + 1.5 * life.obstacle + min(6, stalled / 150)
    weight += 0.5 * SWEEPING.search(fold(life.first.text))
    evidence = [Evidence(each.start, "written", each.first.quote) for each in lives[1:]]
    if life.last.text != life.first.text:
        evidence.append(Evidence(end - 1 if life.end else end, "last wording", life.last.quote))
    return Finding(
        kind="entrenched",
        turn=life.start,
        until=end,
        text=f"{held} for {end - life.start:,} turns and {counted(rewrites, 'rewrite')}{stall}.",
        weight=weight,
        evidence=tuple(evidence),
    )
