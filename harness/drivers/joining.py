"""An agent's run, found or begun. The same command line does both, so it may repeat its options."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.emulator.cores import choose_core
from harness.emulator.rom import load_rom
from harness.emulator.saves import load_save
from harness.errors import InputError
from harness.record.locate import LOGS, find_run, is_run
from harness.record.run import Run, digest
from harness.referee.files import table_for
from harness.session import launch
from harness.session.limits import choose_limits
from harness.session.options import Options
from harness.session.setups import AGENT, choose_setup
from harness.session.starts import game_of


def exists(run: str) -> bool:
    return run == "latest" or is_run(Path(run)) or is_run(LOGS / run)


def join(run: str | None, options: Options) -> Run:
    """The run waits at a question, unless it has ended or its last driver was killed."""
    if run is not None and exists(run):
        found = find_run(run)
        _refuse_changes(found, options)
        return found
    with launch.start(replace(options, model=AGENT, out=None if run is None else Path(run))) as session:
        session.begin()
        session.play()
    return Run(session.run.path)


def _refuse_changes(run: Run, options: Options) -> None:
    player = run.header.setup.model
    if not player.is_agent:
        raise InputError(f"{run.name} is {player.name}'s run, so an agent cannot answer in it.")
    if changed := next(_changes(run, options), None):
        raise InputError(f"{run.name} began with another {changed}. Give the same, or leave it out.")
    if choose_limits(options, run.header.setup, run.limits) != run.limits:
        raise InputError(f"{run.name} has other limits. `harness resume` changes those.")


def _changes(run: Run, options: Options) -> Iterator[str]:
    header = run.header
    player = header.setup.model
    setup = choose_setup(options, header.setup)
    if (setup.model.name, setup.model.one_window) != (player.name, player.one_window):
        yield "--name or --one-window"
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
