"""Putting runs in their arms, and marking those that add no evidence: copies, and short pilots."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from statistics import median_high

from msgspec.structs import replace

from harness.analysis.compare.arms import Treatment, find_arms
from harness.analysis.compare.figures import Measured, RunFigures


def group(measured: Sequence[Measured]) -> tuple[list[RunFigures], dict[str, Treatment]]:
    """The runs in order, and the arms by their names. Numbers in a name sort as numbers."""
    found = find_arms([each.identity for each in measured])
    courses: defaultdict[tuple[str, object], list[tuple[bytes, str]]] = defaultdict(list)
    runs = []
    longest_first = sorted(
        zip(measured, found, strict=True), key=lambda pair: (-len(pair[0].course), pair[0].created)
    )
    for each, (name, arm) in longest_first:
        run = replace(each.figures, arm=name, conditions=arm.conditions, varied=arm.varied)
        # In sorted order, a course stands just before those that go on from it.
        kin = courses[name, run.start.key]
        place = bisect_left(kin, (each.course, ""))
        if run.turns and place < len(kin) and kin[place][0].startswith(each.course):
            run = replace(run, copy_of=kin[place][1])
        else:
            kin.insert(place, (each.course, run.name))
        order = (_order(name, arm), run.start.parent or "", run.start.turn, run.start.seed, each.created)
        runs.append((order, run))
    return _mark_pilots([run for _, run in sorted(runs, key=lambda entry: entry[0])]), dict(found)


def _order(name: str, arm: Treatment) -> tuple[object, ...]:
    values = [
        (0, value, "") if isinstance(value, int | float) else (1, 0, str(value))
        for value in arm.varied.values()
    ]
    labels = [arm.conditions[what] for what in ("model", "rule")]
    return labels, values, arm.conditions["assistance"] != "none", arm.conditions["source"] != "played", name


def _mark_pilots(runs: list[RunFigures]) -> list[RunFigures]:
    """It goes by length alone, and never by how well a run did."""
    arms: defaultdict[str, list[RunFigures]] = defaultdict(list)
    for run in runs:
        if run.counted:
            arms[run.arm].append(run)
    full_runs = {pilot: full for arm in arms.values() for pilot, full in _pilots(arm).items()}
    return [replace(run, trial_of=full_runs.get(run.path)) for run in runs]


def _pilots(arm: list[RunFigures]) -> dict[str, str]:
    """The name of the full run, by the path of each pilot."""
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
