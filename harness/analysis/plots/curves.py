"""Means with their intervals, along an axis: the score against a varied field, and the forgetting curve."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from harness.analysis.compare.answers import CROSSED
from harness.analysis.compare.arms import shown
from harness.analysis.compare.comparison import Axis
from harness.analysis.compare.conditions import rom_name
from harness.analysis.compare.intervals import Interval
from harness.analysis.compare.means import Arm
from harness.analysis.compare.scores import MILESTONES, PLACES, TRIALS
from harness.analysis.plots.canvas import COLOURS, MARKERS, OVER_THE_EDGE, Canvas

_SCORES = {
    TRIALS: "Trials right, %",
    MILESTONES: "Milestones held, mean over the turns",
    PLACES: "Places seen, mean over the turns",
}
# Values that span more than this factor go on a logarithmic axis.
_WIDE = 4
# The share of the axis by which neighbouring series are moved apart, so that their intervals both show.
_DODGE = 0.025

Style = dict[str, Any]


def along(canvas: Canvas, axis: Axis) -> Figure:
    """A panel for each game. An arm with no number for the field, such as a ceiling, is a dashed level."""
    series = {name: [canvas.arms[arm].arm for arm in arms] for name, arms in axis.series.items()}
    styles = dict(zip(series, _styles(), strict=False))
    values = sorted(
        {value for arms in series.values() for arm in arms if (value := _number(arm, axis)) is not None}
    )
    places = np.log2(values) if values[0] > 0 and values[-1] > _WIDE * values[0] else np.array(values, float)
    place_of = dict(zip(values, places, strict=True))
    key = [
        (Line2D([], [], **styles[name]), name)
        for name in series
        if any(_number(arm, axis) is not None for arm in series[name])
    ]
    levels = [
        (arm, styles[name]["color"])
        for name, arms in series.items()
        for arm in arms
        if _number(arm, axis) is None
    ]
    key += [(Line2D([], [], color=colour, ls="--", lw=1), arm.name) for arm, colour in levels]
    games = list(dict.fromkeys(arms[0].conditions["ROM"] for arms in series.values()))
    figure = canvas.figure(canvas.plot_height() * len(games), key)
    for row, game in enumerate(games):
        axes = figure.add_subplot(len(games), 1, row + 1)
        own = {name: arms for name, arms in series.items() if arms[0].conditions["ROM"] == game}
        measure = next(iter(own.values()))[0].measure
        scale = 100 if measure == TRIALS else 1
        for index, (name, arms) in enumerate(own.items()):
            shift = (index - (len(own) - 1) / 2) * _DODGE * np.ptp(places)
            points = [
                (place_of[value] + shift, arm.score)
                for arm in arms
                if (value := _number(arm, axis)) is not None
            ]
            _curve(axes, points, scale, styles[name])
        for arm, colour in levels:
            if arm.conditions["ROM"] == game and arm.score.value is not None:
                axes.axhline(arm.score.value * scale, color=colour, ls="--", lw=1)
        axes.set_xticks(places, [f"{value:,g}" for value in values])
        axes.set_ylabel(canvas.label(_SCORES.get(measure, f"{measure}, mean over the turns"), 0.5))
        axes.set_xlabel(f"{axis.field} (bars: 95% intervals)")
        axes.set_title(canvas.label(rom_name(game), 0.7) if len(games) > 1 else "")
        _finish(axes, is_share=measure == TRIALS)
    return figure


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
    panels, labels, title = {"": list(arms)}, {name: name for name in arms}, ""
    styles = dict(zip(arms, _styles(), strict=False))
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
    figure = canvas.figure(canvas.plot_height() * (0.3 + 0.7 * rows), key)
    figure.legends[0].set_title(title)
    for place, (name, members) in enumerate(panels.items()):
        axes = figure.add_subplot(
            rows, columns, place + 1, title=canvas.label(name, 0.8 / columns) if len(panels) > 1 else ""
        )
        for index, member in enumerate(members):
            shares, shift = arms[member].trials, (index - (len(members) - 1) / 2) * _DODGE * len(crossed)
            assert shares
            points = [(at + shift, shares.by_handoffs[each]) for at, each in enumerate(crossed)]
            _curve(axes, points, 100, styles[labels[member]])
        axes.set_xticks(range(len(crossed)), crossed)
        axes.set(ylabel="" if place % columns else _SCORES[TRIALS])
        axes.set_xlabel("Handoffs crossed" + " (bars: 95% intervals)" * (columns == 1))
        axes.tick_params(labelleft=not place % columns)
        _finish(axes, is_share=True)
    return figure


def _number(arm: Arm, axis: Axis) -> float | None:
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


def _finish(axes: Axes, is_share: bool) -> None:
    axes.set_ylim(min(0, axes.dataLim.y0), 100 if is_share else None)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.margins(x=0.06)
    axes.grid(axis="y")
