"""The suite's score, from the same rows that `compare` reads."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.compare.figures import RunFigures, measure
from harness.analysis.compare.intervals import Interval, mean_interval
from harness.analysis.notes.causes import CAUSES, MissCause
from harness.analysis.scorecard import COMPLETE, GAVE_UP
from harness.models.hosts import PYTHON
from harness.record.events import Trial
from harness.record.header import Setup
from harness.record.run import Run
from harness.suite import definition as suite
from harness.suite.admission import Cell, cell_name, design_name, is_shipped

_LEAST_READ = 0.9


class Point(Struct, frozen=True):
    """The retention with one budget. `by_seed` is in the order of the result's seeds."""

    memory_bytes: int
    retention: Interval
    by_seed: list[float]


class Result(Struct, frozen=True, kw_only=True):
    """While any run is `unfinished` there is no score. `marks` are what must be said wherever it is cited.

    `read` is the share right of the questions whose answer was on the screen, and `wrong_by_cause` counts
    over all runs. A result is `checked` if it comes from a replay of all its runs.
    """

    suite: str = suite.NAME
    model: str
    rule: str
    seeds: list[int]
    retention: Interval | None = None
    curve: list[Point] = []
    read: float | None = None
    wrong_by_cause: dict[MissCause, int] | None = None
    cost_usd: float | None
    shortened: bool
    external: bool
    fresh_seeds: bool
    marks: dict[str, str]
    served_by: list[str] = []
    unfinished: dict[str, str]
    checked: bool = False
    path: str
    figure: str | None = None

    @property
    def runs(self) -> int:
        return len(self.seeds) * len(suite.BUDGETS)

    def __fspath__(self) -> str:
        return self.path


def score(runs: dict[Cell, Run], setup: Setup, seeds: range, path: str) -> Result:
    """`setup` is that of any one run. A seed counts once in the interval, as the mean over its budgets."""
    cells = list(product(seeds, suite.BUDGETS))
    costs = [runs[cell].totals.own.cost_usd for cell in cells if cell in runs]
    marks = dict(_marks_of_setup(setup, seeds))
    result = Result(
        model=setup.model.name + (f" at effort {setup.model.effort}" if setup.model.effort else ""),
        rule=design_name(setup),
        seeds=list(seeds),
        cost_usd=None if None in costs else sum(filter(None, costs), 0.0),
        shortened="shortened" in marks,
        external="external" in marks,
        fresh_seeds="fresh seeds" in marks,
        marks=marks,
        unfinished={cell_name(cell): why for cell in cells if (why := why_unfinished(runs.get(cell)))},
        path=path,
    )
    if result.unfinished:
        return result
    # Whatever its own turn limit was, a run counts as it would have with the suite's.
    rows = {cell: measure(runs[cell], last_turn=suite.TURNS).figures for cell in cells}
    if unscored := {
        cell_name(cell): str(row.unscored) for cell, row in rows.items() if row.retention is None
    }:
        return replace(result, unfinished=unscored)
    # Questions that a run never came to say nothing of its reading.
    trials = (event for cell in cells for event in runs[cell].events if isinstance(event, Trial))
    readings = [
        each.outcome == "right" for each in trials if each.kind == "read" and each.turn <= suite.TURNS
    ]
    return _with_score(result, rows, fmean(readings or [0]))


def seeds_of(runs: dict[Cell, Run]) -> range:
    """Those that a published result must have. Only the last may be missing, or the best could be picked."""
    last_seed = max(seed for seed, _ in runs)
    drawn = suite.seeds_around(last_seed)
    assert drawn
    return range(drawn[0], last_seed + 1)


def first_gap(runs: dict[Cell, Run]) -> str | None:
    """What keeps a published result from having a score."""
    for cell in product(seeds_of(runs), suite.BUDGETS):
        if why := why_unfinished(runs.get(cell)):
            return f"The run of {cell_name(cell)}: {why}."
    return None


def why_unfinished(run: Run | None) -> str | None:
    if run is None:
        return "missing"
    turns = run.totals.turns
    status = run.status
    has_ended = status in COMPLETE and (status != "turn_limit" or turns == suite.TURNS)
    return None if has_ended or turns > suite.TURNS else f"{status} after turn {turns} of {suite.TURNS}"


def _with_score(result: Result, rows: dict[Cell, RunFigures], read: float) -> Result:
    kept = {cell: row.retention or 0.0 for cell, row in rows.items()}
    by_budget = {budget: [kept[seed, budget] for seed in result.seeds] for budget in suite.BUDGETS}
    causes = sum((Counter(row.wrong_by_cause) for row in rows.values()), Counter[MissCause]())
    servers = sorted({name for row in rows.values() for name in row.servers("player")})
    return replace(
        result,
        retention=mean_interval([fmean(each) for each in zip(*by_budget.values(), strict=True)], -1, 1),
        curve=[Point(budget, mean_interval(each, -1, 1), each) for budget, each in by_budget.items()],
        read=read,
        wrong_by_cause={cause: causes[cause] for cause in CAUSES},
        served_by=servers,
        marks=result.marks | dict(_marks_of_play(list(rows.values()), read, servers)),
    )


def _marks_of_setup(setup: Setup, seeds: range) -> Iterator[tuple[str, str]]:
    model = setup.model
    assert setup.rule
    if len(seeds) < len(suite.SEEDS):
        yield "shortened", f"{len(seeds)} of the suite's {len(suite.SEEDS)} seeds were played."
    if seeds[0] != suite.SEEDS[0]:
        yield (
            "fresh seeds",
            "These are not the suite's seeds, so this is a check on a score and not one to cite.",
        )
    if model.provider == PYTHON:
        how = " It was told to stop after each window." if model.one_window else ""
        yield "external", f"The harness could not control what the player remembered.{how}"
    if model.own_address:
        yield "own server", "The requests went to an address that the user gave."
    if setup.rule.notebook_kind == "custom":
        yield "own notebook", "Its code is not in the runs, and could keep or add anything."
    elif not is_shipped(setup):
        yield "own rule", "It is not a shipped one. Read its words with `harness rules show RUN`."


def _marks_of_play(rows: list[RunFigures], read: float, servers: list[str]) -> Iterator[tuple[str, str]]:
    if read < _LEAST_READ:
        yield "poor reading", "The player missed what was on the screen, so its memory was not measured."
    if endings := [row.status for row in rows if row.status in GAVE_UP]:
        how = ", ".join(sorted(set(endings)))
        yield "gave up", f"{len(endings)} of {len(rows)} runs ended early ({how}). What they missed earns 0."
    if len(servers) > 1:
        yield "several models", f"The host said that it answered with {' and '.join(servers)}."
