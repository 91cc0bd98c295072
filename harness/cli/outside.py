"""Play, resume and fork, where the player is a person or an agent and not a model."""

import sys
from contextlib import AbstractContextManager, nullcontext
from shlex import quote

from harness.analysis.summary import summarise
from harness.cli.playing import conclude, play_in_terminal
from harness.common.terminal import say, show, show_json
from harness.drivers.seat import Seat
from harness.session.interrupts import Interrupts
from harness.session.session import Session
from harness.session.stepping import Stepper


def play_here(opening: AbstractContextManager[Session], as_json: bool) -> None:
    with opening as session:
        (_play_outside if session.header.setup.model.external else play_in_terminal)(session, as_json)


def _play_outside(session: Session, as_json: bool) -> None:
    """A person plays now. An agent's run is left waiting for its driver."""
    folder = quote(str(session.run.path))
    if session.header.setup.model.is_person:
        _serve_page(session, as_json)
        advice = f"To continue: harness resume {folder}"
    else:
        Stepper(nullcontext(session)).close()
        advice = f"An agent plays it, through `harness turn {folder}` or `harness mcp {folder}`."
        advice += " For another player, fork with --model."
    assert session.ending
    if session.ending.outcome != "waiting":
        conclude(session.state, session.ending, as_json)
        return
    if as_json:
        show_json(summarise(session.run, session.ending))
    else:
        show(f"Waiting after turn {session.ending.turn}: {session.run.path}")
    say(advice)


def _serve_page(session: Session, as_json: bool) -> None:
    from harness.drivers.person_server import PersonServer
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
