"""From a study's arms to its folder and its runs. Only the runs say what a folder holds."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from harness.emulator.bundled import likely_last_turn
from harness.errors import InputError
from harness.record.arms import Conditions, short_hash
from harness.record.budget import SWEEP_FILE, read_cap
from harness.record.events import Forked
from harness.record.locate import LOGS, refuse_inside_a_run, run_folders, slug
from harness.record.run import HEADER, Run
from harness.session.limits import choose_limits
from harness.session.options import DEFAULT_TURNS, Options
from harness.sweeps.arms import PlannedArm, conditions_of
from harness.sweeps.study import Study

_FREE_TO_ADD = ("model id", "rule fingerprint", "memory", "source")
# Each model has these for itself.
_OF_A_MODEL = ("effort", "output cap", "provider", "address")
_SEED = re.compile(r"-seed\d+\Z")


@dataclass
class Job:
    """One run. `options` are those of the single command that plays it, and `run` is what there was of it.

    `status` is `waiting`, `playing`, an outcome, or `failed` if the run could not play.
    """

    arm: PlannedArm
    options: Options
    folder: Path
    run: Run | None
    final: tuple[str, ...]
    status: str = "waiting"
    detail: str = ""
    score: str = ""
    retrying: bool = False
    error: Exception | None = None

    def __post_init__(self) -> None:
        turns = self.options.turns or DEFAULT_TURNS
        start = self.arm.start
        self.turn = self.first_turn = self.run.totals.turns if self.run else start.turn
        # Where it will probably end.
        self.last_turn = max(self.turn, likely_last_turn(start.game.rom.info, turns))
        ended = self.run and self.run.status
        is_at_limit = self.turn == turns and ended == "turn_limit"
        self.was_finished = ended in self.final or self.turn > turns or is_at_limit

    @property
    def is_outside(self) -> bool:
        """A sweep only lays such a run out, for an agent or a person to play."""
        return self.arm.setup.model.external

    @property
    def awaits_player(self) -> bool:
        return self.is_outside and self.status == "waiting" and (self.folder / HEADER).exists()

    def is_laid_out(self, cap: float | None) -> bool:
        if not (self.is_outside and self.run and self.run.status in ("waiting", "playing")):
            return False
        return self.run.limits == choose_limits(self.stating(cap), self.arm.setup)

    def stating(self, cap: float | None) -> Options:
        """No cap and the standard tier are said aloud, since a fork or a resume would keep earlier ones."""
        earlier = self.run or self.arm.start.parent
        was_flex = earlier is not None and earlier.limits is not None and earlier.limits.tier == "flex"
        tier = self.options.tier or ("standard" if was_flex else None)
        # An agent reports no costs, which would stop its run. The folder's cap still holds its notebook.
        is_uncapped = cap is None or self.is_outside
        return replace(self.options, max_cost=math.inf if is_uncapped else cap, tier=tier)


@dataclass(frozen=True)
class Plan:
    """`jobs` go seed by seed, so that a sweep that stops early leaves whole pairs.

    `costs` are those of all the runs in the folder, by name, whether this command names them or not.
    """

    folder: Path
    arms: list[PlannedArm]
    jobs: list[Job]
    costs: dict[str, float | None]
    cap: float | None

    @property
    def missing(self) -> list[Job]:
        return [job for job in self.jobs if not job.was_finished]

    @property
    def others(self) -> set[str]:
        """The runs in the folder that this command does not name."""
        return self.costs.keys() - {job.folder.name for job in self.jobs}

    @property
    def spent(self) -> float | None:
        costs = list(self.costs.values())
        return None if None in costs else sum(filter(None, costs))

    @property
    def run_folders(self) -> list[Path]:
        """Of the runs that exist now, by arm and seed."""
        jobs = sorted(self.jobs, key=lambda job: (job.arm.name, job.options.seed or 0))
        return [job.folder for job in jobs if (job.folder / HEADER).exists()]


def make_plan(study: Study, arms: list[PlannedArm]) -> Plan:
    """Refuse a folder that holds other conditions. Without --max-cost, an earlier cap stands."""
    turns = study.options.turns or DEFAULT_TURNS
    folder = study.options.out or default_folder(study, arms, "sweep")
    if turns <= (latest := max(arm.start.turn for arm in arms)):
        raise InputError(f"--turns counts from turn 1, the parent's included. Give more than {latest}.")
    refuse_inside_a_run(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Choose another --out.")
    runs = {path.name: Run(path) for path in run_folders(folder) if path.parent == folder}
    # A fork that the user has put beside a sweep's runs is of none of its arms.
    played = {name: _conditions_of(run) for name, run in runs.items() if _SEED.search(name)}
    arms = _named(arms, played)
    jobs = []
    for seed in study.seeds:
        for arm in arms:
            out = folder / f"{arm.name}-seed{seed}"
            options = replace(arm.options, turns=turns, seed=seed, out=out)
            jobs.append(Job(arm, options, out, runs.get(out.name), study.final))
    if not (folder / SWEEP_FILE).exists() and (others := runs.keys() - {job.folder.name for job in jobs}):
        raise InputError(f"{folder} holds {min(others)}, which is not of this sweep. Choose another --out.")
    _refuse_mixing(folder, jobs, played)
    earlier_cap = read_cap(folder)
    cap = study.options.max_cost or earlier_cap
    costs = {name: run.totals.own.cost_usd for name, run in runs.items()}
    return Plan(folder, arms, jobs, costs, None if cap == math.inf else cap)


def _conditions_of(run: Run) -> Conditions:
    forks = (event for event, _ in run.read() if isinstance(event, Forked))
    all_forks = list(islice(forks, len(run.header.lineage)))
    return conditions_of(run.header, all_forks[-1] if all_forks else None)


def _named(arms: list[PlannedArm], played: dict[str, Conditions]) -> list[PlannedArm]:
    """An arm that the folder holds keeps its name there, though a new axis would now give it a longer one."""
    known = {str(conditions): _SEED.sub("", name) for name, conditions in played.items()}
    taken = {known.get(str(arm.conditions)) for arm in arms}
    named = []
    for arm in arms:
        free = f"{arm.name}-{short_hash(arm.conditions)}" if arm.name in taken else arm.name
        named.append(replace(arm, name=known.get(str(arm.conditions), free)))
        taken.add(named[-1].name)
    return named


def _refuse_mixing(folder: Path, jobs: list[Job], played: dict[str, Conditions]) -> None:
    """A command may add a game, an effort or a sculptor, but not put one in the place of another."""
    arms = {job.arm.name: job.arm.conditions for job in jobs}
    for conditions in arms.values():
        for what in conditions:
            if what in _FREE_TO_ADD:
                continue
            before = _values(what, played, conditions["model id"])
            now = _values(what, arms, conditions["model id"])
            if len(before) == 1 and before.isdisjoint(now):
                _refuse_change(folder, {what: min(before)}, conditions)
    for name, conditions in played.items():
        _refuse_change(folder / name, conditions, arms.get(_SEED.sub("", name), conditions))
    for job in jobs:
        if job.run:
            _refuse_change(job.folder, {"seed": job.run.header.player_seed}, {"seed": job.options.seed})


def _values(what: str, arms: dict[str, Conditions], model: str) -> set[str]:
    return {each[what] for each in arms.values() if what not in _OF_A_MODEL or each["model id"] == model}


def _refuse_change(owner: Path, before: Mapping[str, object], now: Mapping[str, object]) -> None:
    for what, value in before.items():
        if now[what] != value:
            advice = "Choose another --out, so that the two are not mixed."
            if what.startswith("rule"):
                advice += " To go on under a rule's earlier edition, name it: see `harness rules`."
            elif what == "ROM":
                advice += " For a bundled game's earlier edition, give --rom the file in a run's game/."
            raise InputError(
                f"{owner} was played with another {what}: {value}, where this command gives {now[what]}. "
                + advice
            )


def default_folder(study: Study, arms: list[PlannedArm], kind: str) -> Path:
    """Seeds, turns, the cap and the values of --vary are left out, so that adding some extends the sweep."""
    fixed = study.options
    keys = set()
    for arm in arms:
        key: dict[str, object] = {**arm.conditions, "core": arm.start.game.core.info.name}
        if fixed.vary:
            settings = sorted((field, str(value)) for field, value in (fixed.set or {}).items())
            key["rule fingerprint"] = [arm.options.rule, settings, fixed.goal, sorted(fixed.vary)]
        keys.add(short_hash(key, 32))
    models = slug("-".join(sorted({arm.setup.model.name for arm in arms})))
    return LOGS / f"{kind}-{models}-{short_hash(sorted(keys), 8)}"
