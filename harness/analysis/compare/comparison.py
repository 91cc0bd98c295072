"""From the table of runs to arms, their figures, and what may be concluded."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from msgspec import Struct

from harness.analysis.compare.caveats import caveats
from harness.analysis.compare.conclusion import conclude
from harness.analysis.compare.contrasts import Contrast, Significance
from harness.analysis.compare.design import Axis, Design
from harness.analysis.compare.differences import Difference, differences
from harness.analysis.compare.figures import Measured, RunFigures
from harness.analysis.compare.grouping import group
from harness.analysis.compare.intervals import ALPHA
from harness.analysis.compare.line_costs import LineCost, line_costs
from harness.analysis.compare.means import ArmFigures, average
from harness.analysis.compare.measures import MIXED, Progress, choose_measure, common_horizon, progress_of
from harness.analysis.compare.trends import Trend
from harness.errors import InputError


class Comparison(Struct, frozen=True, kw_only=True):
    """`measure` is what the tests count, or `mixed` if that differs from game to game.

    `conclusion` and `caveats` are sentences, to be shown together.
    """

    verdict: Significance
    conclusion: list[str]
    caveats: list[str]
    measure: str
    alpha: float
    contrasts: list[Contrast]
    trends: list[Trend]
    lines: list[LineCost]
    axes: list[Axis]
    differences: list[Difference]
    arms: list[ArmFigures]
    runs: list[RunFigures]


def counted_by_arm(runs: Sequence[RunFigures]) -> dict[str, list[RunFigures]]:
    """The rows that means, tests and plots are made of."""
    arms = defaultdict(list)
    for run in runs:
        if run.counted:
            arms[run.arm].append(run.shared_part or run)
    return dict(arms)


def compare_measured(
    measured: Sequence[Measured], baseline: str | None = None, asked_measure: str | None = None
) -> Comparison:
    """Measuring reads every screenshot, so whoever compares again and again keeps what `measure` gave."""
    if not measured:
        raise InputError("There are no runs to compare.")
    runs, treatments = group(measured)
    arms = counted_by_arm(runs)
    courses = {each.figures.path: each.course for each in measured}
    design = Design({name: treatments[name] for name in arms})
    progress: dict[str, list[Progress]] = {}
    means = {}
    notes = []
    for game in dict.fromkeys(design.games.values()):
        own = {name: arm for name, arm in arms.items() if design.games[name] == game}
        chosen, found = choose_measure([run for arm in own.values() for run in arm], asked_measure)
        notes += [f"{game}: {note}" if game else note for note in found]
        for name, arm in own.items():
            tested = (run for run in arm if "imported" not in run.labels)
            progress[name] = [progress_of(run, chosen, courses[run.path]) for run in tested]
        horizon = common_horizon((run.observed, run.won) for name in own for run in progress[name])
        for name, arm in own.items():
            scores = [run.score(horizon) for run in progress[name] if run.lasts(horizon)]
            means[name] = average(arm, chosen, scores)
    contrasts, trends = design.test(progress, baseline)
    lines = line_costs(arms, treatments, {name: arm.measure for name, arm in means.items()})
    measures = {arm.measure for arm in means.values()}
    what = MIXED if len(measures) > 1 else measures.pop()
    verdicts = {each.verdict for each in contrasts} | {each.verdict for each in trends}
    return Comparison(
        verdict=min(verdicts, key=get_args(Significance).index, default="descriptive"),
        conclusion=conclude(contrasts, trends, lines, what),
        caveats=[*notes, *caveats(runs, courses, contrasts)],
        measure=what,
        alpha=ALPHA,
        contrasts=contrasts,
        trends=trends,
        lines=lines,
        axes=design.axes,
        differences=differences(arms),
        arms=[means[name] for name in arms],
        runs=runs,
    )
