"""The three ways into a session: a new run, a resumed one and a fork. Each checks all that it can first."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from harness.emulator.cores import Core, choose_core, find_core
from harness.emulator.rom import Rom, default_rom, find_rom, load_rom, rom_from_bytes
from harness.emulator.saves import load_save
from harness.errors import InputError
from harness.models.interface import Model
from harness.record import events as ev
from harness.record.header import FORMAT, Ancestor, Header, Setup
from harness.record.inherit import inherit
from harness.record.locate import new_folder
from harness.record.run import EVENTS, Run, digest
from harness.record.writer import create_run, new_id, refuse_occupied, versions
from harness.referee.files import table_for, table_for_fork
from harness.session import fork_memory
from harness.session.options import Options, choose_limits, choose_setup
from harness.session.session import Session
from harness.state import State, load, refuse_imported


@contextmanager
def start(
    options: Options,
    player: Model | None = None,
    setup: Setup | None = None,
    checkpoint_every: int | None = None,
) -> Iterator[Session]:
    setup = setup or choose_setup(options)
    limits = choose_limits(options, setup)
    rom = load_rom(options.rom or default_rom(setup.model.name))
    core = choose_core(rom, options.core)
    save = load_save(options.save, rom) if options.save else None
    header = Header(
        format=FORMAT,
        id=new_id(),
        created=round(time.time(), 3),
        setup=setup,
        rom=rom.info,
        core=core.info,
        seed=options.seed or 0,
        player_seed=options.seed or 0,
        save=digest(save) if save is not None else None,
        checkpoint_every=checkpoint_every or core.checkpoint_every,
        milestones=table_for(options.milestones, rom),
        versions=versions(),
    )
    with Session(header, rom, core, save, options, player) as session:
        folder = _folder(options, setup)
        with create_run(folder, header) as writer:
            for data in (rom.data if rom.info.bundled else None, save):
                if data is not None:
                    writer.store("game", data)
            writer.append(session.opened(0, limits))
        session.attach(Run(folder))
        yield session


def standing_ending(run: Run, options: Options) -> ev.Ended | None:
    """How a run ended, if resuming it has nothing to do. Only more turns play on past a win."""
    ending = run.ending
    if ending is None or ending.outcome not in ev.FINISHED:
        return None
    if ending.outcome in ev.CONCLUDED:
        return ending if options.turns in (None, ending.turn) else None
    return None if options.turns or options.max_cost or options.sweep_max_cost else ending


@contextmanager
def resume(run: Run, options: Options, player: Model | None = None) -> Iterator[Session]:
    _check_rules(run)
    options = _with_tier_of(run, options)
    with Session(run.header, *game_of(run, options), options, player) as session:
        session.attach(run)
        session.limits = choose_limits(options, run.header.setup, session.state.limits)
        if session.limits.turns < session.state.turn:
            raise InputError(
                f"{run.name} has played {session.state.turn} turns, and --turns counts from turn 1."
            )
        yield session


@contextmanager
def fork(
    parent: Run,
    turn: int,
    options: Options,
    player: Model | None = None,
    choose: Callable[[Options, Setup | None], Setup] = choose_setup,
) -> Iterator[Session]:
    """`choose` gives the fork's setup, from its options and the setup that it inherits."""
    state, unwritten = state_to_fork(parent, turn)
    rom, core, save = game_of(parent, options)
    options = _with_tier_of(parent, options)
    setup = choose(options, None if options.fresh_setup else state.setup)
    forked = fork_memory.forked(state, setup, options)
    limits = choose_limits(options, setup, parent.limits)
    if state.won and options.turns is None:
        raise InputError(f"{parent.name} had won by turn {turn}. To play on all the same, give --turns.")
    if limits.turns <= turn:
        raise InputError(f"Give --turns above {turn}: it counts from turn 1, the parent's turns included.")
    seed = [*(each.player_seed for each in parent.header.lineage), parent.header.player_seed][state.forks]
    ancestor = Ancestor(id=parent.header.id, name=parent.name, turn=turn, setup=state.setup, player_seed=seed)
    header = replace(
        parent.header,
        id=new_id(),
        created=round(time.time(), 3),
        setup=setup,
        player_seed=seed if options.seed is None else options.seed,
        milestones=table_for_fork(options.milestones, rom, parent.header, turn),
        lineage=(*parent.header.lineage[: state.forks], ancestor),
        versions=versions(),
    )
    with Session(header, rom, core, save, options, player) as session:
        folder = _folder(options, setup, f"from{turn}")
        if folder.resolve().is_relative_to(parent.path.resolve()):
            raise InputError("A fork cannot go inside its parent. Choose another --out.")
        with create_run(folder, header) as writer:
            inherit(writer, parent, state.log_length)
            for event in unwritten:
                writer.append(event)
            state.log_length = (writer.run.path / EVENTS).stat().st_size
            writer.append(forked)
            writer.append(session.opened(turn, limits))
        session.forked, session.turns_forgotten = forked, state.conversation.context.turns_since_handoff
        session.attach(Run(folder), state)
        yield session


def state_to_fork(parent: Run, turn: int) -> tuple[State, list[ev.Event]]:
    """With the events that follow from the last reply, if the parent was killed before it wrote them."""
    _check_rules(parent)
    state, unwritten = load(parent, turn), []
    if state.step or state.unheard or state.turn != turn:
        raise InputError(f"{parent.name} has not reached turn {turn}.")
    while state.owed:
        unwritten.append(state.owed[0])
        state.apply(state.owed[0])
    return state, unwritten


def game_of(run: Run, options: Options) -> tuple[Rom, Core, bytes | None]:
    """The ROM, core and battery save that a run was played with."""
    refuse_imported(run)
    header = run.header
    if header.core is None:
        raise InputError(f"{run.path} is damaged: its header names no core.")
    if header.rom.bundled and options.rom is None:
        rom = rom_from_bytes(run.stored("game", header.rom.sha256[:32]), header.rom.name, bundled=True)
    else:
        rom = find_rom(header.rom, options.rom)
    return rom, find_core(header.core, options.core), run.stored("game", header.save) if header.save else None


def _check_rules(run: Run) -> None:
    refuse_imported(run)
    if not all(setup.intact for setup in run.header.setups):
        raise InputError(f"{run.path} is damaged: its rule or policy no longer has the recorded fingerprint.")


def _with_tier_of(run: Run, options: Options) -> Options:
    return options if options.tier or not run.limits else replace(options, tier=run.limits.tier)


def _folder(options: Options, setup: Setup, *labels: str) -> Path:
    folder = options.out or new_folder(setup.model.name, setup.rule_name, *labels)
    refuse_occupied(folder)
    return folder
