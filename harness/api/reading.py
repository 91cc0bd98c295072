"""Checking, comparing, tabulating and probing runs that have been played."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from harness.api.players import entrant_of
from harness.api.runs import Run, Runs, all_runs, open_run, spelled
from harness.models.functions import FunctionModel, Player
from harness.models.interface import Tier
from harness.probes import probe as probing
from harness.probes.store import Report
from harness.record.locate import find_run_or_moment
from harness.replays.verdict import Verdict, replay_run
from harness.session.interrupts import Interrupts
from harness.session.keywords import File
from harness.session.options import options_from

if TYPE_CHECKING:
    from pandas import DataFrame

    from harness.analysis.compare.comparison import Comparison


def replay(
    run: Run | File, *, rom: File | None = None, core: File | None = None, milestones: File | None = None
) -> Verdict:
    """Check every screenshot and request of a run. The result is true if all are as recorded."""
    given = {"rom": rom, "core": core, "milestones": milestones}
    return replay_run(open_run(run), options_from(given, tuple(given), "replay"))


def compare(
    *runs: Runs,
    baseline: str | None = None,
    measure: str | None = None,
    milestones: File | None = None,
    plots: File | None = None,
) -> "Comparison":
    """Runs, lists of runs and sweeps' folders. It loads SciPy, which the rest does without."""
    from harness.analysis.compare.comparison import compare_measured
    from harness.replays.comparing import measure_runs

    found = all_runs(runs)
    if plots:
        from harness.analysis.plots.drawing import refuse_folder, write_plots

        refuse_folder(Path(plots), found)
    comparison = compare_measured(
        measure_runs(found, Path(milestones) if milestones else None), baseline, measure
    )
    if plots:
        write_plots(comparison, Path(plots))
    return comparison


def table(*runs: Runs, per: Literal["turn", "run"] = "turn") -> "DataFrame":
    """The rows of `harness export`, as a pandas DataFrame."""
    from harness.export.tables import data_frame

    return data_frame(all_runs(runs), per)


def probe(
    moment: Run | File,
    reader: str | Player | None = None,
    *,
    name: str | None = None,
    ask: str | None = None,
    questions: File | None = None,
    base_url: str | None = None,
    effort: str | None = None,
    max_output_tokens: int | None = None,
    prices: str | None = None,
    tier: Tier | None = None,
    max_cost: float | None = None,
) -> Report:
    """Ask a model, or your function, what a run's memory says. `moment` is a run, or "RUN@TURN"."""
    given = {
        "base_url": base_url,
        "effort": effort,
        "max_output_tokens": max_output_tokens,
        "prices": prices,
        "tier": tier,
        "max_cost": max_cost,
    }
    entrant = None if reader is None else entrant_of(reader, name)
    chosen = replace(options_from(given, probing.OPTIONS, "probe"), model=entrant.name if entrant else None)
    function = (
        (FunctionModel(entrant.function), entrant.settings)
        if entrant and entrant.function and entrant.settings
        else None
    )
    with Interrupts() as interrupted:
        report = probing.probe(
            *find_run_or_moment(spelled(moment)),
            chosen,
            ask=ask,
            file=Path(questions) if questions else None,
            function=function,
            interrupted=interrupted,
        )
    interrupted.pass_on()
    return report
