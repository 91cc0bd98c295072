import os
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.options import Json, new_app
from harness.common.files import write_whole
from harness.common.terminal import progress, say, show_json
from harness.errors import InputError
from harness.record.locate import find_runs
from harness.record.run import Run

if TYPE_CHECKING:
    from harness.analysis.compare.figures import Measured

app = new_app()

# Below this, starting processes takes longer than they save.
_TURNS_FOR_A_PROCESS = 3000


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

    from rich.progress import track

    from harness.analysis.compare.comparison import compare_measured
    from harness.cli.compare_tables import show_comparison

    measured = _measure_all(runs, milestones, rom)
    if progress.is_terminal:
        measured = iter(track(measured, "Reading runs", len(runs), console=progress, transient=True))
    comparison = compare_measured(list(measured))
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


def _measure_all(runs: list[Run], milestones: Path | None, rom: str | None) -> Iterator["Measured"]:
    """Every screenshot is read, so large sweeps use all cores. A replay does that by itself."""
    from multiprocessing import get_context

    from harness.analysis.compare.figures import measure
    from harness.replays.rescore import rescore

    turns = sum(run.totals.turns for run in runs)
    processes = min(os.cpu_count() or 1, len(runs), turns // _TURNS_FOR_A_PROCESS)
    if milestones or processes < 2:
        yield from (measure(run, rescore(run, milestones, rom) if milestones else None) for run in runs)
        return
    with get_context("spawn").Pool(processes, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(measure, runs)
