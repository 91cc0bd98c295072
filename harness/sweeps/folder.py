"""A sweep's folder: its manifest, and what its runs have done so far."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from harness.analysis.compare.conditions import inherited_by
from harness.errors import InputError
from harness.record import lock
from harness.record.arms import arm_of
from harness.record.events import CONCLUDED, Forked
from harness.record.header import FORMAT
from harness.record.locate import run_folders
from harness.record.manifest import Conditions, Manifest, beyond, read_manifest, shared_by, write_manifest
from harness.record.run import HEADER, LOCK, Run
from harness.sweeps.arms import TYPED, memory_conditions
from harness.sweeps.plan import Job, Plan
from harness.sweeps.starts import game_conditions


@dataclass(frozen=True)
class Survey:
    """`runs` are all in the folder, by name, whether this command names them or not."""

    manifest: Manifest
    runs: dict[str, Run]
    missing: list[Job]

    @property
    def spent(self) -> float | None:
        costs = [run.totals.own.cost_usd for run in self.runs.values()]
        return None if None in costs else sum(filter(None, costs))


def survey(plan: Plan, max_cost: float | None) -> Survey:
    """Refuse a folder that holds other conditions. Without `max_cost`, an earlier cap stands."""
    folder = plan.folder
    if any((path / HEADER).exists() for path in (folder.resolve(), *folder.resolve().parents)):
        raise InputError(f"{folder} is a run or inside one. A sweep needs a folder of its own.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Choose another --out.")
    before = read_manifest(folder)
    runs = {path.name: Run(path) for path in run_folders(folder) if path.parent == folder}
    arms = before.whole_arms if before else {}
    if before:
        # A command may add a game, an effort or a sculptor, but not put one in the place of another.
        for name, value in before.shared.items():
            if all(arm.conditions[name] != value for arm in plan.arms):
                _refuse_change(folder, {name: value}, plan.arms[0].conditions)
        for arm in (arm for arm in plan.arms if arm.name in arms):
            played = {name: value for name, value in arms[arm.name].items() if name not in TYPED}
            _refuse_change(f"The arm {arm.name} of {folder}", played, arm.conditions)
    elif strangers := runs.keys() - {job.folder.name for job in plan.jobs}:
        raise InputError(
            f"{folder} holds {min(strangers)}, which is not of this sweep. Choose another --out."
        )
    for job in plan.jobs:
        if run := runs.get(job.folder.name):
            check_run(job, run)
    if max_cost is None and before:
        max_cost = before.max_cost
    arms |= {arm.name: arm.conditions for arm in plan.arms if arm.name not in arms}
    shared = shared_by(list(arms.values()))
    manifest = Manifest(
        format=FORMAT,
        shared=shared,
        arms={name: beyond(conditions, shared) for name, conditions in arms.items()},
        max_cost=None if max_cost == math.inf else max_cost,
    )
    missing = [job for job in plan.jobs if not _finished(runs.get(job.folder.name), plan.turns)]
    return Survey(manifest, runs, missing)


def check_run(job: Job, run: Run) -> None:
    header = run.header
    fork = next((event for event in reversed(inherited_by(run)) if isinstance(event, Forked)), None)
    found = {
        **game_conditions(header),
        **arm_of(header.setup),
        **(memory_conditions(fork) or {"memory": "blank"}),
        "seed": str(header.player_seed),
    }
    _refuse_change(run.path, found, {**job.arm.conditions, "seed": str(job.options.seed)})


@contextmanager
def claim(plan: Plan, max_cost: float | None) -> Iterator[Survey]:
    """Be the only sweep that writes to the folder."""
    plan.folder.mkdir(parents=True, exist_ok=True)
    held = lock.acquire(plan.folder / LOCK)
    try:
        found = survey(plan, max_cost)
        write_manifest(plan.folder, found.manifest)
        yield found
    finally:
        held.release()


def _refuse_change(owner: object, before: Conditions, now: Conditions) -> None:
    for name, value in before.items():
        if (given := now.get(name, "blank")) != value:
            raise InputError(
                f"{owner} was played with another {name}: {value}, where this command gives {given}. "
                "Choose another --out, so that the two are not mixed."
            )


def _finished(run: Run | None, turns: int) -> bool:
    if run is None:
        return False
    played = run.totals.turns
    return run.status in CONCLUDED or played > turns or (played, run.status) == (turns, "turn_limit")
