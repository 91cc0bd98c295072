import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.options import Json
from harness.common.terminal import inert, results, say, show, show_columns, show_json
from harness.emulator.rom import load_rom
from harness.record.locate import find_runs

if TYPE_CHECKING:
    from harness.analysis.compare.comparison import Comparison


def compare(
    names: Annotated[list[str], typer.Argument(metavar="RUN...|SWEEP", help="Runs, or folders of runs.")],
    plots: Annotated[
        Path | None,
        typer.Option("--plots", "--out", metavar="DIR", help="Write the plots here, as SVG, PDF and PNG."),
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="ARM", help="Test each arm against this one, and not all pairs.")
    ] = None,
    measure: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Test on retention, trials, milestones, places or a referee's number."
        ),
    ] = None,
    milestones: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Replay each run, and score it by this file instead.")
    ] = None,
    rom: Annotated[
        str | None, typer.Option(metavar="FILE", help="The runs' ROM, if it is needed and not found.")
    ] = None,
    brief: Annotated[bool, typer.Option("--brief", help="Omit the tables of runs and settings.")] = False,
    as_json: Json = False,
) -> None:
    """Compare runs, or the arms of a sweep. Runs that were played under the same conditions are one arm."""
    from harness.analysis.compare.reading import measure_runs

    runs = find_runs(names)
    rescore = None
    if plots:
        from harness.analysis.plots.drawing import refuse_folder, write_plots

        refuse_folder(plots)
    if rom:
        load_rom(rom)  # That remembers where it is, for a score that needs the game.
    if milestones:
        from harness.replays import rescore as replays

        rescore = partial(replays.rescore, path=milestones, rom_name=rom)
    measured = measure_runs(runs, rescore, processes=os.cpu_count() or 1)

    from harness.analysis.compare.comparison import compare_measured

    comparison = compare_measured(measured, baseline, measure)
    if as_json:
        show_json(comparison)
    else:
        _show(comparison, brief)
    if plots:
        for name in write_plots(comparison, plots):
            say(f"Wrote {plots / name}.svg, .pdf and .png")
    elif not as_json:
        say("\nFor plots, add --plots DIR.")


def _show(comparison: "Comparison", brief: bool) -> None:
    from harness.analysis.compare.report import report

    for table in report(comparison, brief):
        if not table.runs:
            _heading(table.title)
        show_columns(table.heads, table.rows, right=table.figures)
        if table.footnote:
            show(table.footnote)
    _heading("Conclusion")
    for sentence in [*comparison.conclusion, *(f"Note: {caveat}" for caveat in comparison.caveats)]:
        results.print(inert(sentence), soft_wrap=not results.is_terminal)


def _heading(text: str) -> None:
    results.print(f"\n{inert(text)}", style="bold cyan", soft_wrap=True)
