"""From runs to arms, their figures, and what may be concluded."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from harness.analysis.compare.caveats import Difference, caveats, differences
from harness.analysis.compare.conclusion import conclude
from harness.analysis.compare.contrasts import Contrast, Verdict
from harness.analysis.compare.design import Design
from harness.analysis.compare.figures import Measured, RunFigures, measure
from harness.analysis.compare.grouping import group
from harness.analysis.compare.intervals import ALPHA
from harness.analysis.compare.line_costs import LineCost, line_costs
from harness.analysis.compare.means import Arm, summarise
from harness.analysis.compare.scores import Progress, choose_measure, progress_of
from harness.analysis.compare.trends import Trend
from harness.errors import InputError
from harness.record.run import Run

MIXED = "mixed"


class Axis(Struct, frozen=True):
    """A numeric field that was varied, and the arms of each series along it."""

    field: str
    series: dict[str, list[str]]


class Comparison(Struct, frozen=True, kw_only=True):
    """`measure` is what the tests count, or `mixed` if that differs from game to game.

    `conclusion` and `caveats` are sentences, to be shown together.
    """

    verdict: Verdict
    conclusion: list[str]
    caveats: list[str]
    measure: str
    alpha: float
    contrasts: list[Contrast]
    trends: list[Trend]
    lines: list[LineCost]
    axes: list[Axis]
    differences: list[Difference]
    arms: list[Arm]
    runs: list[RunFigures]


def compare(runs: Sequence[Run]) -> Comparison:
    return compare_measured([measure(run) for run in runs])


def compare_measured(
    measured: Sequence[Measured], baseline: str | None = None, asked_measure: str | None = None
) -> Comparison:
    """Measuring reads every screenshot, so whoever compares again and again keeps what `measure` gave."""
    if not measured:
        raise InputError("There are no runs to compare.")
    runs, treatments = group(measured)
    courses = {each.figures.path: each.course for each in measured}
    arms: defaultdict[str, list[RunFigures]] = defaultdict(list)
    for run in runs:
        if run.counted:
            arms[run.arm].append(run)
    design = Design({name: treatments[name] for name in arms})
    measures, notes = _measures(arms, design.games, asked_measure)
    progress = {
        name: [
            progress_of(run, measures[name], courses[run.path])
            # Runs from one start pair up in this order, so the longest is never the one left over.
            for run in sorted(arm, key=lambda run: -run.length)
            if "imported" not in run.labels
        ]
        for name, arm in arms.items()
    }
    contrasts, trends = design.test(progress, baseline)
    lines, scores = line_costs(arms, treatments), _scores(progress, design.games)
    what = MIXED if len(set(measures.values())) > 1 else next(iter(measures.values()))
    verdicts = {each.verdict for each in contrasts} | {each.verdict for each in trends}
    order: list[Verdict] = ["differs", "no_difference_shown"]
    return Comparison(
        verdict=next((verdict for verdict in order if verdict in verdicts), "descriptive"),
        conclusion=conclude(contrasts, trends, lines, what),
        caveats=[*notes, *caveats(runs, courses, contrasts)],
        measure=what,
        alpha=ALPHA,
        contrasts=contrasts,
        trends=trends,
        lines=lines,
        axes=[Axis(field, design.series([field], over_games=False)) for field in design.numeric_fields],
        differences=differences(arms),
        arms=[summarise(name, arm, measures[name], scores[name]) for name, arm in arms.items()],
        runs=runs,
    )


def _measures(
    arms: Mapping[str, list[RunFigures]], games: Mapping[str, str], asked_for: str | None
) -> tuple[dict[str, str], list[str]]:
    """For each arm, the measure of its game."""
    chosen = {
        game: choose_measure([run for name in arms if games[name] == game for run in arms[name]], asked_for)
        for game in dict.fromkeys(games.values())
    }
    notes = [f"{game}: {note}" if game else note for game, (_, found) in chosen.items() for note in found]
    return {name: chosen[games[name]][0] for name in arms}, notes


def _scores(progress: Mapping[str, list[Progress]], games: Mapping[str, str]) -> dict[str, list[float]]:
    """Over one horizon for each game. A won run keeps its gains, and one that failed early is left out."""
    scores = {}
    for game in set(games.values()):
        own = {name: runs for name, runs in progress.items() if games[name] == game}
        every = [run for runs in own.values() for run in runs]
        longest = max((run.observed for run in every), default=0)
        horizon = min(
            (run.observed for run in every if not run.won and 2 * run.observed >= longest), default=longest
        )
        for name, runs in own.items():
            scores[name] = [
                run.score(horizon) for run in runs if horizon and (run.won or run.observed >= horizon)
            ]
    return scores
