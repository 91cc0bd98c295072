"""The score against what it takes, which is the fair view of designs that no one budget bounds."""

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from harness.analysis.compare.figures import COLUMNS
from harness.analysis.compare.measures import wording
from harness.analysis.plots.canvas import Canvas
from harness.analysis.plots.curves import BARS, WIDE, draw_curves

_BY_NAME = {column.name: column for column in COLUMNS}


def against(canvas: Canvas, name: str, label: str) -> Figure | None:
    """A point for each arm, at its mean of the column `name`. Those along one axis are joined."""
    column = _BY_NAME[name]
    arms = {each.arm.name: each.arm for each in canvas.arms.values()}
    places = {name: mean for name, arm in arms.items() if (mean := arm.mean(column).value) is not None}
    if len({*places.values()}) < 2 or len({arm.conditions["ROM"] for arm in arms.values()}) > 1:
        return None
    series = canvas.axes[0].series if canvas.axes else {}
    series = series | {
        name: [name] for name in arms if not any(name in members for members in series.values())
    }
    drawn = [
        (name, known, style)
        for (name, members), style in zip(series.items(), canvas.styles(series.values()), strict=True)
        if (known := [each for each in members if each in places])
    ]
    plot = canvas.new_plot(
        canvas.plot_height, [(canvas.name(arms[on[0]], name), style) for name, on, style in drawn]
    )
    words = wording(next(iter(arms.values())).measure)
    axes = plot.add_subplot(xlabel=label + BARS, ylabel=canvas.label(words.axis, 0.5))
    curves = [([(places[each], arms[each].score) for each in members], style) for _, members, style in drawn]
    draw_curves(axes, curves, 0, words)
    least = min(filter(None, places.values()))
    if max(places.values()) > WIDE * least:
        # The scale is linear next to 0, where a design with no memory or no cost stands.
        axes.set_xscale("symlog", linthresh=least, linscale=0.3)
        axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.10g}"))
    return plot
