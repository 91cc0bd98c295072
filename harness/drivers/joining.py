"""An agent's run, found or begun. The same command line does both, so it may repeat its options."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from harness.drivers import players
from harness.emulator.cores import choose_core
from harness.emulator.rom import load_rom
from harness.emulator.saves import load_save
from harness.errors import InputError
from harness.record.locate import LOGS, find_run
from harness.record.run import HEADER, Run, digest
from harness.referee.files import table_for
from harness.session import launch
from harness.session.options import PLAY, Options, choose_limits
from harness.session.stepping import Stepper

OPTIONS = tuple(name for name in PLAY if name not in ("model", "sweep_max_cost", *players.FOR_HOSTED_MODELS))
# Each command plays the turns since the last checkpoint again, before it plays its own.
CHECKPOINT_EVERY = 4


def exists(run: str) -> bool:
    return run == "latest" or any((folder / HEADER).exists() for folder in (Path(run), LOGS / run))


def join(run: str | None, options: Options, name: str | None, one_window: bool) -> Run:
    """The run waits at a question, unless it has ended or its last driver was killed."""
    if run is not None and exists(run):
        found = find_run(run)
        _refuse_changes(found, options, name, one_window)
        return found
    setup = players.setup_for(players.agent(name, one_window), options)
    options = replace(options, out=None if run is None else Path(run))
    with Stepper(launch.start(options, players.NOBODY, setup, CHECKPOINT_EVERY)) as stepper:
        return Run(stepper.session.run.path)


def _refuse_changes(run: Run, options: Options, name: str | None, one_window: bool) -> None:
    player = run.header.setup.model
    if not player.external or players.is_person(player):
        raise InputError(f"{run.name} is {player.name}'s run, so an agent cannot answer in it.")
    if name not in (None, player.name):
        raise InputError(f"{run.name} is played by {player.name!r}, and --name cannot change that.")
    if one_window and not player.one_window:
        raise InputError(f"{run.name} began without --one-window, which cannot be added later.")
    if changed := next(_changes(run, options), None):
        raise InputError(f"{run.name} began with another {changed}. Give the same, or leave it out.")
    if options.turns or options.max_cost:
        limits = run.limits
        if choose_limits(options, run.header.setup, limits) != limits:
            raise InputError(f"{run.name} has another --turns or --max-cost. `harness resume` changes those.")


def _changes(run: Run, options: Options) -> Iterator[str]:
    header = run.header
    setup = players.setup_for(header.setup.model, options, header.setup)
    if setup.rule != header.setup.rule:
        yield "rule"
    if setup.sculptor != header.setup.sculptor:
        yield "sculptor"
    if options.seed not in (None, header.seed):
        yield "--seed"
    if options.rom and load_rom(options.rom).info.sha256 != header.rom.sha256:
        yield "--rom"
    if options.core or options.save or options.milestones:
        rom, core, _ = launch.game_of(run, options)
        if options.core and choose_core(rom, options.core).info.name != core.info.name:
            yield "--core"
        if options.save and digest(load_save(options.save, rom)) != header.save:
            yield "--save"
        if options.milestones and table_for(options.milestones, rom) != header.milestones:
            yield "--milestones"
