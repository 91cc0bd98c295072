"""What all plots share: their size and ink, each arm's colour, and the way that they show names."""

import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from harness.analysis.compare.comparison import Comparison, counted_by_arm
from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.means import ArmFigures

COLOURS = ("#2f8fd8", "#e08a00", "#12a37a", "#d160a0", "#8f73e0", "#dd5540", "#1aa5b8", "#94992a")
# So that lines can be told apart in grey too.
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
OVER_THE_EDGE: dict[str, Any] = {"clip_on": False, "in_layout": False}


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
    def style(self) -> dict[str, Any]:
        inked = (
            "text.color",
            "axes.labelcolor",
            "axes.edgecolor",
            "xtick.color",
            "ytick.color",
            "grid.color",
        )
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
            "grid.alpha": 0.18,
            "legend.frameon": False,
            "legend.columnspacing": 1.2,
            **dict.fromkeys(inked, self.ink),
        }


# Mid-grey on a transparent ground suits light and dark pages.
PAGE = Look(8.0, 9.5, "#777c85")
COLUMN = Look(3.4, 7.5, "#222222")


class DrawnArm(NamedTuple):
    arm: ArmFigures
    colour: str
    runs: list[RunFigures]


class Canvas:
    def __init__(self, comparison: Comparison, look: Look) -> None:
        self.comparison, self.look = comparison, look
        runs = counted_by_arm(comparison.runs)
        self.runs = [run for arm in runs.values() for run in arm]
        self.arms = {
            arm.name: DrawnArm(arm, colour, runs[arm.name])
            for arm, colour in zip(comparison.arms, cycle(COLOURS))
        }

    def new_plot(self, height: float, key: Sequence[tuple[Artist, str]] = ()) -> Figure:
        """`height` is that of the plot on a page. The key goes under it, in as many columns as fit."""
        labels = [self.label(text, 0.85) for _, text in key]
        longest = max((len(line) for label in labels for line in label.split("\n")), default=0)
        columns = max(1, min(len(key), self.look.letters // (longest + 7)))
        lines = sum(label.count("\n") + 1 for label in labels) / columns
        scale = self.look.size / PAGE.size
        plot = Figure((self.look.width, (height + 0.2 * lines) * scale), layout="constrained")
        if key:
            plot.legend([handle for handle, _ in key], labels, loc="outside lower center", ncols=columns)
        return plot

    def plot_height(self) -> float:
        return min(4.0, 0.85 * self.look.width)

    def name(self, arm: ArmFigures, called: str | None = None) -> str:
        """A plot is shown without the caveats, so it says itself that a player was external."""
        name = called or arm.name
        return f"{name}, external" if "external" in arm.labels and "external" not in name else name

    def label(self, text: str, share: float) -> str:
        """Wrapped to that share of the width, in three lines at most."""
        width = max(12, round(self.look.letters * share))
        printable = "".join(
            letter if letter.isprintable() or letter == "\n" else " " for letter in text[: 3 * width]
        )
        return textwrap.fill(printable, width if printable.isascii() else width * 2 // 3, max_lines=3)
