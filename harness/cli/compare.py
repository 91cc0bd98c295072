import os
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import Json, new_app
from harness.common.files import write_whole
from harness.common.terminal import say, show_json
from harness.errors import InputError
from harness.record.locate import find_runs

app = new_app()


@app.command()
def compare(
    names: Annotated[list[str], typer.Argument(metavar="RUN...|SWEEP", help="Runs, or folders of runs.")],
    plots: Annotated[
        Path | None, typer.Option("--plots", "--out", metavar="DIR", help="Write the plots here, as SVG.")
    ] = None,
    milestones: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Replay each run, and score it by this file instead.")
    ] = None,
    rom: Annotated[
        str | None, typer.Option(metavar="FILE", help="The ROM for --milestones, if it is not found.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare runs, or the arms of a sweep. Runs that were played under the same conditions are one arm."""
    runs = find_runs(names)
    if plots and any(plots.resolve().is_relative_to(run.path.resolve()) for run in runs):
        raise InputError("--plots must be outside the runs, which a comparison never alters.")
    if plots and plots.exists() and not plots.is_dir():
        raise InputError(f"{plots} is a file, and --plots names a folder.")

    from harness.cli.compare_tables import show_comparison
    from harness.replays.comparing import compare_runs

    comparison = compare_runs(runs, milestones, rom, processes=os.cpu_count() or 1)
    if as_json:
        show_json(comparison)
    else:
        show_comparison(comparison)
    if plots:
        from harness.analysis.compare.plots import draw

        plots.mkdir(parents=True, exist_ok=True)
        for name, svg in draw(comparison).items():
            write_whole(plots / f"{name}.svg", svg.encode())
            say(f"Wrote {plots / name}.svg")
    elif not as_json:
        say("\nFor plots, add --plots DIR.")
