"""Means with their intervals, along an axis: the score against a varied field, and the forgetting curve."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from harness.analysis.compare.arms import shown
from harness.analysis.compare.comparison import Axis
from harness.analysis.compare.intervals import Interval
from harness.analysis.compare.means import ArmFigures
from harness.analysis.compare.measures import TRIALS, wording
from harness.analysis.plots.canvas import COLOURS, MARKERS, OVER_THE_EDGE, Canvas
from harness.analysis.trial_scores import CROSSED

_LEVEL: dict[str, Any] = {"ls": "--", "lw": 1}
# Values that span more than this factor go on a logarithmic axis.
_WIDE = 4
# The share of the axis by which neighbouring series are moved apart, so that their intervals both show.
_DODGE = 0.025

Style = dict[str, Any]


def along(canvas: Canvas, axis: Axis) -> Figure:
    """A panel for each game. An arm with no number for the field, such as a ceiling, is a dashed level."""
    values = sorted({value for arm in canvas.comparison.arms if (value := _number(arm, axis)) is not None})
    places = np.log2(values) if values[0] > 0 and values[-1] > _WIDE * values[0] else np.array(values, float)
    games: defaultdict[str, list[tuple[list[ArmFigures], Style]]] = defaultdict(list)
    key = []
    for (name, members), style in zip(axis.series.items(), _styles(), strict=False):
        arms = [canvas.arms[member].arm for member in members]
        games[arms[0].conditions["ROM"]].append((arms, style))
        levels = [arm for arm in arms if _number(arm, axis) is None]
        if levels != arms:
            key.append((Line2D([], [], **style), canvas.name(arms[0], name)))
        key += [(Line2D([], [], color=style["color"], **_LEVEL), canvas.name(arm)) for arm in levels]
    plot = canvas.new_plot(canvas.plot_height() * len(games), key)
    for row, (game, series) in enumerate(games.items()):
        axes = plot.add_subplot(
            len(games), 1, row + 1, title=canvas.label(game, 0.7) if len(games) > 1 else ""
        )
        words = wording(series[0][0][0].measure)
        for index, (arms, style) in enumerate(series):
            shift = (index - (len(series) - 1) / 2) * _DODGE * np.ptp(places)
            points = []
            for arm in arms:
                if (value := _number(arm, axis)) is not None:
                    points.append((places[values.index(value)] + shift, arm.score))
                elif arm.score.value is not None:
                    axes.axhline(arm.score.value * words.scale, color=style["color"], **_LEVEL)
            _curve(axes, points, words.scale, style)
        axes.set_xticks(places, [f"{value:,g}" for value in values])
        axes.set(xlabel=f"{axis.field} (bars: 95% intervals)", ylabel=canvas.label(words.axis, 0.5))
        _finish(axes, words.bounds[1] * words.scale)
    return plot


def forgetting(canvas: Canvas) -> Figure | None:
    """Along a numeric field, each series has a panel, and the shade gives the value."""
    arms = {name: shown.arm for name, shown in canvas.arms.items() if shown.arm.trials}
    crossed = [
        name
        for name in CROSSED
        if any(arm.trials and arm.trials.by_handoffs[name].n for arm in arms.values())
    ]
    if len(crossed) < 2:
        return None
    panels = {"": list(arms)}
    labels = {name: canvas.name(arm) for name, arm in arms.items()}
    title = ""
    styles = dict(zip(labels.values(), _styles(), strict=False))
    if canvas.comparison.axes:
        axis = canvas.comparison.axes[0]
        panels = {
            name: own for name, each in axis.series.items() if (own := [arm for arm in each if arm in arms])
        }
        labels, title = (
            {name: shown(arm.varied[axis.field]) for name, arm in arms.items()},
            f"{axis.field} (bars: 95% intervals)",
        )
        in_order = dict.fromkeys(
            labels[name] for name in sorted(arms, key=lambda name: _number(arms[name], axis) or np.inf)
        )
        shades = colormaps["viridis"](np.linspace(0.88, 0.28, len(in_order)))
        styles = {
            label: {"color": shade, "marker": marker, "ms": 3, "lw": 1.2}
            for label, shade, marker in zip(in_order, shades, cycle(MARKERS))
        }
    columns = min(len(panels), max(2, round(canvas.look.width / 2.5)))
    rows = -(-len(panels) // columns)
    key = [(Line2D([], [], **style), label) for label, style in styles.items()]
    plot = canvas.new_plot(canvas.plot_height() * (0.3 + 0.7 * rows), key)
    plot.legends[0].set_title(title)
    for place, (name, members) in enumerate(panels.items()):
        axes = plot.add_subplot(
            rows,
            columns,
            place + 1,
            title=canvas.label(canvas.name(arms[members[0]], name), 0.8 / columns) if len(panels) > 1 else "",
        )
        for index, member in enumerate(members):
            shares = arms[member].trials
            shift = (index - (len(members) - 1) / 2) * _DODGE * len(crossed)
            assert shares
            points = [(at + shift, shares.by_handoffs[each]) for at, each in enumerate(crossed)]
            _curve(axes, points, 100, styles[labels[member]])
        axes.set_xticks(range(len(crossed)), crossed)
        axes.set(ylabel="" if place % columns else wording(TRIALS).axis)
        axes.set_xlabel("Handoffs crossed" + " (bars: 95% intervals)" * (columns == 1))
        axes.tick_params(labelleft=not place % columns)
        _finish(axes, 100)
    return plot


def _number(arm: ArmFigures, axis: Axis) -> float | None:
    value = arm.varied[axis.field]
    return value if isinstance(value, int | float) else None


def _styles() -> Iterator[Style]:
    kinds = zip(cycle(COLOURS), cycle(MARKERS), cycle(["-", (0, (4, 1.5)), (0, (1, 1))]))
    return (
        {"color": colour, "marker": marker, "ls": line, "ms": 3, "lw": 1.2} for colour, marker, line in kinds
    )


def _curve(axes: Axes, points: Sequence[tuple[float, Interval]], scale: int, style: Style) -> None:
    known = sorted((place, mean.value * scale) for place, mean in points if mean.value is not None)
    axes.plot([place for place, _ in known], [value for _, value in known], **style, **OVER_THE_EDGE)
    for place, mean in points:
        if mean.low is not None and mean.high is not None:
            bounds = [mean.low * scale, mean.high * scale]
            axes.plot([place, place], bounds, "-_", color=style["color"], lw=0.8, ms=3.5, mew=0.8)


def _finish(axes: Axes, most: float) -> None:
    axes.set_ylim(min(0, axes.dataLim.y0), most if most < np.inf else None)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.margins(x=0.06)
    axes.grid(axis="y")
