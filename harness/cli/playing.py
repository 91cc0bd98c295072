"""Playing a run from the terminal: its introduction, and the word on how it ended."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager

import typer

from harness.analysis.summary import summarise
from harness.common.terminal import one_line, say, show, show_json
from harness.memory.designs import beyond_the_budget
from harness.record.events import FINISHED, Ended
from harness.session import endings
from harness.session.display import play_with_progress
from harness.session.interrupts import Interrupts
from harness.session.limits import tier_notice
from harness.session.session import Session
from harness.state import State


def play_here(opening: AbstractContextManager[Session], as_json: bool) -> None:
    with opening as session:
        if session.header.setup.model.is_person:
            _serve_page(session, as_json)
        else:
            with Interrupts() as interrupted:
                say("\n".join(filter(None, _introduction(session))))
                play_with_progress(session, interrupted, seconds_between_lines=0)
    assert session.ending
    conclude(session.state, session.ending, as_json)


def _serve_page(session: Session, as_json: bool) -> None:
    from harness.drivers.person_server import PersonServer
    from harness.drivers.seat import Seat
    from harness.viewer.web import listen, open_browser

    with Interrupts(notice=""), listen(0) as listener, Seat(session.run, session.options, session) as seat:
        if seat.has_stopped:
            return
        server = PersonServer(seat, listener)
        (say if as_json else show)(server.address)
        say(f"Play at this address. Ctrl-C stops for now. Recording to {session.run.path}")
        if sys.stdout.isatty():
            open_browser(server.address)
        server.serve()


def _introduction(session: Session) -> Iterator[str]:
    header = session.header
    setup = header.setup
    core = session.core.info
    game = f"{header.rom.name} (bundled)" if header.rom.bundled else header.rom.name
    turns = f"turns {session.state.turn + 1} to {session.limits.turns}"
    yield f"{setup.model.name} plays {game} on {core.name} {core.version}, seed {header.seed}."
    yield f"Rule {setup.rule_name} ({setup.fingerprint}), {turns}."
    if uncovered := beyond_the_budget(session.state.rule):
        yield f"memory_bytes does not cover {uncovered}."
    if fork := session.forked:
        if not fork.fresh_window:
            yield f"The fork keeps the conversation as it stood after turn {fork.turn}."
        elif forgotten := session.turns_forgotten:
            yield f"The fork opens a fresh window, and forgets the {forgotten} turns since the last handoff."
            yield "The matched control for a change is a fork with --fresh-window alone."
        yield from (f"Struck: {one_line(line, 200)}" for line in fork.struck)
        if fork.planted:
            yield f"Planted: {one_line(fork.planted, 200)}"
    if session.referee:
        file = session.referee.file
        if file.goals:
            yield f"The referee scores {len(file.goals)} milestones of {file.name}."
        if file.numbers:
            yield f"The referee reads {', '.join(file.number_names)} in {file.name}."
    if setup.sculptor:
        yield f"Assisted by the sculptor {setup.sculptor.model.name}, policy {setup.sculptor.policy_name}."
    if header.core and core != header.core:
        yield f"The run began on another core, {header.core.name} {header.core.version}. It may not replay."
    yield tier_notice(setup, session.limits.tier)
    yield f"Recording to {session.run.path}"


def conclude(state: State, ending: Ended, as_json: bool) -> None:
    if as_json:
        show_json(summarise(state.run, ending))
    else:
        show("\n".join(endings.result(state.run, ending)))
    say(endings.cause(ending.outcome, ending.detail))
    say(endings.next_step(state, ending))
    if ending.outcome not in (*FINISHED, "waiting"):
        raise typer.Exit(1)
