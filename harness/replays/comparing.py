"""Until the Python API calls `analysis.compare.reading` itself."""

from functools import partial
from pathlib import Path

from harness.analysis.compare import reading
from harness.analysis.compare.figures import Measured
from harness.record.run import Run
from harness.replays.rescore import rescore


def measure_runs(runs: list[Run], milestones: Path | None) -> list[Measured]:
    return reading.measure_runs(runs, partial(rescore, path=milestones) if milestones else None)
