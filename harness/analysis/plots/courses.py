"""Each run turn by turn: its progress, and the size of its notes."""

from collections.abc import Callable
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.measures import MILESTONES, PLACES, progress_of
from harness.analysis.plots.canvas import OVER_THE_EDGE, Canvas, Style

# By a run's path, its turns and values, if they are known.
Curves = dict[str, list[tuple[int, int]]]

# Every second mean is dashed, so that one which it covers still shows.
_DASHES = ["-", (0, (3, 1.5))]
_TITLES = {MILESTONES: "Milestones reached", PLACES: "Places seen"}


def progress(canvas: Canvas) -> Figure | None:
    curves = {}
    titles = {}
    for run in canvas.all_runs:
        measure = canvas.arms[run.arm].measure
        if {MILESTONES: run.reached, PLACES: run.places}.get(measure, run.final(measure)) is not None:
            titles[measure] = _TITLES.get(measure, measure)
            curves[run.path] = progress_of(run, measure).levels()
    return _curves(canvas, " or ".join(titles.values()), curves, lambda run: run.observed)


def notes(canvas: Canvas) -> Figure | None:
    curves = {run.path: run.notes_sizes for run in canvas.all_runs}
    return _curves(canvas, "Characters in the notes", curves, lambda run: run.turns)


def _curves(canvas: Canvas, title: str, curves: Curves, length: Callable[[RunFigures], int]) -> Figure | None:
    levels = [value for curve in curves.values() for _, value in curve]
    if not any(levels):
        return None
    key: list[tuple[str, Style]] = []
    for (arm, runs), dashes in zip(canvas.runs.items(), cycle(_DASHES)):
        unknown = "" if any(run.path in curves for run in runs) else " (unknown)"
        key.append((canvas.name(arm) + unknown, {"color": canvas.colours[arm], "lw": 1.8, "ls": dashes}))
    plot = canvas.new_plot(canvas.plot_height, key)
    axes = plot.add_subplot(title=canvas.label(title, 0.7))
    longest = max(length(run) for run in canvas.all_runs if run.path in curves)
    for runs, (_, style) in zip(canvas.runs.values(), key, strict=True):
        runs = [run for run in runs if run.turns and run.path in curves]
        colour = style["color"]
        # A won run keeps its score. The mean stops where the first of the others does.
        known = min((length(run) for run in runs if not run.won), default=longest)
        grid = np.unique(np.linspace(0, known, 400).round())
        lines = []
        for run in runs:
            turns, values = np.array([(0, 0), *curves[run.path]]).T
            lines.append(values[np.searchsorted(turns, grid, side="right") - 1])
            end = max(length(run), turns[-1])
            axes.step([*turns, end], [*values, values[-1]], where="post", color=colour, alpha=0.4, lw=0.6)
            axes.plot(end, values[-1], "*" if run.won else "|", color=colour, ms=6, **OVER_THE_EDGE)
        if lines:
            axes.step(grid, np.mean(lines, axis=0), where="post", **style)
    axes.set_xlabel(canvas.label("Turns from the start. Thin: each run. Thick: the mean. Star: won.", 0.8))
    axes.set(xlim=(0, max(1, longest) * 1.01), ylim=(min(0, *levels), None))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    return plot
