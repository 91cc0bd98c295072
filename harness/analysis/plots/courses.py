"""Each run turn by turn: its progress, and the size of its notes."""

from collections.abc import Callable, Sequence
from itertools import accumulate, cycle, repeat
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.measures import MILESTONES, OF_TRIALS, PLACES, progress_of
from harness.analysis.plots.canvas import OVER_THE_EDGE, Canvas

Steps = Sequence[tuple[int, float]]

# Every second mean is dashed, so that one which it covers still shows.
_DASHES: list[Any] = ["-", (0, (3, 1.5))]
_TITLES = {MILESTONES: "Milestones reached", PLACES: "Places seen"}


def progress(canvas: Canvas) -> Figure | None:
    def steps(run: RunFigures) -> Steps | None:
        measure = canvas.arms[run.arm].arm.measure
        last = {MILESTONES: run.reached, PLACES: run.places}.get(measure, run.final(measure))
        if measure in OF_TRIALS or last is None:
            return None
        made = progress_of(run, measure)
        return list(zip(made.gains, accumulate(made.amounts or repeat(1)), strict=False))

    measures = dict.fromkeys(arm.measure for arm in canvas.comparison.arms if arm.measure not in OF_TRIALS)
    title = " or ".join(_TITLES.get(measure, measure) for measure in measures)
    return _curves(canvas, title, steps, lambda run: run.observed)


def notes(canvas: Canvas) -> Figure | None:
    return _curves(canvas, "Characters in the notes", lambda run: run.notes_sizes, lambda run: run.turns)


def _curves(
    canvas: Canvas,
    title: str,
    steps: Callable[[RunFigures], Steps | None],
    length: Callable[[RunFigures], int],
) -> Figure | None:
    """A run for which `steps` are unknown has no curve."""
    curves = {run.path: found for run in canvas.runs if (found := steps(run)) is not None}
    if not any(value for curve in curves.values() for _, value in curve):
        return None
    key = [
        (
            Line2D([], [], color=colour, lw=1.8, ls=dashes),
            canvas.name(arm) + ("" if any(run.path in curves for run in runs) else " (unknown)"),
        )
        for (arm, colour, runs), dashes in zip(canvas.arms.values(), cycle(_DASHES))
    ]
    plot = canvas.new_plot(canvas.plot_height(), key)
    axes = plot.add_subplot()
    longest = max(length(run) for run in canvas.runs if run.path in curves)
    for (_, colour, runs), dashes in zip(canvas.arms.values(), cycle(_DASHES)):
        runs = [run for run in runs if run.turns and run.path in curves]
        # A won run keeps its score. The mean stops where the first of the others does.
        known = min((length(run) for run in runs if not run.won), default=longest)
        grid, lines = np.unique(np.linspace(0, known, 400).round()), []
        for run in runs:
            turns, values = np.array([(0, 0), *curves[run.path]]).T
            lines.append(values[np.searchsorted(turns, grid, side="right") - 1])
            turns, values = np.append(turns, max(length(run), turns[-1])), np.append(values, values[-1])
            axes.step(turns, values, where="post", color=colour, alpha=0.4, linewidth=0.6)
            axes.plot(turns[-1], values[-1], "*" if run.won else "|", color=colour, **OVER_THE_EDGE)
        if lines:
            axes.step(grid, np.mean(lines, axis=0), where="post", color=colour, lw=1.8, ls=dashes)
    caption = "Turns from the start. Thin: each run. Thick: the mean. Star: won."
    axes.set(
        title=canvas.label(title, 0.7), xlabel=canvas.label(caption, 0.8), xlim=(0, max(1, longest) * 1.01)
    )
    axes.set_ylim(min(0, *(value for curve in curves.values() for _, value in curve)), None)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    return plot
