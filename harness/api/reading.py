"""Checking, comparing, tabulating and probing runs that have been played."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from harness.api.players import options_with
from harness.api.runs import Run, Runs, all_runs, open_run
from harness.errors import InputError
from harness.models.functions import Player
from harness.probes import probe as probing
from harness.probes.store import Report
from harness.record.locate import find_run_or_moment
from harness.replays.rescore import rescore
from harness.replays.verdict import Verdict, replay_run
from harness.session.interrupts import Interrupts
from harness.session.keywords import options_from, with_keywords
from harness.session.options import File

if TYPE_CHECKING:
    from pandas import DataFrame

    from harness.analysis.compare.comparison import Comparison


@with_keywords("replay")
def replay(run: Run | File, **options: Any) -> Verdict:
    """Check every screenshot and request of a run. The result is true if all are as recorded."""
    return replay_run(open_run(run), options_from(options, "replay"))


def compare(
    *runs: Runs,
    baseline: str | None = None,
    measure: str | None = None,
    milestones: File | None = None,
    plots: File | None = None,
) -> "Comparison":
    """Runs, lists of runs and sweeps' folders. It loads SciPy, which the rest does without."""
    from harness.analysis.compare.comparison import compare_measured
    from harness.analysis.compare.reading import measure_runs

    if not all(isinstance(name, str | None) for name in (baseline, measure)):
        raise InputError("baseline and measure each take a name, as text.")
    found = all_runs(runs)
    if plots:
        from harness.analysis.plots.drawing import refuse_folder, write_plots

        refuse_folder(Path(plots))
    scorer = partial(rescore, path=Path(milestones)) if milestones else None
    comparison = compare_measured(measure_runs(found, scorer), baseline, measure)
    if plots:
        write_plots(comparison, Path(plots))
    return comparison


def table(*runs: Runs, per: Literal["turn", "run"] = "turn") -> "DataFrame":
    """The rows of `harness export`, as a pandas DataFrame."""
    from harness.export.tables import flat, table_of

    try:
        from pandas import DataFrame
    except ImportError:
        raise InputError("harness.table needs pandas. Install it with `pip install pandas`.") from None
    found = table_of(all_runs(runs), per)
    return DataFrame(map(flat, found.records), columns=found.columns)


@with_keywords("probe")
def probe(
    moment: Run | File,
    reader: str | Player | None = None,
    *,
    name: str | None = None,
    ask: str | None = None,
    questions: File | None = None,
    **options: Any,
) -> Report:
    """Ask a model, or your function, what a run's memory says. `moment` is a run, or "RUN@TURN"."""
    chosen = options_with(reader, name, options, "probe")
    file = Path(questions) if questions else None
    with Interrupts() as interrupted:
        report = probing.probe(
            *find_run_or_moment(os.fspath(moment)), chosen, ask=ask, file=file, interrupted=interrupted
        )
    interrupted.pass_on()
    return report
