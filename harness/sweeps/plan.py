"""From a sweep's options to its runs and the conditions that they share. Nothing here writes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness.emulator.cores import choose_core
from harness.emulator.interface import Console, CoreInfo, RomInfo
from harness.emulator.rom import default_rom, load_rom
from harness.emulator.saves import load_save
from harness.emulator.seeds import MAX_IDLE_FRAMES
from harness.errors import InputError
from harness.memory.designs import IN_SECOND_EDITION
from harness.models.interface import Model, ModelSettings
from harness.record.arms import arm_of
from harness.record.header import FORMAT, Header, Setup
from harness.record.locate import LOGS, find_moment, run_folders, slug
from harness.record.manifest import Conditions, read_manifest
from harness.record.run import EVENTS, HEADER, Run, digest
from harness.referee.files import table_for, table_for_fork
from harness.session.launch import game_of
from harness.session.options import DEFAULT_TURNS, Options, choose_setup

# Past this, the seeds of a game that draws on timing repeat.
MAX_SEEDS = MAX_IDLE_FRAMES
MAX_RUNS = 10_000
MAX_JOBS = 256


@dataclass(frozen=True)
class Entrant:
    """A player of a sweep: a model by its name, or a function with its settings."""

    name: str
    function: Model | None = None
    settings: ModelSettings | None = None


@dataclass(frozen=True)
class Job:
    """One run. `options` are those of the single command that plays it."""

    arm: str
    setup: Setup
    options: Options
    folder: Path
    function: Model | None


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`jobs` go seed by seed, so that a sweep that stops early leaves whole pairs."""

    folder: Path
    format: int
    jobs: list[Job]
    arms: dict[str, Conditions]
    shared: Conditions
    console: Console
    game: str
    turns: int
    parent: Run | None
    start_turn: int

    @property
    def run_folders(self) -> list[Path]:
        """Of the runs that exist, by arm and seed."""
        jobs = sorted(self.jobs, key=lambda job: (job.arm, job.options.seed or 0))
        return [job.folder for job in jobs if (job.folder / HEADER).exists()]


def make_plan(
    models: Sequence[Entrant], rules: Sequence[str], seeds: int, options: Options, moment: str | None = None
) -> Plan:
    """`options.seed` is the first seed, and `moment` is the RUN@TURN that every run forks from."""
    if not 1 <= seeds <= MAX_SEEDS:
        raise InputError(f"--seeds must be from 1 to {MAX_SEEDS}.")
    if len(models) * max(1, len(rules)) * seeds > MAX_RUNS:
        raise InputError(f"A sweep holds at most {MAX_RUNS:,} runs.")
    if "latest" in rules:
        raise InputError("`latest` changes as a sweep plays. Give --rule the name of that run.")
    parent, start_turn = _find_start(moment) if moment else (None, 0)
    turns = options.turns or DEFAULT_TURNS
    if turns <= start_turn:
        raise InputError(f"--turns counts from turn 1, the parent's included. Give more than {start_turn}.")
    rom, shared = _game_of_fork(parent, start_turn, options) if parent else _new_game(options)
    options = replace(options, turns=turns, fresh_memory=parent is not None)
    if not parent:
        options = replace(options, rom=options.rom or default_rom())

    # A sweep goes on under the rules that it began with, so one of format 1 is looked for first.
    for sweep_format in (1, FORMAT):
        arms = _choose_arms(models, rules, options, first_editions=sweep_format == 1)
        shared |= {
            "effort": (options.effort or "default").lower(),
            "output cap": str(options.max_output_tokens or "default"),
            "sculptor": arm_of(next(iter(arms.values()))[1])["sculptor"],
        }
        conditions = {name: arm_of(setup) for name, (_, setup, _) in arms.items()}
        folder = options.out or _default_folder(shared, conditions, [setup for _, setup, _ in arms.values()])
        if _began_in_format_1(folder):
            break
    first_seed = 1 if options.seed is None else options.seed
    jobs = [
        Job(
            name, setup, replace(chosen, seed=seed, out=(out := folder / f"{name}-seed{seed}")), out, function
        )
        for seed in range(first_seed, first_seed + seeds)
        for name, (chosen, setup, function) in arms.items()
    ]
    return Plan(
        folder=folder,
        format=sweep_format,
        jobs=jobs,
        arms=conditions,
        shared=shared,
        console=rom.console,
        game=rom.name,
        turns=turns,
        parent=parent,
        start_turn=start_turn,
    )


def capped(options: Options, cap: float | None) -> Options:
    """No cap is said aloud, since a fork or a resumed run would keep the one that it had."""
    return replace(options, max_cost=math.inf if cap is None else cap)


def _find_start(moment: str) -> tuple[Run, int]:
    """`latest` passes over the forks that sweeps have made, so that the same command finds the same run."""
    name, at, turn = moment.partition("@")
    if name == "latest":
        folders = [
            folder
            for folder in run_folders()
            if (folder / EVENTS).exists() and (folder.parent == LOGS or not Run(folder).header.lineage)
        ]
        if folders:
            moment = f"{max(folders, key=lambda folder: (folder / EVENTS).stat().st_mtime_ns)}{at}{turn}"
    return find_moment(moment)


def _new_game(options: Options) -> tuple[RomInfo, Conditions]:
    rom = load_rom(options.rom or default_rom())
    save = digest(load_save(options.save, rom)) if options.save else None
    core, table = choose_core(rom, options.core).info, table_for(options.milestones, rom)
    return rom.info, _game_conditions(rom.info, core, save, table, None)


def _game_of_fork(parent: Run, turn: int, options: Options) -> tuple[RomInfo, Conditions]:
    if options.save:
        raise InputError("--from and --save each name a start. Give one of them.")
    header, (rom, _, _) = parent.header, game_of(parent, options)
    table = table_for_fork(options.milestones, rom, header, turn)
    return header.rom, _game_conditions(header.rom, header.core, header.save, table, (header.id, turn))


def game_conditions(header: Header) -> Conditions:
    moment = (header.lineage[-1].id, header.lineage[-1].turn) if header.lineage else None
    return _game_conditions(header.rom, header.core, header.save, header.milestones, moment)


def _game_conditions(
    rom: RomInfo, core: CoreInfo | None, save: str | None, table: object, moment: tuple[str, int] | None
) -> Conditions:
    return {
        "ROM": rom.sha256[:16],
        "core": core.name if core else "unknown",
        "core version": core.version if core else "unknown",
        "save": save[:16] if save else "none",
        "start": f"turn {moment[1]} of run {moment[0][:16]}" if moment else "power-on",
        "milestone file": _short(table) if table else "none",
    }


def _choose_arms(
    models: Sequence[Entrant], rules: Sequence[str], options: Options, first_editions: bool
) -> dict[str, tuple[Options, Setup, Model | None]]:
    """By folder name. A setup owes nothing to a parent run, and one that is given twice is one arm."""
    arms: dict[str, tuple[Options, Setup, Model | None]] = {}
    for model in models:
        for rule in rules or ["new"]:
            numbered = f"{rule}-1" if first_editions and rule in IN_SECOND_EDITION else rule
            chosen = replace(options, model=model.name, rule=numbered)
            if model.function:  # The settings of a sweep's hosted models are not for it.
                chosen = replace(chosen, base_url=None, effort=None, max_output_tokens=None, prices=None)
            setup = choose_setup(chosen, function=model.settings, first_editions=first_editions)
            label = setup.rule_name
            if first_editions and (bare := numbered.removesuffix("-1")) in IN_SECOND_EDITION:
                label = label.replace(numbered, bare)
            conditions = arm_of(setup)
            if all(conditions != arm_of(other) for _, other, _ in arms.values()):
                name = f"{slug(setup.model.name)}-{slug(label)}".strip("-").lower()
                arms[f"{name}-{_short(conditions)}" if name in arms else name] = chosen, setup, model.function
    return arms


def _began_in_format_1(folder: Path) -> bool:
    """A sweep that a scheduler played has runs, and no manifest."""
    if manifest := read_manifest(folder):
        return manifest.format == 1
    return any(Run(run).header.format == 1 for run in run_folders(folder))


def _default_folder(shared: Conditions, arms: dict[str, Conditions], setups: list[Setup]) -> Path:
    """Seeds, turns and the cap are left out, so that raising them extends the sweep."""
    lasting = {name: value for name, value in shared.items() if name != "core version"}
    models = slug("-".join(sorted({setup.model.name for setup in setups})))
    return LOGS / f"sweep-{models}-{_short([lasting, sorted(map(_short, arms.values()))])}"


def _short(value: object) -> str:
    return digest(msgspec.json.encode(value, order="sorted"))[:8]
