"""Measuring many runs."""

import signal
from collections.abc import Callable, Iterator, Sequence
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
    measured = []
    with Bars() as bars:
        advance = bars.counter("Runs read", len(runs))
        for each in _measure_all(runs, rescore, processes):
            measured.append(each)
            advance()
    return measured


def _measure_all(runs: Sequence[Run], rescore: Rescore | None, most: int) -> Iterator[Measured]:
    """Every screenshot is read, so large sweeps use all cores. A replay does that by itself."""
    processes = min(most, len(runs), sum(run.totals.turns for run in runs) // _TURNS_FOR_A_PROCESS)
    if rescore or processes < 2:
        yield from (measure(run, rescore(run) if rescore else None) for run in runs)
        return
    with get_context("spawn").Pool(processes, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(measure, runs)
