"""Short runs that a longer one from the same start stands in for: trials, and failures played anew."""

from collections import defaultdict
from statistics import median_high

from msgspec.structs import replace

from harness.analysis.compare.figures import RunFigures


def mark_trials(runs: list[RunFigures]) -> list[RunFigures]:
    """It goes by length alone, and never by how well a run did."""
    arms: defaultdict[str, list[RunFigures]] = defaultdict(list)
    for run in runs:
        if run.counted:
            arms[run.arm].append(run)
    full_runs = {trial: full for arm in arms.values() for trial, full in _trials(arm).items()}
    return [replace(run, trial_of=full_runs.get(run.path)) for run in runs]


def _trials(arm: list[RunFigures]) -> dict[str, str]:
    """The name of the full run, by the path of each trial."""
    longest = {run.start.key: run for run in sorted(arm, key=lambda run: run.length)}
    # Repeats from a single start are the experiment itself, even if one of them was played on.
    repeats = len(longest) == 1
    usual = median_high(run.length for run in (arm if repeats else longest.values()))
    return {
        run.path: full.name
        for run in arm
        if run.length < (full := longest[run.start.key]).length
        and (2 * run.length < usual or (not repeats and (run.turn_limit or usual) < usual))
    }
