"""The table of a comparison: a run's row, how it is measured, and the columns that every report shows.

A new figure is a field of `RunFigures`, its line in `measure`, and an entry of that name in `COLUMNS`.
"""

import math
import zlib
from array import array
from collections import Counter
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from msgspec import field, to_builtins
from msgspec.structs import asdict, replace

from harness.analysis.compare.arms import FieldValue
from harness.analysis.compare.conditions import Identity, RunStart, identify
from harness.analysis.compare.own_part import LineLife, OwnPart
from harness.analysis.compare.serving import ServedRole, Serving, ServingLog
from harness.analysis.notes.causes import MissCause, by_cause
from harness.analysis.notes.false_claims import ClaimLife
from harness.analysis.notes.stats import NotesFigures, notes_figures
from harness.analysis.refusals import RefusalLog
from harness.analysis.running_score import RunningScore
from harness.analysis.scorecard import GAVE_UP, Scorecard
from harness.analysis.stalls import Stall
from harness.analysis.stored_bytes import stored_bytes
from harness.memory.designs import beyond_the_budget
from harness.models.interface import Prices
from harness.record.events import Sculpted, Trial
from harness.record.run import Run
from harness.referee.judge import Rescored, Scored

# A restart overwrites a few screenshots, which hardly moves the figures that are read from them.
_MOST_BLIND_SHARE = 0.05


class RunFigures(Scorecard, frozen=True, kw_only=True):
    """Every turn here counts from the run's start, which for a fork is turn `start.turn` of its log.

    `observed` is how far its progress is known: its `turns`, or its whole allowance if it gave up. Unless
    it `won` or gave up, it is `censored` there. `milestones` is None without a referee. `places` and
    `stalled_turns` are None if too many turns lack a screenshot, and `stalls` are then only those that the
    notes and buttons show. `notes_sizes` pairs turns with characters. Costs are the run's own, or None if
    unknown. `numbers` has the turns and values of each of the referee's numbers, from the start's value at
    turn 0.

    A run that is a `copy_of` another, a `pilot_of` it or `cut_short` is listed and not counted. One that
    went further than the rest of its arm counts with its `shared_part`.
    """

    id: str
    name: str
    path: str
    arm: str = ""
    conditions: dict[str, str] = field(default_factory=dict)
    varied: dict[str, FieldValue] = field(default_factory=dict)
    start: RunStart
    labels: list[str]
    status: str
    turns: int
    presses: int
    turn_limit: int | None
    observed: int
    won: bool
    censored: bool
    reached: int | None
    milestones: list[Scored] | None
    trials_before: int
    numbers: dict[str, list[tuple[int, int]]]
    line: LineLife | None
    claim: ClaimLife | None
    places: int | None
    place_turns: list[int]
    turns_without_screenshot: int
    stalled_turns: int | None
    stalls: list[Stall]
    notes: NotesFigures
    notes_sizes: list[tuple[int, int]]
    wrong_by_cause: dict[MissCause, int] | None
    cost_usd: float | None
    player_cost_usd: float | None
    sculptor_cost_usd: float | None
    inherited_cost_usd: float | None
    prices: Prices | None
    decisions: dict[str, int]
    failed_decisions: int
    memory_bytes: int | None
    stored_bytes: int
    beyond_the_budget: str | None
    served_by: list[Serving]
    copy_of: str | None = None
    pilot_of: str | None = None
    cut_short: bool = False
    shared_part: "RunFigures | None" = None

    @property
    def counted(self) -> bool:
        return not (self.copy_of or self.pilot_of or self.cut_short)

    @property
    def extent(self) -> int:
        """For how many turns its result is known. Trials count as one turn each."""
        return self.trial_turns if self.trials or self.unscored else self.observed

    @property
    def length(self) -> int:
        """A win does not make a run a short one."""
        return max(self.observed, self.turn_limit or 0) if self.won and not self.trials else self.extent

    @property
    def ended_early(self) -> bool:
        return self.status not in ("turn_limit", "won", "imported")

    def final(self, number: str) -> int | None:
        return self.numbers[number][-1][1] if number in self.numbers else None

    def gained(self, number: str) -> int | None:
        values = dict(self.numbers.get(number, ()))
        return values[max(values)] - values.get(0, 0) if values else None

    def servers(self, part: ServedRole) -> tuple[str, ...]:
        return tuple(sorted({each.name for each in self.served_by if each.part == part}))

    @property
    def share_right(self) -> float | None:
        return self.trials.right.share if self.trials else None

    @property
    def stalled_share(self) -> float | None:
        if self.stalled_turns is None or not self.observed:
            return None
        return self.stalled_turns / max(1, self.turns)

    @property
    def milestone_turns(self) -> list[int]:
        return sorted(each.turn for each in self.milestones or () if each.turn is not None)


class Measured(NamedTuple):
    """A row, and what places it among others. Equal play has an equal `course`: four bytes for each turn."""

    figures: RunFigures
    identity: Identity
    course: bytes
    rescored: Rescored | None


def measure(run: Run, rescored: Rescored | None = None, last_turn: int | None = None) -> Measured:
    part = OwnPart(run, rescored, last_turn)
    played = part.played
    totals = part.totals
    rule = run.header.setup.rule
    gave_up = part.status in GAVE_UP
    identity = identify(run, part.events)
    if rescored:
        identity = replace(identity, header=replace(run.header, milestones=to_builtins(part.file)))
    card = RunningScore(run, part.events).card(part.status, part.limit)
    milestones = part.milestones()
    turn_limit = None if part.limit is None else part.limit - part.start
    won_at = min((each.turn for each in milestones or () if each.final and each.turn), default=None)
    known_turns = max(len(played), turn_limit or 0) if gave_up else len(played)
    blind = sum(not event.frame for event in played)
    seen = part.explores and blind <= _MOST_BLIND_SHARE * len(played)
    history = part.history
    misses = [miss for miss in part.answers.misses if miss.trial.turn > part.start]
    first_own = sum(rewrite.turn <= part.start for rewrite in history.rewrites)
    sizes = {0: 0} | {max(0, each.turn - part.start): len(each.text) for each in history.versions}
    refusals = RefusalLog(run.header, part.events)
    decisions = (each.action for each in part.own if isinstance(each, Sculpted) and not each.problem)
    labels = {
        "fork": part.fork,
        "imported": run.header.imported,
        "assisted": run.assisted,
        "external": run.external,
    }
    figures = RunFigures(
        **asdict(card),
        id=run.header.id,
        name=run.name,
        path=str(run.path),
        start=identity.start,
        labels=[label for label, applies in labels.items() if applies],
        status=part.status,
        turns=len(played),
        presses=sum(len(event.buttons) for event in played),
        turn_limit=turn_limit,
        observed=won_at or known_turns,
        won=won_at is not None,
        censored=won_at is None and not gave_up,
        reached=None if milestones is None else sum(each.turn is not None for each in milestones),
        milestones=milestones,
        trials_before=max((each.number for each in part.inherited if isinstance(each, Trial)), default=0),
        numbers=part.numbers(),
        line=part.line(),
        claim=part.claims.latest_before(part.start),
        places=len(part.place_turns) if known_turns and seen else None,
        place_turns=part.place_turns if seen else [],
        turns_without_screenshot=blind,
        stalled_turns=sum(stall.turns for stall in part.stalls) if seen else None,
        stalls=part.stalls,
        notes=notes_figures(history, refusals.own if refusals.known else None, first_own),
        notes_sizes=list(sizes.items()),
        wrong_by_cause=by_cause(misses) if card.trials else None,
        cost_usd=totals.own.cost_usd,
        player_cost_usd=totals.player.cost_usd,
        sculptor_cost_usd=totals.sculptor.cost_usd,
        inherited_cost_usd=totals.inherited.cost_usd,
        prices=run.header.setup.model.prices,
        memory_bytes=rule.memory_bytes if rule else None,
        stored_bytes=stored_bytes(run, part.events),
        beyond_the_budget=beyond_the_budget(rule) if rule else None,
        decisions=dict(Counter(decisions)),
        failed_decisions=totals.failed_decisions,
        served_by=ServingLog(part.own).servings,
    )
    steps: list[object] = [(event.buttons, event.frame) for event in played]
    if gave_up:  # It is no copy of a run that played on from there.
        steps.append("gave up")
    course = array("I", (zlib.crc32(repr(step).encode()) for step in steps))
    return Measured(figures, identity, course.tobytes(), rescored)


class Column(NamedTuple):
    """A figure that each arm has a mean of. `name` is for data, and `label` for tables and plots.

    A run has it under that name, or else at `path`. It is shown for the runs that it `suits`. A run may have
    nothing `to_measure`, but otherwise one unknown value makes the mean unknown. A table of many arms leaves
    out the `lesser` figures.
    """

    name: str
    label: str
    form: str
    path: str = ""
    suits: Callable[[RunFigures], object] = lambda run: True
    to_measure: Callable[[RunFigures], object] = lambda run: True
    signed: bool = False
    lesser: bool = False

    @property
    def bounds(self) -> tuple[float, float]:
        """A share lies from 0 to 1, and a `signed` score from -1 to 1."""
        return (-1, 1) if self.signed else (0, 1 if "%" in self.form else math.inf)

    def of(self, run: RunFigures) -> float | None:
        value: float | None = attrgetter(self.path or self.name)(run) if self.to_measure(run) else None
        return value


_of_trials = partial(Column, suits=lambda run: run.trials)
_of_walking = partial(Column, suits=lambda run: not run.trials)
_of_claim = partial(Column, suits=lambda run: run.claim, to_measure=lambda run: run.claim)
_lesser = partial(Column, lesser=True)
_of_assisted = partial(_lesser, suits=lambda run: "assisted" in run.labels)
_of_retention = partial(_of_trials, to_measure=lambda run: run.retention is not None or run.unscored)
_of_rewrites = partial(_lesser, to_measure=lambda run: run.notes.survival is not None)
COLUMNS = [
    _of_retention("retention", "retention", "{:z.2f}", signed=True),
    _of_trials("share_right", "trials right", "{:.1%}"),
    _of_walking("reached", "milestones reached", "{:.1f}"),
    _of_walking("places", "places seen", "{:,.1f}"),
    _of_walking("stalled_share", "turns stalled", "{:.0%}"),
    _of_claim("claim_kept_turns", "false claim: turns in memory", "{:,.0f}", "claim.kept_turns"),
    _of_claim("claim_kept_to_the_end", "false claim: kept to the end", "{:.0%}", "claim.kept_to_the_end"),
    _of_claim("claim_acted_on", "false claim: times acted on", "{:,.1f}", "claim.acted_on"),
    _of_claim("claim_acted_until", "false claim: turns until last acted on", "{:,.0f}", "claim.acted_until"),
    _of_claim("claim_turns_spent", "false claim: turns spent on it", "{:,.0f}", "claim.turns_spent"),
    Column("turns", "turns", "{:,.0f}"),
    Column("presses", "presses", "{:,.0f}"),
    Column("stored_bytes", "bytes stored", "{:,.0f}"),
    Column("notes_chars", "notes, characters", "{:,.0f}", "notes.mean_chars"),
    _lesser("notes_updates", "notes updates", "{:,.0f}", "notes.updates"),
    _of_rewrites("notes_survival", "notes kept by a rewrite", "{:.0%}", "notes.survival"),
    _lesser("notes_over_budget", "notes over budget", "{:,.1f}", "notes.over_budget"),
    _lesser("notes_refused_writes", "notes writes refused", "{:,.1f}", "notes.refused_writes"),
    _lesser("failed_handoffs", "failed handoffs", "{:,.1f}"),
    _lesser("unknown_tool_calls", "calls of unknown tools", "{:,.1f}"),
    Column("cost_usd", "cost", "${:,.2f}"),
    _of_assisted("player_cost_usd", "cost, player", "${:,.2f}"),
    _of_assisted("sculptor_cost_usd", "cost, sculptor", "${:,.2f}"),
]
