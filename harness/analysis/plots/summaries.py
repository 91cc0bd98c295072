"""Arms side by side: turns to each milestone, causes of wrong answers, and a panel for each column."""

from math import ceil

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harness.analysis.compare.figures import COLUMNS, Column, RunFigures
from harness.analysis.compare.means import reached_milestones
from harness.analysis.compare.measures import OF_TRIALS
from harness.analysis.notes.causes import CAUSES
from harness.analysis.plots.canvas import OVER_THE_EDGE, Canvas

_MOST_MILESTONES = 40
_PANEL_INCHES = 1.7
# None of them is an arm's colour.
_CAUSE_COLOURS = dict(zip(CAUSES, colormaps["Set3"]([4, 3, 5, 9, 6, 7, 8]), strict=True))
_UNITS = {"%": ", %", "$": ", USD"}


def milestones(canvas: Canvas) -> Figure | None:
    arms = [arm for arm in canvas.arms.values() if arm.milestones and arm.measure not in OF_TRIALS]
    names = reached_milestones(arms)[:_MOST_MILESTONES]
    if not names:
        return None
    key = [(canvas.name(arm.name), {"color": canvas.colours[arm.name], "lw": 3}) for arm in arms]
    plot = canvas.new_plot(1.1 + len(names) * max(0.45, 0.12 + 0.13 * len(arms)), key)
    axes = plot.add_subplot(title="Turns to each milestone")
    for index, arm in enumerate(arms):
        colour = canvas.colours[arm.name]
        scores = [score for run in canvas.runs[arm.name] for score in run.milestones or () if score.turn]
        for times in (times for times in arm.milestones if times.name in names):
            row = names.index(times.name) + 0.8 * ((index + 0.5) / len(arms) - 0.5)
            turns = np.array([score.turn for score in scores if score.name == times.name])
            axes.plot(turns, [row] * len(turns), "o", color=colour, alpha=0.7, ms=3.5, mew=0)
            if times.turns.value:
                axes.plot(times.turns.value, row, "|", color=colour, ms=9, mew=1.8)
            share = f"{times.reached}/{times.of}"
            edge = axes.get_yaxis_transform()
            axes.text(1.01, row, share, transform=edge, color=colour, va="center", size="small")
    _name_rows(axes, [canvas.label(name, 0.3) for name in names])
    axes.set_yticks(np.arange(len(names)) + 0.5, minor=True)
    axes.grid(axis="y", which="minor")
    axes.set_xlabel(canvas.label("Dot: a run. Bar: the median. Right: the runs that got there.", 0.55))
    return plot


def causes(canvas: Canvas) -> Figure | None:
    arms = {canvas.name(name): arm.wrong_by_cause for name, arm in canvas.arms.items() if arm.wrong_by_cause}
    colours = {cause: _CAUSE_COLOURS[cause] for cause in CAUSES if any(each[cause] for each in arms.values())}
    if not colours:
        return None
    key = [(cause.replace("_", " "), {"color": colour, "lw": 6}) for cause, colour in colours.items()]
    plot = canvas.new_plot(1.2 + 0.45 * len(arms), key)
    axes = plot.add_subplot(xlabel="Wrong answers in a run, by cause")
    reached = np.zeros(len(arms))
    for cause, colour in colours.items():
        counts = [each[cause] for each in arms.values()]
        axes.barh(range(len(arms)), counts, left=reached, color=colour, height=0.6)
        reached += counts
    _name_rows(axes, [canvas.label(name, 0.35) for name in arms])
    return plot


def panels(canvas: Canvas) -> Figure | None:
    drawn = [column for column in COLUMNS if _tells_something(column, canvas.all_runs)]
    if not drawn:
        return None
    rows = ceil(len(drawn) / max(1, round(canvas.look.width * 0.8 / _PANEL_INCHES)))
    across = ceil(len(drawn) / rows)
    names = [canvas.label(canvas.name(arm), 0.3) for arm in canvas.arms]
    lines = max(name.count("\n") + 1 for name in names)
    plot = canvas.new_plot(0.3 + rows * (0.8 + (0.12 + 0.16 * lines) * len(names)))
    for place, column in enumerate(drawn):
        scale = 100 if "%" in column.form else 1
        unit = "".join(name for sign, name in _UNITS.items() if sign in column.form)
        title = canvas.label(column.label.capitalize() + unit, 0.6 / across)
        axes = plot.add_subplot(rows, across, place + 1, title=title)
        for row, (arm, runs) in enumerate(canvas.runs.items()):
            values = [value * scale for value in _values(column, runs) if value is not None]
            spread = np.linspace(-0.25, 0, len(values))
            mean = canvas.arms[arm].mean(column)
            colour = canvas.colours[arm]
            axes.plot(values, row + spread, "o", color=colour, alpha=0.7, ms=3.5, mew=0, **OVER_THE_EDGE)
            if not values:
                absent = "unknown" if column.suits(runs[0]) else "-"
                axes.text(0.03, row, absent, transform=axes.get_yaxis_transform(), va="center", size="small")
            elif mean.value is not None:
                axes.plot(mean.value * scale, row + 0.2, "D", color=colour, ms=4, **OVER_THE_EDGE)
                if mean.low is not None and mean.high is not None:
                    axes.plot([mean.low * scale, mean.high * scale], [row + 0.2] * 2, color=colour, lw=1.4)
        _name_rows(axes, [""] * len(names) if place % across else names)
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=axes.get_xlim()[1] > 2))
    plot.supxlabel(canvas.label("Dot: a run. Diamond and line: the mean and its 95% interval.", 0.95))
    return plot


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(min(0, axes.dataLim.x0), None), ylim=(len(names) - 0.5, -0.5))
    axes.tick_params(axis="y", which="both", length=0)
    axes.grid(axis="x")


def _values(column: Column, runs: list[RunFigures]) -> list[float | None]:
    return [column.of(run) for run in runs if column.suits(run)]


def _tells_something(column: Column, runs: list[RunFigures]) -> bool:
    values = _values(column, runs)
    return any(values) and (len(values) == 1 or len(set(values)) > 1)
