"""From a study to its folder and its runs. Nothing here writes."""

import dataclasses
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from harness.analysis.estimate import likely_last_turn
from harness.errors import InputError
from harness.record.locate import LOGS, slug
from harness.record.manifest import beyond, read_manifest, shared_by
from harness.record.run import HEADER, Run
from harness.session.options import DEFAULT_TURNS, Options
from harness.sweeps.arms import Arm, choose_arms, identity
from harness.sweeps.starts import Start, find_starts, short
from harness.sweeps.study import Study


@dataclass(frozen=True)
class Job:
    """One run. `options` are those of the single command that plays it."""

    arm: Arm
    options: Options
    folder: Path

    def turns_after(self, turn: int) -> int:
        """How many it will probably still play."""
        return max(0, likely_last_turn(self.arm.start.game, self.options.turns or DEFAULT_TURNS) - turn)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`jobs` go seed by seed, so that a sweep that stops early leaves whole pairs."""

    folder: Path
    jobs: list[Job]
    arms: list[Arm]
    starts: list[Start]
    turns: int

    @property
    def run_folders(self) -> list[Path]:
        """Of the runs that exist, by arm and seed."""
        jobs = sorted(self.jobs, key=lambda job: (job.arm.name, job.options.seed or 0))
        return [job.folder for job in jobs if (job.folder / HEADER).exists()]


def make_plan(study: Study) -> Plan:
    options, starts = study.options, find_starts(study)
    turns = options.turns or DEFAULT_TURNS
    if turns <= (latest := max(start.turn for start in starts)):
        raise InputError(f"--turns counts from turn 1, the parent's included. Give more than {latest}.")
    arms = choose_arms(study, starts)
    folder = options.out or _default_folder(study, arms)
    arms = _named(arms, folder)
    first_seed = 1 if options.seed is None else options.seed
    jobs = [
        Job(
            arm,
            replace(arm.options, turns=turns, seed=seed, out=(out := folder / f"{arm.name}-seed{seed}")),
            out,
        )
        for seed in range(first_seed, first_seed + study.seeds)
        for arm in arms
    ]
    return Plan(folder=folder, jobs=jobs, arms=arms, starts=starts, turns=turns)


def stated(options: Options, cap: float | None, earlier: Run | None = None) -> Options:
    """No cap and the standard tier are said aloud, since a fork or a resume would keep those of `earlier`."""
    was_flex = earlier is not None and earlier.limits is not None and earlier.limits.tier == "flex"
    tier = options.tier or ("standard" if was_flex else None)
    return replace(options, max_cost=math.inf if cap is None else cap, tier=tier)


def _named(arms: list[Arm], folder: Path) -> list[Arm]:
    """An arm that the folder holds keeps its name there, though a new axis would now give it a longer one."""
    manifest = read_manifest(folder)
    known = {identity(each): name for name, each in manifest.whole_arms.items()} if manifest else {}
    taken = Counter(known[identity(arm.conditions)] for arm in arms if identity(arm.conditions) in known)
    shared, named = shared_by([arm.conditions for arm in arms]), []
    for arm in arms:
        name = known.get(identity(arm.conditions))
        if name is None:
            name = f"{arm.name}-{short(beyond(arm.conditions, shared))}" if taken[arm.name] else arm.name
            taken[name] += 1
        named.append(dataclasses.replace(arm, name=name))
    return named


def _default_folder(study: Study, arms: list[Arm]) -> Path:
    """Seeds, turns, the cap and the values of --vary are left out, so that adding some extends the sweep."""
    conditions = [dict(arm.conditions) for arm in arms]
    for arm, each in zip(arms, conditions, strict=True):
        del each["core version"]
        if study.vary:
            each["rule"] = short(
                [arm.options.rule, study.options.set, study.options.goal, sorted(study.vary)]
            )
    shared = shared_by(conditions)
    models = slug("-".join(sorted({arm.setup.model.name for arm in arms})))
    return (
        LOGS
        / f"sweep-{models}-{short([shared, sorted({short(beyond(each, shared)) for each in conditions})])}"
    )
