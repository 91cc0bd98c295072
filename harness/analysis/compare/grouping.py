"""Putting runs in their arms, and deciding which of them count, and over which turns."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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
    sources = {each.figures.path: each for each in measured}
    oldest_first = sorted(zip(measured, found, strict=True), key=lambda pair: pair[0].identity.header.created)
    runs = [
        replace(each.figures, arm=name, conditions=arm.conditions, varied=arm.varied)
        for each, (name, arm) in oldest_first
    ]
    rows = _copies(runs, sources)
    peers = defaultdict(list)
    for run in runs:
        if run.path not in rows:
            # Trials grow harder through the day, so there all arms must be due the same ones.
            peers[run.conditions["ROM"] if run.trials or run.unscored else run.arm].append(run)
    for each in peers.values():
        rows |= {run.path: run for run in _over_the_same_turns(each, sources)}
    return [rows[run.path] for run in sorted(runs, key=_order)], dict(found)


def _order(run: RunFigures) -> tuple[object, ...]:
    """Numbers in an arm's name sort as numbers."""
    values = [
        (0, value, "") if isinstance(value, int | float) else (1, 0, str(value))
        for value in run.varied.values()
    ]
    labels = run.conditions["assistance"] != "none", run.conditions["source"] != "played"
    start = run.start.parent or "", run.start.turn, run.start.seed
    return run.conditions["model"], run.conditions["rule"], values, labels, run.arm, start


def _copies(runs: list[RunFigures], sources: Mapping[str, Measured]) -> dict[str, RunFigures]:
    """By their paths."""
    courses: defaultdict[object, list[tuple[bytes, str]]] = defaultdict(list)
    copies = {}
    for run in sorted(runs, key=lambda run: -len(sources[run.path].course)):
        course = sources[run.path].course
        kin = courses[run.arm, run.start.key]
        originals = [(longer, name) for longer, name in kin if longer.startswith(course)]
        if run.turns and originals:
            copies[run.path] = replace(run, copy_of=min(originals)[1])
        else:
            kin.append((course, run.name))
    return copies


def _over_the_same_turns(peers: list[RunFigures], sources: Mapping[str, Measured]) -> Iterator[RunFigures]:
    """It goes by length alone, and never by how well a run did."""
    longest = {(run.arm, run.start.key): run for run in sorted(peers, key=lambda run: run.length)}
    # Repeats from a single start are the experiment itself, even if one of them was played on.
    spans = _spans(peers if len({start for _, start in longest}) == 1 else list(longest.values()))
    for run in peers:
        span = spans[run.start.turn]
        full = longest[run.arm, run.start.key]
        if full.length < span:
            yield replace(run, cut_short=True)
        elif run.length < span:
            yield replace(run, pilot_of=full.name)
        elif run.extent > span:
            part = measure(Run(run.path), sources[run.path].rescored, run.start.turn + int(span)).figures
            shared = replace(part, arm=run.arm, conditions=run.conditions, varied=run.varied)
            yield replace(run, shared_part=shared)
        else:
            yield run


def _spans(runs: list[RunFigures]) -> defaultdict[int, float]:
    """By the turn at which runs start: the usual length of the finished ones, or else what all share."""
    lengths = defaultdict(list)
    for run in runs:
        if (run.won or run.status in COMPLETE) and not run.unscored:
            lengths[run.start.turn].append(run.length)
    # A win comes early and so escapes a failure. A few winners must not stand for a whole arm.
    enough = 1 if any(run.trials for run in runs) else len(runs) / 2
    if sum(map(len, lengths.values())) >= enough:
        return defaultdict(lambda: math.inf, {turn: median_high(each) for turn, each in lengths.items()})
    horizon = common_horizon((run.extent, run.won) for run in runs)
    return defaultdict(lambda: horizon)
