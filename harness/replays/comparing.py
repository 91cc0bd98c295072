"""Reading many runs for a comparison, and scoring them anew where that is asked for."""

import signal
from collections.abc import Iterator
from multiprocessing import get_context
from pathlib import Path

from harness.analysis.compare.figures import Measured, measure
from harness.common.progress_panel import ticker
from harness.record.run import Run
from harness.replays.rescore import rescore

# Below this, starting processes takes longer than they save.
_TURNS_FOR_A_PROCESS = 3000


def measure_runs(
    runs: list[Run], milestones: Path | None = None, rom: str | None = None, processes: int = 1
) -> list[Measured]:
    """A new process imports its parent's main script, so only the command line may ask for several."""
    measured: list[Measured] = []
    with ticker(lambda: f"Read {len(measured):,} of {len(runs):,} runs"):
        measured.extend(_measure_all(runs, milestones, rom, processes))
    return measured


def _measure_all(runs: list[Run], milestones: Path | None, rom: str | None, most: int) -> Iterator[Measured]:
    """Every screenshot is read, so large sweeps use all cores. A replay does that by itself."""
    processes = min(most, len(runs), sum(run.totals.turns for run in runs) // _TURNS_FOR_A_PROCESS)
    if milestones or processes < 2:
        yield from (measure(run, rescore(run, milestones, rom) if milestones else None) for run in runs)
        return
    with get_context("spawn").Pool(processes, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(measure, runs)
