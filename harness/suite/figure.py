"""A result's one figure: its curve, beside those of the built-in players on the same seeds."""

import textwrap
from pathlib import Path
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from msgspec.structs import replace

from harness.analysis.plots.canvas import COLOURS, Look
from harness.analysis.plots.drawing import saved, styled
from harness.common.files import write_whole
from harness.suite import definition as suite
from harness.suite.report import heading, headline
from harness.suite.result import Result

_LOOK = Look(4.8, 8.5, "#222222")
_BASELINE_STYLES = {"scribe": "--", "random": ":"}


def with_figure(result: Result, path: Path) -> Result:
    with styled(_LOOK):
        plot = Figure((_LOOK.width, 3.7), layout="constrained")
        axes = plot.add_subplot(xscale="log", xlabel="Bytes of memory", ylabel="Retention")
        _draw_curve(axes, result)
        if not result.fresh_seeds:
            _draw_baselines(axes, len(result.seeds))
        axes.set_xticks(suite.BUDGETS, [f"{budget:,}" for budget in suite.BUDGETS])
        axes.minorticks_off()
        axes.set_ylim(min(-0.05, axes.get_ylim()[0]), 1.03)
        axes.grid(axis="y")
        axes.set_title(_wrapped(f"Memory benchmark {result.suite}: {heading(result)}"))
        plot.supxlabel(_wrapped(headline(result)))
        axes.legend(loc="best")
        data = saved(plot, path.suffix[1:].lower())
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, data)
    return replace(result, figure=str(path))


def _draw_curve(axes: Axes, result: Result) -> None:
    means = [fmean(point.by_seed) for point in result.curve]
    axes.plot(
        suite.BUDGETS, means, "o-", color=COLOURS[0], lw=1.8, ms=5, label="this result (small dots: seeds)"
    )
    for point in result.curve:
        at = point.memory_bytes
        mean = point.retention
        axes.plot([at] * len(point.by_seed), point.by_seed, "o", color=COLOURS[0], alpha=0.45, ms=3.5, mew=0)
        if mean.low is not None and mean.high is not None:
            axes.vlines(at, mean.low, mean.high, color=COLOURS[0])


def _draw_baselines(axes: Axes, seeds: int) -> None:
    for name, by_budget in suite.BASELINES.items():
        means = [fmean(each[:seeds]) for each in by_budget.values()]
        axes.plot(suite.BUDGETS, means, _BASELINE_STYLES[name], color="#777c85", label=name, zorder=1)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, round(_LOOK.letters * 0.85))
