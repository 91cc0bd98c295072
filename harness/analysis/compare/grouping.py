"""Putting runs in their arms, and deciding which of them count, and over which turns."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median_high

from msgspec.structs import replace

from harness.analysis.compare.arms import Treatment, find_arms
from harness.analysis.compare.figures import Measured, RunFigures, measure
from harness.analysis.compare.measures import common_horizon
from harness.analysis.scorecard import COMPLETE
from harness.record.run import Run


def group(measured: Sequence[Measured]) -> tuple[list[RunFigures], dict[str, Treatment]]:
    """The table: a row for each run, in the order of the arms. With the arms by their names."""
    found = find_arms([each.identity for each in measured])
    placed = [
        each._replace(figures=replace(each.figures, arm=name, conditions=arm.conditions, varied=arm.varied))
        for each, (name, arm) in zip(measured, found, strict=True)
    ]
    rows, peers = {}, defaultdict(list)
    for each in _with_copies_marked(placed):
        run = each.figures
        rows[run.path] = run
        if not run.copy_of:
            # Trials grow harder through the day, so there all arms must be due the same ones.
            peers[run.conditions["ROM"] if _has_trials(run) else run.arm].append(each)
    rows |= {run.path: run for runs in peers.values() for run in _over_the_same_turns(runs)}
    return [rows[each.figures.path] for each in sorted(placed, key=_order)], dict(found)


def _order(each: Measured) -> tuple[object, ...]:
    """Numbers in an arm's name sort as numbers."""
    run, conditions = each.figures, each.figures.conditions
    values = [
        (0, value, "") if isinstance(value, int | float) else (1, 0, str(value))
        for value in run.varied.values()
    ]
    labels = conditions["assistance"] != "none", conditions["source"] != "played"
    start = run.start.parent or "", run.start.turn, run.start.seed
    return (
        conditions["model"],
        conditions["rule"],
        values,
        labels,
        run.arm,
        start,
        each.identity.header.created,
    )


def _with_copies_marked(runs: list[Measured]) -> Iterator[Measured]:
    courses: defaultdict[object, list[tuple[bytes, str]]] = defaultdict(list)
    for each in sorted(runs, key=lambda each: (-len(each.course), each.identity.header.created)):
        run = each.figures
        # In sorted order, a course stands just before those that go on from it.
        kin = courses[run.arm, run.start.key]
        place = bisect_left(kin, (each.course, ""))
        if run.turns and place < len(kin) and kin[place][0].startswith(each.course):
            yield each._replace(figures=replace(run, copy_of=kin[place][1]))
        else:
            kin.insert(place, (each.course, run.name))
            yield each


def _over_the_same_turns(peers: list[Measured]) -> Iterator[RunFigures]:
    """It goes by length alone, and never by how well a run did."""
    longest = {(each.figures.arm, each.figures.start.key): each for each in sorted(peers, key=_length)}
    # Repeats from a single start are the experiment itself, even if one of them was played on.
    spans = _spans(peers if len({start for _, start in longest}) == 1 else list(longest.values()))
    for each in peers:
        run, span = each.figures, spans[each.figures.start.turn]
        full = longest[run.arm, run.start.key]
        if _length(each) < span:
            is_pilot = _length(full) >= span
            yield replace(run, pilot_of=full.figures.name) if is_pilot else replace(run, cut_short=True)
        elif each.extent > span:
            part = measure(Run(run.path), each.rescored, run.start.turn + int(span)).figures
            shared = replace(part, arm=run.arm, conditions=run.conditions, varied=run.varied)
            yield replace(run, shared_part=shared)
        else:
            yield run


def _spans(runs: list[Measured]) -> defaultdict[int, float]:
    """By the turn at which runs start: the usual length of those that came to their end."""
    lengths = defaultdict(list)
    for each in runs:
        if (each.figures.won or each.figures.status in COMPLETE) and not each.figures.unscored:
            lengths[each.figures.start.turn].append(_length(each))
    # A run that wins ends early and so escapes a failure, unless it is a day of trials.
    enough = 1 if _has_trials(runs[0].figures) else len(runs) / 2
    if sum(map(len, lengths.values())) >= enough:
        return defaultdict(lambda: math.inf, {turn: median_high(each) for turn, each in lengths.items()})
    horizon = common_horizon((each.extent, each.figures.won) for each in runs)
    return defaultdict(lambda: horizon)


def _length(each: Measured) -> int:
    """A win does not make a run a short one."""
    run = each.figures
    return max(each.extent, run.turn_limit or 0) if run.won and not run.trials else each.extent


def _has_trials(run: RunFigures) -> bool:
    return bool(run.trials or run.unscored)
