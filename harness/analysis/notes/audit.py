"""Where memory may have failed in a run, most important first."""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec.structs import replace

from harness.analysis.notes.causes import AnswerLog
from harness.analysis.notes.cues import names_obstacle
from harness.analysis.notes.entrenchment import find_entrenched
from harness.analysis.notes.false_claims import ClaimLog
from harness.analysis.notes.findings import Evidence, Finding, counted, first_and_last
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.losses import find_losses
from harness.analysis.notes.revisits import Revisits
from harness.analysis.notes.revivals import Revivals
from harness.analysis.notes.tracker import Rewrite, Stay
from harness.analysis.refusals import Refusal, RefusalLog
from harness.analysis.stalls import DESCRIPTIONS, Stall, StallLog
from harness.record.events import Call, Event, Number, Played
from harness.record.run import Run
from harness.referee.files import recorded_file

_FOLLOWS_WITHIN_TURNS = 40
_QUOTED_CHANGES = 3
_TELLING = ["goal", "fact", "done", "state"]


class Audit:
    """`add` takes one event at a time. Other reports share its `history`, `answers` and `stall_log`."""

    def __init__(self, run: Run, events: Iterable[Event] = ()) -> None:
        self.history = NotesHistory((), run.header.terms)
        self.answers = AnswerLog(self.history)
        file = recorded_file(run.header)
        self.stall_log = StallLog(run.png, file.score if file else None)
        self._claims = ClaimLog(file, self.history)
        self._has_trials = run.header.has_trials
        self._refusal_log = RefusalLog(run.header)
        self._revivals, self._revisits = Revivals(), Revisits()
        self._lapses: list[Finding] = []
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        rewrite, notes = self.history.add(event), self.history.tracker.texts["notes"]
        self.answers.add(event)
        self._claims.add(event)
        self._refusal_log.add(event)
        if rewrite and rewrite.part == "notes":
            self._lapses += self._revivals.add(rewrite)
        elif isinstance(event, Call) and event.role == "player":
            self._revisits.add(event, notes)
        elif isinstance(event, Number):
            self.stall_log.count(event)
        elif isinstance(event, Played) and not self._has_trials:
            self.stall_log.add(event, notes)

    def findings(self, *, all: bool = False) -> list[Finding]:
        """Those that had a consequence, and then with `all` the rest."""
        stalls, rewrites = self.stall_log.stalls, self.history.versions
        # A rewrite whose loss is known to have mattered is not reported a second time.
        answered = list(self.answers.findings())
        explained = {lapse.turn for lapse in (*answered, *self._lapses) if lapse.kind == "dropped"}
        losses = [loss for loss in find_losses(self.history) if loss.turn not in explained]
        guessed = [
            *self._lapses,
            *_before_stalls(losses, stalls),
            *(_stall_finding(stall, rewrites) for stall in stalls),
            *find_entrenched(self.history, stalls),
            *self._revisits.findings(),
        ]
        if self._has_trials:
            # The answers show what mattered, so the rest are only leads.
            guessed = [replace(finding, consequence=None) for finding in guessed]
        found = [*answered, *guessed, *_refusal_findings(self._refusal_log.refusals, rewrites)]
        found += self._claims.findings()
        shown = (finding for finding in found if all or finding.consequence)
        return sorted(shown, key=lambda finding: (not finding.consequence, -finding.weight, finding.turn))


def audit(run: Run, *, all: bool = False) -> list[Finding]:
    """Where memory failed, with a consequence in the record. `all` adds the leads that had none."""
    return Audit(run, run.events).findings(all=all)


def _refusal_findings(refusals: list[Refusal], rewrites: list[Rewrite]) -> list[Finding]:
    """One finding for all, which outranks every other once most writes are refused."""
    if not refusals:
        return []
    writes = len(refusals) + sum(rewrite.by == "player" for rewrite in rewrites)
    too_long = sum(refusal.too_long for refusal in refusals)
    finding = Finding(
        kind="refused",
        turn=refusals[0].turn,
        until=refusals[-1].turn,
        text=f"The rule refused {len(refusals):,} of {counted(writes, 'write')}, {too_long:,} as too long.",
        weight=2 + 20 * len(refusals) / writes,
        consequence="lost_write",
        evidence=first_and_last([Evidence(each.turn, "answered", each.answer) for each in refusals]),
    )
    return [finding]


def _before_stalls(losses: list[Finding], stalls: list[Stall]) -> list[Finding]:
    """Each stall is put down to one loss at most: the greatest of those shortly before it."""
    marked = list(losses)
    for stall in stalls:
        first, last = (
            bisect_right(losses, turn, key=lambda loss: loss.turn)
            for turn in (stall.start - _FOLLOWS_WITHIN_TURNS, stall.start)
        )
        index = max(range(first, last), key=lambda each: (losses[each].weight, each), default=None)
        if index is not None and not marked[index].consequence:
            marked[index] = losses[index].followed_by("stall", f"A stall began at turn {stall.start}.")
    return marked


def _routineness(stay: Stay) -> int:
    return -1 if names_obstacle(stay.fact.says) else _TELLING.index(stay.fact.role)


def _stall_finding(stall: Stall, rewrites: list[Rewrite]) -> Finding:
    text = f"Turns {stall.start} to {stall.end} seem to go nowhere: {DESCRIPTIONS[stall.cause]}."
    evidence: list[Evidence] = []
    if earlier := bisect_right(rewrites, stall.start, key=lambda rewrite: rewrite.turn):
        rewrite = rewrites[earlier - 1]
        text += f" The notes had last changed at turn {rewrite.turn}."
        for what, stays in ("written", rewrite.added), ("removed", rewrite.lost):
            telling = sorted(stays, key=_routineness)[:_QUOTED_CHANGES]
            evidence += [Evidence(rewrite.turn, what, stay.fact.says) for stay in telling]
    return Finding(
        kind="stall",
        turn=stall.start,
        until=stall.end,
        text=text,
        weight=4 + min(4.5, stall.turns / 60),
        consequence="stall",
        evidence=tuple(evidence),
    )
