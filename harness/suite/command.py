"""`bench`, for the command line and for Python."""

from dataclasses import fields
from pathlib import Path

from harness.errors import InputError
from harness.record.locate import refuse_inside_a_run
from harness.session.interrupts import Interrupts
from harness.session.options import Options
from harness.suite.checking import check_result
from harness.suite.playing import play_suite
from harness.suite.result import Result
from harness.sweeps.plan import Plan


def bench_or_check(
    options: Options, fresh: bool, check: Path | None, figure: Path | None, interrupted: Interrupts
) -> tuple[Plan | None, Result]:
    """A check has no plan, and draws a figure only if it is told where. Ctrl-C waits only during play."""
    if figure:
        refuse_inside_a_run(figure)
        if figure.suffix.lower() not in (".png", ".svg", ".pdf") or figure.is_dir():
            raise InputError(f"--figure names a file that ends in .png, .svg or .pdf, and not {figure}.")
    if check:
        if fresh or any(getattr(options, field.name) for field in fields(options)):
            raise InputError("--check takes all from the result, and no option of play.")
        plan = None
        result = check_result(check)
    else:
        plan, result = play_suite(options, fresh, interrupted)
        # The folder's own figure is of all that it holds.
        name = f"benchmark-{len(result.seeds)}-seeds.png" if plan.others else "benchmark.png"
        figure = figure or plan.folder / name
    if figure and result.retention:
        from harness.suite.figure import with_figure  # It loads Matplotlib.

        result = with_figure(result, figure)
    return plan, result
