"""The three ways into a session: a new run, a resumed one and a fork. Each checks all that it can first."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace

from harness.errors import InputError
from harness.record import events as ev
from harness.record.header import Setup
from harness.record.inherit import inherit
from harness.record.locate import new_folder
from harness.record.run import EVENTS, Run
from harness.record.writer import create_run
from harness.session import fork_memory
from harness.session.limits import choose_limits
from harness.session.options import Options
from harness.session.session import Session
from harness.session.setups import choose_setup
from harness.session.starts import Start, game_of, moment_of, power_on, refuse_altered


def start(options: Options) -> AbstractContextManager[Session]:
    return begin(choose_setup(options), power_on(options), options)


def fork(parent: Run, turn: int, options: Options) -> AbstractContextManager[Session]:
    moment = moment_of(parent, turn, options)
    inherited = moment.state.setup if moment.state and not options.fresh_setup else None
    return begin(choose_setup(options, inherited), moment, options)


@contextmanager
def begin(setup: Setup, start: Start, options: Options) -> Iterator[Session]:
    """Make a new run. A fork takes over the state in `start`."""
    parent = start.parent
    state = start.state
    forked = fork_memory.forked(state, setup, options) if state else None
    limits = choose_limits(options, setup, parent.limits if parent else None)
    if state and state.won and options.turns is None:
        raise InputError(
            f"{state.run.name} had won by turn {state.turn}. To play on all the same, give --turns."
        )
    if limits.turns <= start.turn:
        raise InputError(
            f"Give --turns above {start.turn}: it counts from turn 1, the parent's turns included."
        )
    header = start.header(setup, options.seed)
    with ExitStack() as resources:
        session = Session(header, start.game, replace(options, tier=limits.tier), resources)
        labels = [f"from{start.turn}"] if parent else []
        folder = options.out or new_folder(setup.model.name, setup.rule_name, *labels)
        if parent and folder.resolve().is_relative_to(parent.path.resolve()):
            raise InputError("A fork cannot go inside its parent. Choose another --out.")
        with create_run(folder, header) as writer:
            if state and forked:
                inherit(writer, state.run, state.log_length)
                for event in start.unwritten:
                    writer.append(event)
                state.log_length = (writer.run.path / EVENTS).stat().st_size
                writer.append(forked)
                session.forked = forked
                session.turns_forgotten = state.conversation.context.turns_since_handoff
            if header.rom.bundled:
                writer.store("game", start.game.rom.data)
            if start.game.save is not None:
                writer.store("game", start.game.save)
            writer.append(session.opened(start.turn, limits))
        session.attach(Run(folder), state)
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
def resume(run: Run, options: Options) -> Iterator[Session]:
    refuse_altered(run)
    if run.limits and not options.tier:
        options = replace(options, tier=run.limits.tier)
    with ExitStack() as resources:
        session = Session(run.header, game_of(run, options), options, resources)
        session.attach(run)
        session.limits = choose_limits(options, run.header.setup, session.state.limits)
        if session.limits.turns < session.state.turn:
            raise InputError(
                f"{run.name} has played {session.state.turn} turns, and --turns counts from turn 1."
            )
        yield session
