"""A comparison as SVG. The ground is transparent and the ink mid-grey, so it suits light and dark pages."""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from harness.analysis.compare.comparison import Arm, Comparison, gains
from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.statistics import Interval

_WIDTH = 8.0
_INK = "#777c85"
_COLOURS = ("#2f8fd8", "#e08a00", "#12a37a", "#d160a0", "#8f73e0", "#dd5540", "#1aa5b8", "#94992a")
_STYLE = {
    # Text stays text, so that the reader's own fonts draw Chinese, and `$` starts no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "compare",
    "font.size": 9.5,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.w_pad": 0.1,
    "figure.constrained_layout.h_pad": 0.08,
    "grid.alpha": 0.2,
    "legend.frameon": False,
    **dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color", "grid.color"), _INK
    ),
}
_OVER_THE_EDGE: dict[str, Any] = {"clip_on": False, "in_layout": False}
# Matplotlib's settings are global.
_drawing = threading.Lock()


def draw(comparison: Comparison) -> dict[str, str]:
    """SVG text by name: `progress`, `milestones`, `figures` and `notes`, each if it has something to show."""
    plots = _Plots(comparison)
    makers = {
        "progress": plots.progress,
        "milestones": plots.milestones,
        "figures": plots.figures,
        "notes": plots.notes,
    }
    with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return {name: _svg(figure) for name, make in makers.items() if (figure := make())}


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", transparent=True, metadata=dict.fromkeys(("Date", "Creator")))
    return "<svg" + text.getvalue().partition("<svg")[2]


def _label(text: str, width: int) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text[: 3 * width])
    return textwrap.fill(printable, width if printable.isascii() else width * 2 // 3, max_lines=3)


class _Plots:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._runs = [run for run in comparison.runs if run.counted]
        self._arms = [
            (arm, colour, [run for run in self._runs if run.arm == arm.name])
            for arm, colour in zip(comparison.arms, cycle(_COLOURS))
        ]

    def progress(self) -> Figure | None:
        what = self._comparison.measure

        def steps(run: RunFigures) -> list[tuple[int, int]] | None:
            if (run.reached if what == "milestones" else run.places) is None:
                return None
            return [(turn, count) for count, turn in enumerate(gains(run, what), 1)]

        title = "Milestones reached" if what == "milestones" else "Places seen"
        return self._curves(title, steps, lambda run: run.observed)

    def notes(self) -> Figure | None:
        return self._curves("Characters in the notes", lambda run: run.notes_sizes, lambda run: run.turns)

    def _curves(
        self,
        title: str,
        steps: Callable[[RunFigures], Sequence[tuple[int, int]] | None],
        length: Callable[[RunFigures], int],
    ) -> Figure | None:
        """A run for which `steps` are unknown has no curve."""
        curves = {run.path: found for run in self._runs if (found := steps(run)) is not None}
        if not any(value for curve in curves.values() for _, value in curve):
            return None
        figure, axes = self._single(4.0, lambda run: run.path in curves)
        longest = max(length(run) for run in self._runs if run.path in curves)
        # Every second mean is dashed, so that one which it covers still shows.
        for (_, colour, runs), dashes in zip(self._arms, cycle(["-", (0, (3, 1.5))])):
            runs = [run for run in runs if run.turns and run.path in curves]
            # A won run keeps its score. The mean stops where the first of the others does.
            known = min((length(run) for run in runs if not run.won), default=longest)
            grid = np.unique(np.linspace(0, known, 400).round())
            lines = []
            for run in runs:
                turns, values = np.array([(0, 0), *curves[run.path]]).T
                lines.append(values[np.searchsorted(turns, grid, side="right") - 1])
                turns, values = np.append(turns, max(length(run), turns[-1])), np.append(values, values[-1])
                axes.step(turns, values, where="post", color=colour, alpha=0.5, linewidth=0.8)
                axes.plot(turns[-1], values[-1], "*" if run.won else "|", color=colour, **_OVER_THE_EDGE)
            if lines:
                axes.step(grid, np.mean(lines, axis=0), where="post", color=colour, lw=2.2, ls=dashes)
        axes.set(title=title, xlabel="Turns from the start. Thin: each run. Thick: the mean. Star: won.")
        axes.set(xlim=(0, max(1, longest) * 1.01), ylim=(0, None))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y")
        return figure

    def milestones(self) -> Figure | None:
        names = list(dict.fromkeys(t.name for arm, _, _ in self._arms for t in arm.milestones if t.reached))
        order = [each.name for run in self._runs for each in run.milestones or ()]
        names = sorted(names, key=order.index)[:40]
        if not names:
            return None
        count = len(self._arms)
        height = 1.1 + len(names) * max(0.3, 0.12 + 0.13 * count)
        figure, axes = self._single(height, lambda run: run.milestones is not None)
        for index, (arm, colour, runs) in enumerate(self._arms):
            for times in (times for times in arm.milestones if times.name in names):
                row = names.index(times.name) + 0.8 * ((index + 0.5) / count - 0.5)
                turns = [
                    s.turn for run in runs for s in run.milestones or () if s.name == times.name and s.turn
                ]
                axes.plot(turns, [row] * len(turns), "o", color=colour, alpha=0.7, markersize=4, mew=0)
                if times.turns.value:
                    axes.plot(times.turns.value, row, "|", color=colour, markersize=10, mew=2)
                share, edge = f"{times.reached}/{times.of}", axes.get_yaxis_transform()
                axes.text(1.01, row, share, transform=edge, color=colour, va="center", size=8)
        axes.set_yticks(range(len(names)), [_label(name, 30) for name in names])
        axes.set_yticks(np.arange(len(names)) + 0.5, minor=True)
        axes.tick_params(axis="y", which="both", length=0)
        axes.grid(axis="y", which="minor")
        axes.set(title="Turns to each milestone", xlim=(0, None), ylim=(len(names) - 0.5, -0.5))
        axes.set(xlabel="Dot: a run. Bar: the median, allowing for censoring. Right: runs that got there.")
        return figure

    def figures(self) -> Figure | None:
        every: list[tuple[str, Callable[[RunFigures], float | None], Callable[[Arm], Interval], int]] = [
            ("Milestones reached", lambda run: run.reached, lambda arm: arm.reached, 1),
            ("Places seen", lambda run: run.places, lambda arm: arm.places, 1),
            ("Turns stalled, %", lambda run: run.stalled_share, lambda arm: arm.stalled_share, 100),
            ("Notes updates", lambda run: run.notes.updates, lambda arm: arm.notes_updates, 1),
            ("Notes, characters", lambda run: run.notes.mean_chars, lambda arm: arm.notes_chars, 1),
            (
                "Notes writes refused",
                lambda run: run.notes.refused_writes,
                lambda arm: arm.notes_refused_writes,
                1,
            ),
            ("Cost, USD", lambda run: run.cost_usd, lambda arm: arm.cost_usd, 1),
        ]
        panels = [panel for panel in every if any(map(panel[1], self._runs))]
        if not panels:
            return None
        columns = len(panels) if len(panels) <= 3 else (len(panels) + 1) // 2
        rows = -(-len(panels) // columns)
        figure = Figure((_WIDTH, 0.3 + rows * (0.8 + 0.45 * len(self._arms))), layout="constrained")
        for place, (title, of_run, of_arm, scale) in enumerate(panels):
            axes = figure.add_subplot(rows, columns, place + 1, title=title)
            for row, (arm, colour, runs) in enumerate(self._arms):
                values = [value * scale for run in runs if run.turns and (value := of_run(run)) is not None]
                spread = np.linspace(-0.25, 0, len(values))
                axes.plot(values, row + spread, "o", color=colour, alpha=0.7, ms=4, mew=0, **_OVER_THE_EDGE)
                _interval(axes, of_arm(arm), scale, row + 0.2, colour)
                if not values:
                    axes.text(0.03, row, "unknown", transform=axes.get_yaxis_transform(), va="center", size=8)
            names = [_label(arm.name, 26) if place % columns == 0 else "" for arm, _, _ in self._arms]
            axes.set_yticks(range(len(names)), names)
            axes.set(xlim=(0, None), ylim=(len(names) - 0.5, -0.5))
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=axes.get_xlim()[1] > 2))
            axes.tick_params(axis="y", length=0)
            axes.grid(axis="x")
        figure.supxlabel("Dot: a run. Diamond and line: the mean and its 95% interval.", size=9.5)
        return figure

    def _single(self, height: float, known: Callable[[RunFigures], bool]) -> tuple[Figure, Axes]:
        labels = [
            _label(arm.name, 48) + ("" if any(map(known, runs)) else "\n(unknown)")
            for arm, _, runs in self._arms
        ]
        lines = sum(label.count("\n") + 1 for label in labels)
        figure = Figure((_WIDTH, height + 0.12 * lines), layout="constrained")
        handles = [Line2D([], [], color=colour, linewidth=3) for _, colour, _ in self._arms]
        figure.legend(handles, labels, loc="outside lower center", ncols=2)
        return figure, figure.add_subplot()


def _interval(axes: Axes, interval: Interval, scale: int, row: float, colour: str) -> None:
    if interval.low is not None and interval.high is not None:
        axes.plot([interval.low * scale, interval.high * scale], [row, row], color=colour, linewidth=1.6)
    if interval.value is not None:
        axes.plot(interval.value * scale, row, "D", color=colour, markersize=5, **_OVER_THE_EDGE)
