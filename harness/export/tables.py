"""Runs as a table, with a row for each turn or for each run. Every row says which arm it belongs to."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from msgspec.structs import asdict

from harness.analysis.compare.answers import CROSSED, KINDS
from harness.analysis.compare.arms import Treatment, find_arms
from harness.analysis.compare.conditions import Identity, identify, inherited_by
from harness.errors import InputError
from harness.export.rows import TRIAL_FIELDS, Row, rows
from harness.record.events import Sculpted
from harness.record.run import Run
from harness.referee.files import recorded_file
from harness.viewer.names import distinct_names

if TYPE_CHECKING:
    from pandas import DataFrame

    from harness.analysis.compare.figures import RunFigures

Per = Literal["turn", "run"]
Record = dict[str, Any]


class Table(NamedTuple):
    """`columns` are those of the records once they are `flat`."""

    columns: list[str]
    records: Iterator[Record]


def table_of(runs: Sequence[Run], per: Per, processes: int = 1) -> Table:
    if per not in get_args(Per):
        raise InputError(f"per is 'turn' or 'run', not {per!r}.")
    names = distinct_names([run.path for run in runs])
    files = list(map(recorded_file, (run.header for run in runs)))
    identities = [identify(run, inherited_by(run), file) for run, file in zip(runs, files, strict=True)]
    labels = [
        _labels(run, identity, *arm)
        for run, identity, arm in zip(runs, identities, find_arms(identities), strict=True)
    ]
    if per == "run":
        records = list(_for_each_run(runs, names, labels, processes))
        return Table(list(dict.fromkeys(name for record in records for name in flat(record))), iter(records))
    columns = [name for name in Row.__struct_fields__ if name not in ("trial", "numbers")]
    columns += [
        *labels[0],
        *(f"trial_{name}" for name in TRIAL_FIELDS if any(file and file.trials for file in files)),
    ]
    columns += dict.fromkeys(f"numbers_{name}" for file in files if file for name in file.number_names)
    turns = (
        asdict(row) | label
        for run, name, label in zip(runs, names, labels, strict=True)
        for row in rows(run, name)
    )
    return Table(columns, turns)


def flat(record: Mapping[str, Any]) -> Record:
    """A nested table becomes columns, as `trial_kind`."""
    cells: Record = {}
    for name, value in record.items():
        cells |= (
            {f"{name}_{key}": each for key, each in value.items()}
            if isinstance(value, dict)
            else {name: value}
        )
    return cells


def data_frame(runs: Sequence[Run], per: Per) -> "DataFrame":
    try:
        from pandas import DataFrame
    except ImportError:
        raise InputError("harness.table needs pandas. Install it with `pip install pandas`.") from None
    table = table_of(runs, per)
    return DataFrame(map(flat, table.records), columns=table.columns)


def _labels(run: Run, identity: Identity, name: str, arm: Treatment) -> Record:
    seed = None if run.header.imported else identity.start.seed
    model, rule = identity.conditions["model"], arm.conditions["rule"]
    return {
        "model": model,
        "rule": rule,
        "game": run.header.rom.name,
        "seed": seed,
        "arm": name,
        **arm.varied,
    }


def _for_each_run(
    runs: Sequence[Run], names: Sequence[str], labels: Sequence[Record], processes: int
) -> Iterator[Record]:
    from harness.analysis.compare.grouping import group
    from harness.replays.comparing import measure_runs

    figures = {each.path: each for each in group(measure_runs(list(runs), processes=processes))[0]}
    for run, name, label in zip(runs, names, labels, strict=True):
        yield {"run": name, **label, **_figures(figures[str(run.path)])}


def _figures(run: "RunFigures") -> Record:
    record: Record = {
        "start": run.start.label,
        "status": run.status,
        "counted": run.counted,
        "assisted": "assisted" in run.labels,
        "external": "external" in run.labels,
        "turns": run.turns,
        "presses": run.presses,
        "won": run.won,
        "censored": run.censored,
        "milestones": run.reached,
        "places": run.places,
        "stalled_turns": run.stalled_turns,
        "notes_updates": run.notes.updates,
        "notes_mean_chars": run.notes.mean_chars,
        "notes_refused_writes": run.notes.refused_writes,
        "cost_usd": run.cost_usd,
        "sculptor_cost_usd": run.sculptor_cost_usd,
        "numbers": {name: run.final(name) for name in run.numbers},
    }
    if "assisted" in run.labels:
        kinds = get_args(Sculpted.__annotations__["action"])
        record["decisions"] = {kind: run.decisions.get(kind, 0) for kind in kinds} | {
            "failed": run.failed_decisions
        }
    if run.line:
        record["line"] = {"lasted": run.line.lasted, "lasted_to_the_end": run.line.to_the_end}
    if trials := run.trials:
        record |= {"trials": trials.right.of, "share_right": trials.right.share}
        record |= {"share_stale": trials.stale.share, "share_invented": trials.invented.share}
        record["right_by_kind"] = {kind: trials.by_kind[kind].share for kind in KINDS}
        record["right_by_handoffs"] = {crossed: trials.by_handoffs[crossed].share for crossed in CROSSED}
    return record
