"""What all plots share: their size and ink, each arm's colour, and the way that they show names."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from harness.analysis.compare.arms import as_number
from harness.analysis.compare.comparison import Comparison, counted_by_arm

Style = dict[str, Any]
Colour = tuple[float, ...]

COLOURS = ("#2f8fd8", "#e08a00", "#12a37a", "#d160a0", "#8f73e0", "#dd5540", "#1aa5b8", "#94992a")
_MARKERS = ("o", "s", "^", "D", "v", "P", "X")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)))
_PALEST = 0.55
OVER_THE_EDGE: Style = {"clip_on": False, "in_layout": False}
_INKED = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color", "grid.color")


class Look(NamedTuple):
    """`width` is in inches, and `size` is that of the text, in points."""

    width: float
    size: float
    ink: str

    @property
    def letters(self) -> int:
        """How many fit across."""
        return round(self.width * 72 / (0.58 * self.size))

    @property
    def style(self) -> Style:
        return {
            # Text stays text, so that the reader's own fonts draw it, and `$` starts no formula.
            "svg.fonttype": "none",
            "pdf.fonttype": 42,
            "text.parse_math": False,
            "svg.hashsalt": "compare",
            "font.size": self.size,
            "axes.titlesize": self.size + 0.5,
            "axes.titlepad": 9,
            "axes.titleweight": "bold",
            "axes.titlelocation": "left",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.linewidth": 0.7,
            "axes.axisbelow": True,
            "figure.labelsize": self.size,
            "lines.linewidth": 1.2,
            "lines.markersize": 3,
            "grid.alpha": 0.18,
            "legend.frameon": False,
            "legend.columnspacing": 1.2,
            **dict.fromkeys(_INKED, self.ink),
        }


# Mid-grey on a transparent ground suits light and dark pages.
PAGE = Look(8.0, 9.5, "#777c85")
COLUMN = Look(3.4, 7.5, "#222222")


class Canvas:
    """`arms`, their `runs` and their `colours` are by the arms' names.

    `series` are those along the first axis. Without an axis, each arm is a series of its own.
    """

    def __init__(self, comparison: Comparison, look: Look) -> None:
        self.axes = comparison.axes
        self.look = look
        self.plot_height = min(4.0, 0.85 * look.width)
        self.arms = {arm.name: arm for arm in comparison.arms}
        self.runs = counted_by_arm(comparison.runs)
        self.all_runs = [run for runs in self.runs.values() for run in runs]
        self.series = self.axes[0].series if self.axes else {name: [name] for name in self.arms}
        self.colours = dict(self._colours())

    def _colours(self) -> Iterator[tuple[str, Colour]]:
        """A series has one hue in every plot, which is paler at the lower values."""
        for members, hue in zip(self.series.values(), cycle(map(to_rgb, COLOURS))):
            if self.axes:
                field = self.axes[0].field
                members = sorted(members, key=lambda arm: -(as_number(self.arms[arm].varied[field]) or 0))
            for rank, arm in enumerate(members):
                paleness = _PALEST * rank / max(1, len(members) - 1)
                yield arm, tuple(part + (1 - part) * paleness for part in hue)

    def styles(self, series: Iterable[Sequence[str]]) -> Iterator[Style]:
        """For lines through those arms. Markers and dashes tell them apart in grey too."""
        for members, marker, dashes in zip(series, cycle(_MARKERS), cycle(_DASHES)):
            darkest = min((self.colours[arm] for arm in members), key=sum)
            yield {"color": darkest, "marker": marker, "ls": dashes}

    def new_plot(self, height: float, key: Sequence[tuple[str, Style]] = ()) -> Figure:
        """`height` is that of the plot on a page. The key goes under it, in as many columns as fit."""
        labels = [self.label(text, 0.85) for text, _ in key]
        longest = max((len(line) for label in labels for line in label.split("\n")), default=0)
        columns = max(1, min(len(key), self.look.letters // (longest + 7)))
        lines = sum(label.count("\n") + 1 for label in labels) / columns
        scale = self.look.size / PAGE.size
        plot = Figure((self.look.width, (height + 0.2 * lines) * scale), layout="constrained")
        if key:
            handles = [Line2D([], [], **style) for _, style in key]
            plot.legend(handles, labels, loc="outside lower center", ncols=columns)
        return plot

    def name(self, arm: str, called: str | None = None) -> str:
        """A plot is shown without the caveats, so it says itself that a player was external."""
        name = called or arm
        return f"{name}, external" if "external" in self.arms[arm].labels and "external" not in name else name

    def label(self, text: str, share: float) -> str:
        """Wrapped to that share of the width, in three lines at most."""
        width = max(12, round(self.look.letters * share))
        letters = (each if each.isprintable() or each == "\n" else " " for each in text[: 3 * width])
        printable = "".join(letters)
        return textwrap.fill(printable, width if printable.isascii() else width * 2 // 3, max_lines=3)
