"""One run in figures. A fork is measured by its own turns alone."""

import zlib
from array import array
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.compare.answers import TrialFigures, trial_figures
from harness.analysis.compare.arms import Value
from harness.analysis.compare.conditions import Identity, Start, identify
from harness.analysis.compare.lines import LineLife, line_life
from harness.analysis.compare.serving import Part, Serving, ServingLog
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.refusals import RefusalLog
from harness.analysis.notes.stats import NotesFigures, notes_figures
from harness.analysis.stalls import Stall, StallLog
from harness.memory.designs import beyond_the_budget
from harness.models.interface import Prices
from harness.record.events import Event, Forked, Milestone, Notes, Number, Played, Sculpted, Trial
from harness.record.run import Run
from harness.referee.judge import Referee, Rescored, Scored

# The player or its sculptor gave up. That is a result, where any other early end hides one.
GAVE_UP = ("terminated", "quit", "no_action")
# A restart overwrites a few screenshots, which hardly moves the figures that are read from them.
_MOST_BLIND_SHARE = 0.05


class RunFigures(Struct, frozen=True, kw_only=True):
    """Every turn here counts from the run's start, which for a fork is turn `start.turn` of its log.

    `observed` is how far its progress is known: its `turns`, or its whole allowance if it gave up. Unless
    it `won` or gave up, it is `censored` there. `milestones` is None without a referee. `places` and
    `stalled_turns` are None if too many turns lack a screenshot, and `stalls` are then only those that the
    notes and buttons show. `notes_sizes` pairs turns with characters. Costs are the run's own, or None if
    unknown. A run that is a `copy_of` another, or a `trial_of` it (a pilot), is listed and not counted.
    `numbers` has the turns and values of each of the referee's numbers, from the start's value at turn 0.
    """

    id: str
    name: str
    path: str
    arm: str = ""
    conditions: dict[str, str]
    varied: dict[str, Value] = {}
    start: Start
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
    trials: TrialFigures | None
    trials_before: int
    numbers: dict[str, list[tuple[int, int]]]
    line: LineLife | None
    places: int | None
    place_turns: list[int]
    turns_without_screenshot: int
    stalled_turns: int | None
    stalls: list[Stall]
    notes: NotesFigures
    notes_sizes: list[tuple[int, int]]
    cost_usd: float | None
    player_cost_usd: float | None
    sculptor_cost_usd: float | None
    inherited_cost_usd: float | None
    prices: Prices | None = None
    decisions: dict[str, int] = {}
    failed_decisions: int = 0
    memory_bytes: int | None = None
    beyond_the_budget: str | None = None
    served_by: list[Serving] = []
    copy_of: str | None = None
    trial_of: str | None = None

    @property
    def counted(self) -> bool:
        return not self.copy_of and not self.trial_of

    @property
    def length(self) -> int:
        """For how many turns its result is known. A win does not make a run a short one."""
        return max(self.observed, self.turn_limit or 0) if self.won else self.observed

    def final(self, number: str) -> int | None:
        return self.numbers[number][-1][1] if number in self.numbers else None

    def servers(self, part: Part) -> tuple[str, ...]:
        return tuple(sorted({each.name for each in self.served_by if each.part == part}))

    @property
    def stalled_share(self) -> float | None:
        return self.stalled_turns / self.turns if self.turns and self.stalled_turns is not None else None

    @property
    def milestone_turns(self) -> list[int]:
        return sorted(each.turn for each in self.milestones or () if each.turn is not None)


class Measured(Struct, frozen=True):
    """`course` has four bytes for each of the run's own turns, which equal play has equal."""

    figures: RunFigures
    created: float
    course: bytes
    identity: Identity


def measure(run: Run, rescored: Rescored | None = None) -> Measured:
    """`rescored` stands in for the run's own referee and milestones."""
    events = [event for event, _ in run.read()]
    own_from = max((index + 1 for index, event in enumerate(events) if isinstance(event, Forked)), default=0)
    inherited, own = events[:own_from], events[own_from:]
    fork = inherited[-1] if inherited and isinstance(inherited[-1], Forked) else None
    played = [event for event in own if isinstance(event, Played)]
    referee, judged = rescored or (Referee.of(run.header), events)
    identity = identify(run, inherited, referee.file if referee else None)
    start = identity.start
    scored = _score(referee, judged, start.turn)
    trials = trial_figures([event for event in own if isinstance(event, Trial)])
    won_at = min((each.turn for each in scored or () if each.final and each.turn), default=None)
    observed = len(played)
    turn_limit = run.limits.turns - start.turn if run.limits else None
    if run.status in GAVE_UP:
        observed = max(observed, turn_limit or 0)
    # A game of trials has one screen and no walking.
    explores = not (referee and referee.file.trials)
    place_turns, stalls = _explore(run, events, start.turn) if explores else ([], [])
    history = _own_notes(inherited, own, start.turn)
    refusals = RefusalLog(run.header, events)
    notes, totals = notes_figures(history, refusals.own if refusals.known else None), run.totals
    rule = run.header.setup.rule
    blind = sum(not event.frame for event in played)
    seen = explores and blind <= _MOST_BLIND_SHARE * len(played)
    labels = {
        "fork": bool(inherited),
        "imported": run.header.imported,
        "assisted": run.assisted,
        "external": run.external,
    }
    figures = RunFigures(
        id=run.header.id,
        name=run.name,
        path=str(run.path),
        conditions=identity.conditions,
        start=start,
        labels=[label for label, applies in labels.items() if applies],
        status=run.status,
        turns=len(played),
        presses=sum(len(event.buttons) for event in played),
        turn_limit=turn_limit,
        observed=won_at or observed,
        won=won_at is not None,
        censored=won_at is None and run.status not in GAVE_UP,
        reached=None if scored is None else sum(each.turn is not None for each in scored),
        milestones=scored,
        trials=trials,
        trials_before=next((event.number for event in reversed(inherited) if isinstance(event, Trial)), 0),
        numbers=_numbers(judged, start.turn),
        line=line_life(fork, own) if fork else None,
        places=len(place_turns) if played and seen else None,
        place_turns=place_turns if seen else [],
        turns_without_screenshot=blind,
        stalled_turns=sum(stall.turns for stall in stalls) if seen else None,
        stalls=stalls,
        notes=replace(notes, other_updates=notes.other_updates - 1),
        notes_sizes=[(rewrite.turn - start.turn, len(rewrite.text)) for rewrite in history.rewrites],
        cost_usd=totals.own.cost_usd,
        player_cost_usd=totals.player.cost_usd,
        sculptor_cost_usd=totals.sculptor.cost_usd,
        inherited_cost_usd=totals.inherited.cost_usd,
        prices=run.header.setup.model.prices,
        memory_bytes=rule.memory_bytes if rule else None,
        beyond_the_budget=beyond_the_budget(rule) if rule else None,
        decisions=dict(
            Counter(each.action for each in own if isinstance(each, Sculpted) and not each.problem)
        ),
        failed_decisions=totals.failed_decisions,
        served_by=ServingLog(own).servings,
    )
    course = array("I", (zlib.crc32(repr((event.buttons, event.frame)).encode()) for event in played))
    return Measured(figures, run.header.created, course.tobytes(), identity)


def _score(referee: Referee | None, judged: Sequence[Event], start: int) -> list[Scored] | None:
    if referee is None or not referee.file.goals:
        return None
    scored = referee.score([event for event in judged if isinstance(event, Milestone)], start)
    return [replace(each, turn=each.turn and each.turn - start) for each in scored]


def _numbers(judged: Sequence[Event], start: int) -> dict[str, list[tuple[int, int]]]:
    values: dict[str, dict[int, int]] = {}
    for event in judged:
        if isinstance(event, Number):
            values.setdefault(event.name, {})[max(0, event.turn - start)] = event.value
    return {name: list(by_turn.items()) for name, by_turn in values.items()}


def _explore(run: Run, events: list[Event], start: int) -> tuple[list[int], list[Stall]]:
    """A place that a fork's parent had seen is not new."""
    log, notes, places, place_turns = StallLog(run.png), "", 0, []
    for event in events:
        if isinstance(event, Notes):
            notes = event.text
        elif isinstance(event, Played):
            log.add(event, notes)
            before, places = places, log.places
            if places > before and event.turn > start:
                place_turns.append(event.turn - start)
    own = [stall for stall in log.stalls if stall.end > start]
    return place_turns, [Stall(max(1, each.start - start), each.end - start, each.cause) for each in own]


def _own_notes(inherited: list[Event], own: list[Event], start: int) -> NotesHistory:
    """Its first version is the page that the run began with, blank or not."""
    page = next((event.text for event in reversed(inherited) if isinstance(event, Notes)), "")
    return NotesHistory([Notes(turn=start, text=page, by="user"), *own])
