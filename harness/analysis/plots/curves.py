"""Means with their intervals, along an axis: the score against a field or a price, and forgetting."""

from collections import defaultdict
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from harness.analysis.compare.arms import as_number
from harness.analysis.compare.design import ArmsBySeries, Axis
from harness.analysis.compare.intervals import Interval
from harness.analysis.compare.measures import TRIALS, MeasureWords, wording
from harness.analysis.plots.canvas import OVER_THE_EDGE, Canvas, Style
from harness.analysis.trial_scores import CROSSED

_BARS = " (bars: 95% intervals)"
# Values that span more than this factor go on a logarithmic axis.
_WIDE = 4
# The share of the axis by which neighbouring series are moved apart, so that their intervals both show.
_DODGE = 0.025

# Means, by their places on the axis.
Curve = tuple[list[tuple[float, Interval]], Style]


def along(canvas: Canvas, axis: Axis) -> Figure:
    """The score against a field that was varied."""
    numbers = {name: as_number(arm.varied[axis.field]) for name, arm in canvas.arms.items()}
    values = sorted({value for value in numbers.values() if value is not None})
    ticks = np.log2(values) if values[0] > 0 and values[-1] > _WIDE * values[0] else np.array(values, float)
    places = {name: ticks[values.index(value)] for name, value in numbers.items() if value is not None}
    plot = _scores(canvas, axis.series, places, axis.field, np.ptp(ticks))
    for axes in plot.axes:
        axes.set_xticks(ticks, [f"{value:,g}" for value in values])
    return plot


def against(canvas: Canvas, column: str, label: str) -> Figure | None:
    """The score against what it takes, which is the fair view of designs that no one budget bounds."""
    means = {name: getattr(arm, column).value for name, arm in canvas.arms.items()}
    places = {name: mean for name, mean in means.items() if mean is not None}
    if len({*places.values()}) < 2 or len({arm.conditions["ROM"] for arm in canvas.arms.values()}) > 1:
        return None
    plot = _scores(canvas, canvas.series, places, label, span=0)
    least = min(filter(None, places.values()))
    if max(places.values()) > _WIDE * least:
        # The scale is linear next to 0, where a design with no memory or no cost stands.
        plot.axes[0].set_xscale("symlog", linthresh=least, linscale=0.3)
        plot.axes[0].xaxis.set_major_formatter("{x:,.10g}")
    return plot


def _scores(
    canvas: Canvas, series: ArmsBySeries, places: dict[str, float], label: str, span: float
) -> Figure:
    """A panel for each game. An arm with no place on the axis, such as a ceiling, is a dashed level."""
    games = defaultdict(list)
    key = []
    for (name, members), style in zip(series.items(), canvas.styles(series.values()), strict=True):
        games[canvas.arms[members[0]].conditions["ROM"]].append((members, style))
        if places.keys() & members:
            key.append((canvas.name(members[0], name), style))
        key += [(canvas.name(arm), _level(style)) for arm in members if arm not in places]
    plot = canvas.new_plot(canvas.plot_height * len(games), key)
    for row, (game, lines) in enumerate(games.items(), 1):
        title = canvas.label(game, 0.7) if len(games) > 1 else ""
        axes = plot.add_subplot(len(games), 1, row, title=title, xlabel=label + _BARS)
        curves = []
        for members, style in lines:
            words = wording(canvas.arms[members[0]].measure)
            curves.append(
                ([(places[arm], canvas.arms[arm].score) for arm in members if arm in places], style)
            )
            for arm in members:
                if arm not in places and (score := canvas.arms[arm].score.value) is not None:
                    axes.axhline(score * words.scale, **_level(style))
        axes.set_ylabel(canvas.label(words.axis, 0.5))
        _draw_curves(axes, curves, span, words)
    return plot


def forgetting(canvas: Canvas) -> Figure | None:
    """The share right against the handoffs crossed. Along a numeric field, each series has a panel."""
    shares = {name: arm.trials.by_handoffs for name, arm in canvas.arms.items() if arm.trials}
    crossed = [name for name in CROSSED if any(each[name].n for each in shares.values())]
    if len(crossed) < 2:
        return None
    series = canvas.series if canvas.axes else {"": list(shares)}
    panels = {name: asked for name, arms in series.items() if (asked := [*filter(shares.get, arms)])}
    styles = dict(zip(shares, canvas.styles([arm] for arm in shares), strict=True))
    columns = min(len(panels), max(2, round(canvas.look.width / 2.5)))
    rows = ceil(len(panels) / columns)
    key = [(canvas.name(arm), styles[arm]) for arms in panels.values() for arm in arms]
    plot = canvas.new_plot(canvas.plot_height * (0.3 + 0.7 * rows), key)
    words = wording(TRIALS)
    for place, (name, arms) in enumerate(panels.items()):
        title = canvas.label(name, 0.8 / columns) if len(panels) > 1 else ""
        axes = plot.add_subplot(rows, columns, place + 1, title=title)
        curves: list[Curve] = [([*enumerate(shares[arm][at] for at in crossed)], styles[arm]) for arm in arms]
        _draw_curves(axes, curves, len(crossed), words)
        axes.set_xticks(range(len(crossed)), crossed)
        axes.set_xlabel(canvas.label("Handoffs crossed" + _BARS, 0.8 / columns))
        axes.set_ylabel("" if place % columns else words.axis)
    return plot


def _level(style: Style) -> Style:
    return {"color": style["color"], "ls": "--", "lw": 1}


def _draw_curves(axes: Axes, curves: list[Curve], span: float, words: MeasureWords) -> None:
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
