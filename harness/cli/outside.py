"""Play, resume and fork, where the player is a person or an agent and not a model."""

import sys
from contextlib import nullcontext
from shlex import quote

from harness.analysis.summary import summarise
from harness.cli.playing import conclude
from harness.common.terminal import say, show, show_json
from harness.drivers import players
from harness.drivers.seat import Seat
from harness.errors import InputError
from harness.models.interface import ModelSettings
from harness.session.interrupts import Interrupts
from harness.session.options import Options
from harness.session.session import Session
from harness.session.stepping import Stepper


def outsider(options: Options, name: str | None, before: ModelSettings | None = None) -> ModelSettings | None:
    """Who plays a new run, or a fork of a run that `before` played. None is a model."""
    stays = before is not None and before.external and options.model is None
    if options.model == players.HUMAN or (stays and before and players.is_person(before) and name):
        return players.person(name)
    if name is not None:
        raise InputError(f"--name is for --model {players.HUMAN}. Any other player keeps its own name.")
    return before if stays else None


def play_outside(session: Session, options: Options, as_json: bool) -> None:
    """A person plays now. An agent's run is left waiting for its driver."""
    folder = quote(str(session.run.path))
    if players.is_person(session.header.setup.model):
        _serve_page(session, options, as_json)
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


def _serve_page(session: Session, options: Options, as_json: bool) -> None:
    from harness.drivers.person_server import PersonServer
    from harness.viewer.web import listen, open_browser

    with Interrupts(), listen(0) as listener, Seat(session.run, options, session) as seat:
        if seat.has_stopped:
            return
        server = PersonServer(seat, listener)
        (say if as_json else show)(server.address)
        say(f"Play at this address. Ctrl-C stops for now. Recording to {session.run.path}")
        if sys.stdout.isatty():
            open_browser(server.address)
        server.serve()
