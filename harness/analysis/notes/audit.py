"""Where memory may have failed in a run, most important first."""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec.structs import replace

from harness.analysis.notes.beliefs import Belief, Rewrite
from harness.analysis.notes.cues import names_obstacle
from harness.analysis.notes.entrenchment import Convictions
from harness.analysis.notes.findings import Evidence, Finding, counted, quoted
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.lapses import find_lapses
from harness.analysis.notes.refusals import Refusal, RefusalLog
from harness.analysis.stalls import DESCRIPTIONS, Stall, StallLog
from harness.record.events import Event, Notes, Played
from harness.record.run import Run

_FOLLOWS_WITHIN_TURNS = 40
_QUOTED_CHANGES = 3
_TELLING = ["goal", "fact", "done", "state", "heading"]


class Audit:
    """`add` takes one event at a time. Its `history` and `stall_log` are there for other reports to share."""

    def __init__(self, run: Run, events: Iterable[Event] = ()) -> None:
        self.history = NotesHistory()
        self.stall_log = StallLog(run.png)
        self._refusal_log = RefusalLog(run.header)
        self._convictions = Convictions()
        self._lapses: list[Finding] = []
        self._turn = 0
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        self.history.add(event)
        self._refusal_log.add(event)
        if isinstance(event, Notes):
            rewrite = self.history.rewrites[-1]
            self._lapses += find_lapses(rewrite, self.history.tracker)
            self._convictions.add(rewrite)
        elif isinstance(event, Played):
            self._turn = event.turn
            self.stall_log.add(event, self.history.tracker.text)

    def findings(self) -> list[Finding]:
        stalls, rewrites = self.stall_log.stalls, self.history.rewrites
        returns = {
            (each.turn, each.quote): lapse.turn
            for lapse in self._lapses
            if lapse.kind == "resurrected"
            for each in lapse.evidence
        }
        found = [
            *(_near_stall(_needed_again(lapse, returns), stalls) for lapse in self._lapses),
            *(_stall_finding(stall, rewrites) for stall in stalls),
            *self._convictions.findings(stalls, self._turn),
            *_refusal_findings(self._refusal_log.refusals, rewrites),
        ]
        return sorted(found, key=lambda finding: (-finding.weight, finding.turn))


def audit(run: Run) -> list[Finding]:
    return Audit(run, run.events).findings()


def _refusal_findings(refusals: list[Refusal], rewrites: list[Rewrite]) -> list[Finding]:
    """One finding for all, which outranks every other once most writes are refused."""
    if not refusals:
        return []
    first, last = refusals[0], refusals[-1]
    writes = len(refusals) + sum(rewrite.by == "player" for rewrite in rewrites)
    too_long = sum(refusal.too_long for refusal in refusals)
    finding = Finding(
        kind="refused",
        turn=first.turn,
        until=last.turn,
        text=f"The rule refused {len(refusals):,} of {counted(writes, 'write')}, {too_long:,} as too long.",
        weight=2 + 20 * len(refusals) / writes,
        evidence=tuple(Evidence(each.turn, "answered", each.answer) for each in dict.fromkeys([first, last])),
    )
    return [finding]


def _needed_again(lapse: Finding, returns: dict[tuple[int, str], int]) -> Finding:
    """A loss matters more if it had to be made good, or if its goal came back."""
    for each in lapse.evidence if lapse.kind == "dropped" else ():
        if (turn := returns.get((each.turn, each.quote), 0)) > lapse.turn:
            text = f"{lapse.text} {quoted(each.quote)} came up again at turn {turn}."
            return replace(lapse, text=text, weight=lapse.weight + 1.5)
    return lapse


def _near_stall(lapse: Finding, stalls: list[Stall]) -> Finding:
    following = bisect_right(stalls, lapse.turn, key=lambda stall: stall.end)
    if following == len(stalls) or stalls[following].start - lapse.turn > _FOLLOWS_WITHIN_TURNS:
        return lapse
    start = stalls[following].start
    when = f"A stall began at turn {start}." if start >= lapse.turn else "The run was stalled at the time."
    return replace(
        lapse, text=f"{lapse.text} {when}", weight=lapse.weight + (1 if start >= lapse.turn else 0.5)
    )


def _routineness(belief: Belief) -> int:
    return -1 if names_obstacle(belief.statement.quote) else _TELLING.index(belief.statement.role)


def _stall_finding(stall: Stall, rewrites: list[Rewrite]) -> Finding:
    text = f"Turns {stall.start} to {stall.end} seem to go nowhere: {DESCRIPTIONS[stall.cause]}."
    evidence: list[Evidence] = []
    if earlier := bisect_right(rewrites, stall.start, key=lambda rewrite: rewrite.turn):
        rewrite = rewrites[earlier - 1]
        text += f" The notes had last changed at turn {rewrite.turn}."
        reworded = [each for each in rewrite.beliefs if each.reworded == rewrite.turn != each.returned]
        for what, beliefs in (
            ("written", rewrite.added + reworded),
            ("removed", [lost.belief for lost in rewrite.removed]),
        ):
            telling = sorted(beliefs, key=_routineness)
            evidence += [
                Evidence(rewrite.turn, what, each.statement.quote) for each in telling[:_QUOTED_CHANGES]
            ]
    return Finding(
        kind="stall",
        turn=stall.start,
        until=stall.end,
        text=text,
        weight=4 + min(4.5, stall.turns / 60),
        evidence=tuple(evidence),
    )
