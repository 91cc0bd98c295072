"""Measuring many runs."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from multiprocessing import get_context

from harness.analysis.compare.figures import Measured, measure
from harness.common.progress import Bars
from harness.record.run import Run
from harness.referee.judge import Rescored

# Below this, starting processes takes longer than they save.
_TURNS_FOR_A_PROCESS = 3000

Rescore = Callable[[Run], Rescored | None]


def measure_runs(runs: Sequence[Run], rescore: Rescore | None = None, processes: int = 1) -> list[Measured]:
    """A new process imports its parent's main script, so only the command line may ask for several."""
    processes = min(processes, len(runs), sum(run.totals.turns for run in runs) // _TURNS_FOR_A_PROCESS)
    measured = []
    with Bars() as bars, ExitStack() as stack:
        advance = bars.counter("Runs read", len(runs))
        measuring: Iterator[Measured] = (measure(run, rescore(run) if rescore else None) for run in runs)
        if processes > 1 and not rescore:  # A replay uses all cores by itself.
            pool = get_context("spawn").Pool(processes, signal.signal, (signal.SIGINT, signal.SIG_IGN))
            measuring = stack.enter_context(pool).imap(measure, runs)
        for each in measuring:
            measured.append(each)
            advance()
    return measured
