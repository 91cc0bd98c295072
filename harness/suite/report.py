"""A result on one screen."""

from harness.analysis.compare.intervals import FEWEST_FOR_SPREAD, Interval
from harness.common.terminal import dollars, one_line, show, show_columns
from harness.suite.result import Result

_MOST_LISTED = 6


def heading(result: Result) -> str:
    return f"{one_line(result.model, 80)} under {one_line(result.rule, 80)}"


def headline(result: Result) -> str:
    """The score never stands without its marks."""
    if not (mean := result.retention):
        return f"No score: {len(result.unfinished)} of {result.runs} runs are unfinished."
    spread = f"no interval with under {FEWEST_FOR_SPREAD} seeds"
    if mean.low is not None:
        spread = f"95% interval {_bounds(mean)}"
    marks = f" [{', '.join(result.marks)}]" if result.marks else ""
    return f"Retention {mean.value:z.2f} ({spread}){marks}"


def show_result(result: Result) -> None:
    first, last = result.seeds[0], result.seeds[-1]
    seeds = f"seed {first}" if first == last else f"seeds {first} to {last}"
    show(f"Memory benchmark {result.suite}: {heading(result)}, {seeds}")
    show(headline(result))
    for name, why in list(result.unfinished.items())[:_MOST_LISTED]:
        show(f"  {name}: {why}")
    if len(result.unfinished) > _MOST_LISTED:
        show(f"  and {len(result.unfinished) - _MOST_LISTED} more")
    if result.retention:
        show("0 is no memory, and 1 is perfect.\n")
        _show_curve(result)
        causes = sorted((result.wrong_by_cause or {}).items(), key=lambda cause: -cause[1])
        listed = ", ".join(f"{count} {cause.replace('_', ' ')}" for cause, count in causes if count)
        show(f"\nAnswers that were not right: {listed or 'none'}.")
        show(f"Read from the screen: {result.read:.0%} right.")
    show(f"Cost: {dollars(result.cost_usd)}.")
    for mark, meaning in result.marks.items():
        show(f"{mark.capitalize()}: {one_line(meaning, 300)}")
    if result.checked:
        show(f"Checked: all {result.runs} runs replay exactly. That proves the score, and not who played.")
    if result.figure:
        show(f"Figure: {result.figure}")


def _show_curve(result: Result) -> None:
    heads = ["bytes", "retention", "95% interval", "by seed"]
    rows = [
        [
            f"{point.memory_bytes:,}",
            f"{point.retention.value:z.2f}",
            _bounds(point.retention),
            ", ".join(f"{each:z.2f}" for each in point.by_seed),
        ]
        for point in result.curve
    ]
    show_columns(heads, rows, right=heads[:2])


def _bounds(interval: Interval) -> str:
    return "-" if interval.low is None else f"{interval.low:z.2f} to {interval.high:z.2f}"
