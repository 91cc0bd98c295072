"""Means with their intervals, along an axis: the score against a varied field, and the forgetting curve."""

from collections import defaultdict
from itertools import cycle
from math import ceil

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from harness.analysis.compare.arms import as_number, shown
from harness.analysis.compare.design import Axis
from harness.analysis.compare.intervals import Interval
from harness.analysis.compare.measures import TRIALS, MeasureWords, wording
from harness.analysis.plots.canvas import MARKERS, OVER_THE_EDGE, Canvas, Style
from harness.analysis.trial_scores import CROSSED

BARS = " (bars: 95% intervals)"
# Values that span more than this factor go on a logarithmic axis.
WIDE = 4
# The share of the axis by which neighbouring series are moved apart, so that their intervals both show.
_DODGE = 0.025

# Means, by their places on the axis.
Curve = tuple[list[tuple[float, Interval]], Style]


def along(canvas: Canvas, axis: Axis) -> Figure:
    """A panel for each game. An arm with no number for the field, such as a ceiling, is a dashed level."""
    arms = {name: each.arm for name, each in canvas.arms.items()}
    numbers = {name: as_number(arm.varied[axis.field]) for name, arm in arms.items()}
    values = sorted({value for value in numbers.values() if value is not None})
    places = np.log2(values) if values[0] > 0 and values[-1] > WIDE * values[0] else np.array(values, float)
    games = defaultdict(list)
    key = []
    for (name, members), style in zip(axis.series.items(), canvas.styles(axis.series.values()), strict=True):
        first = arms[members[0]]
        games[first.conditions["ROM"]].append((members, style))
        levels = [arms[member] for member in members if numbers[member] is None]
        if len(levels) < len(members):
            key.append((canvas.name(first, name), style))
        key += [(canvas.name(arm), _level(style)) for arm in levels]
    plot = canvas.new_plot(canvas.plot_height * len(games), key)
    for row, (game, series) in enumerate(games.items(), 1):
        title = canvas.label(game, 0.7) if len(games) > 1 else ""
        axes = plot.add_subplot(len(games), 1, row, title=title)
        words = wording(arms[series[0][0][0]].measure)
        curves = []
        for members, style in series:
            means = []
            for member in members:
                score = arms[member].score
                if (value := numbers[member]) is not None:
                    means.append((places[values.index(value)], score))
                elif score.value is not None:
                    axes.axhline(score.value * words.scale, **_level(style))
            curves.append((means, style))
        axes.set_xticks(places, [f"{value:,g}" for value in values])
        axes.set(xlabel=axis.field + BARS, ylabel=canvas.label(words.axis, 0.5))
        draw_curves(axes, curves, np.ptp(places), words)
    return plot


def forgetting(canvas: Canvas) -> Figure | None:
    """Along a numeric field, each series has a panel, and the shade gives the value."""
    arms = {name: each.arm for name, each in canvas.arms.items() if each.arm.trials}
    shares = {name: arm.trials.by_handoffs for name, arm in arms.items() if arm.trials}
    crossed = [name for name in CROSSED if any(each[name].n for each in shares.values())]
    if len(crossed) < 2:
        return None
    if canvas.axes:
        axis = canvas.axes[0]
        series = {name: [arm for arm in each if arm in arms] for name, each in axis.series.items()}
        panels = {name: members for name, members in series.items() if members}
        in_order = sorted(arms.values(), key=lambda arm: as_number(arm.varied[axis.field]) or np.inf)
        labels = {arm.name: shown(arm.varied[axis.field]) for arm in in_order}
        title = axis.field + BARS
        styles = _shaded(list(dict.fromkeys(labels.values())))
    else:
        panels = {"": list(arms)}
        labels = {name: canvas.name(arm) for name, arm in arms.items()}
        title = ""
        styles = dict(zip(labels.values(), canvas.styles([name] for name in labels), strict=True))
    columns = min(len(panels), max(2, round(canvas.look.width / 2.5)))
    rows = ceil(len(panels) / columns)
    plot = canvas.new_plot(canvas.plot_height * (0.3 + 0.7 * rows), list(styles.items()))
    plot.legends[0].set_title(title)
    words = wording(TRIALS)
    for place, (name, members) in enumerate(panels.items()):
        axes = plot.add_subplot(rows, columns, place + 1)
        if len(panels) > 1:
            axes.set_title(canvas.label(canvas.name(arms[members[0]], name), 0.8 / columns))
        curves: list[Curve] = [
            (list(enumerate(shares[member][each] for each in crossed)), styles[labels[member]])
            for member in members
        ]
        draw_curves(axes, curves, len(crossed), words)
        axes.set_xticks(range(len(crossed)), crossed)
        axes.set_xlabel("Handoffs crossed" + (BARS if columns == 1 else ""))
        axes.set_ylabel("" if place % columns else words.axis)
        axes.tick_params(labelleft=not place % columns)
    return plot


def _shaded(labels: list[str]) -> dict[str, Style]:
    shades = colormaps["viridis"](np.linspace(0.88, 0.28, len(labels)))
    return {
        label: {"color": shade, "marker": marker}
        for label, shade, marker in zip(labels, shades, cycle(MARKERS))
    }


def _level(style: Style) -> Style:
    return {"color": style["color"], "ls": "--", "lw": 1}


def draw_curves(axes: Axes, curves: list[Curve], span: float, words: MeasureWords) -> None:
    scale = words.scale
    for index, (means, style) in enumerate(curves):
        shift = (index - (len(curves) - 1) / 2) * _DODGE * span
        known = sorted((at + shift, mean.value * scale) for at, mean in means if mean.value is not None)
        axes.plot([at for at, _ in known], [value for _, value in known], **style, **OVER_THE_EDGE)
        for at, mean in means:
            if mean.low is not None and mean.high is not None:
                bounds = [mean.low * scale, mean.high * scale]
                axes.plot([at + shift] * 2, bounds, "-_", color=style["color"], lw=0.8, ms=3.5, mew=0.8)
    most = words.bounds[1] * scale
    axes.set_ylim(min(0, axes.dataLim.y0), most if most < np.inf else None)
    axes.margins(x=0.06)
    axes.grid(axis="y")
