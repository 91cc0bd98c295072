"""Runs as a table, with a row for each turn or for each run. Every row says which arm it belongs to."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from harness.analysis.compare.arms import find_arms
from harness.analysis.compare.conditions import identify
from harness.errors import InputError
from harness.export.rows import TRIAL_FIELDS, Record, plain_columns, rows
from harness.record.events import Sculpted
from harness.record.run import Run
from harness.referee.files import recorded_file
from harness.viewer.names import distinct_names

Per = Literal["turn", "run"]

# The columns of a comparison that a run's row has under another name, or not at all.
_OWN_NAMES = {
    "reached": "milestones",
    "notes_chars": "notes_mean_chars",
    **dict.fromkeys(["stalled_share", "notes_survival", "notes_over_budget", "player_cost_usd"]),
}
_OF_TRIALS = ("retention", "share_right")


class Table(NamedTuple):
    """`columns` are those of the records once they are `flat`."""

    columns: list[str]
    records: Iterator[Record]


def table_of(runs: Sequence[Run], per: Per, processes: int = 1) -> Table:
    if per not in get_args(Per):
        raise InputError(f"per is 'turn' or 'run', not {per!r}.")
    names = distinct_names([run.path for run in runs])
    labels = list(_labels(runs))
    if per == "run":
        named = zip(names, labels, _figures(runs, processes), strict=True)
        records = [{"run": name} | label | figures for name, label, figures in named]
        return Table(list(dict.fromkeys(name for record in records for name in flat(record))), iter(records))
    files = [recorded_file(run.header) for run in runs]
    columns = ["run", *plain_columns(runs[0]), *labels[0]]
    if any(file and file.trials for file in files):
        columns += [f"trial_{name}" for name in TRIAL_FIELDS]
    columns += dict.fromkeys(f"numbers_{name}" for file in files if file for name in file.number_names)
    turns = (
        {"run": name} | row | label
        for run, name, label in zip(runs, names, labels, strict=True)
        for row in rows(run, (event for event, _ in run.read()))
    )
    return Table(columns, turns)


def flat(record: Record) -> Record:
    """A nested table becomes columns, as `trial_kind`."""
    cells: Record = {}
    for name, value in record.items():
        if isinstance(value, dict):
            cells |= {f"{name}_{key}": each for key, each in value.items()}
        else:
            cells[name] = value
    return cells


def _labels(runs: Sequence[Run]) -> Iterator[Record]:
    identities = [identify(run, (event for event, _ in run.read())) for run in runs]
    for run, (name, arm) in zip(identities, find_arms(identities), strict=True):
        yield {
            "model": run.header.setup.model.name,
            "rule": arm.conditions["rule"],
            "game": run.header.rom.name,
            "seed": None if run.header.imported else run.start.seed,
            "arm": name,
            **arm.varied,
        }


def _figures(runs: Sequence[Run], processes: int) -> Iterator[Record]:
    from harness.analysis.compare.figures import COLUMNS
    from harness.analysis.compare.grouping import group
    from harness.analysis.compare.reading import measure_runs

    table = {each.path: each for each in group(measure_runs(runs, processes=processes))[0]}
    for run in (table[str(each.path)] for each in runs):
        record: Record = {
            "start": run.start.label,
            "status": run.status,
            "counted": run.counted,
            "assisted": "assisted" in run.labels,
            "external": "external" in run.labels,
            "won": run.won,
            "censored": run.censored,
        }
        for column in COLUMNS:
            name = _OWN_NAMES.get(column.name, column.name)
            if name and (run.trials or name not in _OF_TRIALS) and (run.claim or "claim_" not in name):
                record[name] = column.of(run)
        record["stalled_turns"] = run.stalled_turns
        record["numbers"] = {name: run.final(name) for name in run.numbers}
        if "assisted" in run.labels:
            none = dict.fromkeys(get_args(Sculpted.__annotations__["action"]), 0)
            record["decisions"] = none | run.decisions | {"failed": run.failed_decisions}
        if run.line:
            record["line"] = {"lasted": run.line.lasted, "lasted_to_the_end": run.line.to_the_end}
        if trials := run.trials:
            record |= {
                "trials": len(trials.asked),
                "trials_due": trials.right.of,
                "share_stale": trials.stale.share,
                "share_invented": trials.invented.share,
                "wrong_by_cause": run.wrong_by_cause,
                "right_by_kind": {kind: each.share for kind, each in trials.by_kind.items()},
                "right_by_handoffs": {crossed: each.share for crossed, each in trials.by_handoffs.items()},
            }
        yield record
