"""An agent's run, found or begun. The same command line does both, so it may repeat its options."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.emulator.cores import choose_core
from harness.emulator.rom import load_rom
from harness.emulator.saves import load_save
from harness.errors import InputError
from harness.record.locate import LOGS, find_run
from harness.record.run import HEADER, Run, digest
from harness.referee.files import table_for
from harness.session import launch
from harness.session.limits import choose_limits
from harness.session.options import Options
from harness.session.outsiders import AGENT, with_outsider
from harness.session.setups import choose_setup
from harness.session.starts import game_of
from harness.session.stepping import Stepper


def exists(run: str) -> bool:
    return run == "latest" or any((folder / HEADER).exists() for folder in (Path(run), LOGS / run))


def join(run: str | None, options: Options) -> Run:
    """The run waits at a question, unless it has ended or its last driver was killed."""
    if run is not None and exists(run):
        found = find_run(run)
        _refuse_changes(found, options)
        return found
    options = with_outsider(replace(options, model=AGENT, out=None if run is None else Path(run)))
    with Stepper(launch.start(options)) as stepper:
        return Run(stepper.session.run.path)


def _refuse_changes(run: Run, options: Options) -> None:
    player = run.header.setup.model
    if not player.is_agent:
        raise InputError(f"{run.name} is {player.name}'s run, so an agent cannot answer in it.")
    if options.name not in (None, player.name):
        raise InputError(f"{run.name} is played by {player.name!r}, and --name cannot change that.")
    if options.one_window and not player.one_window:
        raise InputError(f"{run.name} began without --one-window, which cannot be added later.")
    if changed := next(_changes(run, options), None):
        raise InputError(f"{run.name} began with another {changed}. Give the same, or leave it out.")
    if options.turns or options.max_cost:
        limits = run.limits
        if choose_limits(options, run.header.setup, limits) != limits:
            raise InputError(f"{run.name} has another --turns or --max-cost. `harness resume` changes those.")


def _changes(run: Run, options: Options) -> Iterator[str]:
    header = run.header
    setup = choose_setup(options, header.setup)
    if setup.rule != header.setup.rule:
        yield "rule"
    if setup.sculptor != header.setup.sculptor:
        yield "sculptor"
    if options.seed not in (None, header.seed):
        yield "--seed"
    if options.rom and load_rom(options.rom).info.sha256 != header.rom.sha256:
        yield "--rom"
    if options.core or options.save or options.milestones:
        rom, core, _ = game_of(run, options)
        if options.core and choose_core(rom, options.core).info.name != core.info.name:
            yield "--core"
        if options.save and digest(load_save(options.save, rom)) != header.save:
            yield "--save"
        if options.milestones and table_for(options.milestones, rom) != header.milestones:
            yield "--milestones"
