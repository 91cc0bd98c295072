"""Arms side by side, with a dot for each run: the turns to each milestone, and the other figures."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.intervals import Interval
from harness.analysis.compare.means import Arm
from harness.analysis.compare.scores import TRIALS
from harness.analysis.plots.canvas import OVER_THE_EDGE, Canvas

_MOST_MILESTONES = 40
_PANEL_INCHES = 1.7
_PANELS: list[tuple[str, Callable[[RunFigures], float | None], Callable[[Arm], Interval | None], int]] = [
    (
        "Trials right, %",
        lambda run: run.trials.right.share if run.trials else None,
        lambda arm: arm.trials.right if arm.trials else None,
        100,
    ),
    ("Milestones", lambda run: None if run.trials else run.reached, lambda arm: arm.reached, 1),
    ("Places seen", lambda run: run.places, lambda arm: arm.places, 1),
    ("Turns stalled, %", lambda run: run.stalled_share, lambda arm: arm.stalled_share, 100),
    ("Presses", lambda run: run.presses, lambda arm: arm.presses, 1),
    ("Notes updates", lambda run: run.notes.updates, lambda arm: arm.notes_updates, 1),
    ("Notes, characters", lambda run: run.notes.mean_chars, lambda arm: arm.notes_chars, 1),
    ("Writes refused", lambda run: run.notes.refused_writes, lambda arm: arm.notes_refused_writes, 1),
    ("Cost, USD", lambda run: run.cost_usd, lambda arm: arm.cost_usd, 1),
]


def milestones(canvas: Canvas) -> Figure | None:
    arms = [shown for shown in canvas.arms.values() if shown.arm.measure != TRIALS and shown.arm.milestones]
    reached = {times.name for arm, _, _ in arms for times in arm.milestones if times.reached}
    in_order = dict.fromkeys(times.name for arm, _, _ in arms for times in arm.milestones)
    names = [name for name in in_order if name in reached][:_MOST_MILESTONES]
    if not names:
        return None
    key = [(Line2D([], [], color=colour, lw=3), arm.name) for arm, colour, _ in arms]
    figure = canvas.figure(1.1 + len(names) * max(0.45, 0.12 + 0.13 * len(arms)), key)
    axes = figure.add_subplot()
    for index, (arm, colour, runs) in enumerate(arms):
        for times in (times for times in arm.milestones if times.name in names):
            row = names.index(times.name) + 0.8 * ((index + 0.5) / len(arms) - 0.5)
            turns = [s.turn for run in runs for s in run.milestones or () if s.name == times.name and s.turn]
            axes.plot(turns, [row] * len(turns), "o", color=colour, alpha=0.7, markersize=3.5, mew=0)
            if times.turns.value:
                axes.plot(times.turns.value, row, "|", color=colour, markersize=9, mew=1.8)
            share, edge = f"{times.reached}/{times.of}", axes.get_yaxis_transform()
            axes.text(1.01, row, share, transform=edge, color=colour, va="center", size="small")
    axes.set_yticks(range(len(names)), [canvas.label(name, 0.3) for name in names])
    axes.set_yticks(np.arange(len(names)) + 0.5, minor=True)
    axes.tick_params(axis="y", which="both", length=0)
    axes.grid(axis="y", which="minor")
    axes.set(title="Turns to each milestone", xlim=(0, None), ylim=(len(names) - 0.5, -0.5))
    axes.set_xlabel(canvas.label("Dot: a run. Bar: the median. Right: the runs that got there.", 0.55))
    return figure


def figures(canvas: Canvas) -> Figure | None:
    panels = [panel for panel in _PANELS if any(map(panel[1], canvas.runs))]
    if not panels:
        return None
    rows = -(-len(panels) // max(1, round(canvas.look.width * 0.8 / _PANEL_INCHES)))
    columns = -(-len(panels) // rows)
    names = [canvas.label(name, 0.3) for name in canvas.arms]
    lines = max(name.count("\n") + 1 for name in names)
    figure = canvas.figure(0.3 + rows * (0.7 + (0.12 + 0.16 * lines) * len(names)))
    for place, (title, of_run, of_arm, scale) in enumerate(panels):
        axes = figure.add_subplot(rows, columns, place + 1, title=title)
        for row, (arm, colour, runs) in enumerate(canvas.arms.values()):
            values = [value * scale for run in runs if run.turns and (value := of_run(run)) is not None]
            spread = np.linspace(-0.25, 0, len(values))
            axes.plot(values, row + spread, "o", color=colour, alpha=0.7, ms=3.5, mew=0, **OVER_THE_EDGE)
            if values and (mean := of_arm(arm)):
                _interval(axes, mean, scale, row + 0.2, colour)
            else:
                axes.text(
                    0.03, row, "unknown", transform=axes.get_yaxis_transform(), va="center", size="small"
                )
        axes.set_yticks(range(len(names)), [""] * len(names) if place % columns else names)
        axes.set(xlim=(0, None), ylim=(len(names) - 0.5, -0.5))
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=axes.get_xlim()[1] > 2))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
    figure.supxlabel(canvas.label("Dot: a run. Diamond and line: the mean and its 95% interval.", 0.95))
    return figure


def _interval(axes: Axes, interval: Interval, scale: int, row: float, colour: str) -> None:
    if interval.low is not None and interval.high is not None:
        axes.plot([interval.low * scale, interval.high * scale], [row, row], color=colour, linewidth=1.4)
    if interval.value is not None:
        axes.plot(interval.value * scale, row, "D", color=colour, markersize=4, **OVER_THE_EDGE)
