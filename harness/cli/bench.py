import shlex
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import Json
from harness.cli.run_options import takes
from harness.cli.sweep import tell_what_is_left
from harness.common.terminal import say, show_json
from harness.session.interrupts import Interrupts
from harness.session.options import Options


@takes(
    "bench",
    seeds="Play only the first N of the suite's six seeds. The result is marked as shortened.",
    max_cost="One cap for all the runs. inf lifts it.",
    out="The result's folder. Default: one under logs/ that the same command finds again.",
)
def bench(
    options: Options,
    fresh_seeds: Annotated[
        bool, typer.Option("--fresh-seeds", help="Draw seeds that nobody can have prepared for.")
    ] = False,
    check: Annotated[
        Path | None,
        typer.Option(metavar="FILE.zip", help="Replay a published result and score it again, with no key."),
    ] = None,
    figure: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The figure, as .png, .svg or .pdf. Default: in the result's folder."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Score a player's memory: Clerk with 250, 500 and 1,000 bytes, on six fixed seeds.

    The same command again finishes what is missing.
    """
    from harness.suite.command import bench_or_check
    from harness.suite.report import show_result

    plan, result = bench_or_check(options, fresh_seeds, check, figure, Interrupts())
    if as_json:
        show_json(result)
    else:
        show_result(result)
    if plan and not result.retention:
        tell_what_is_left(plan)
    elif plan and not plan.others:
        say(f"To publish: harness export {shlex.quote(result.path)} --format zip")
