"""Sitting with a run at the terminal: its introduction, Ctrl-C, and the word on how it ended."""

import shlex
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from harness.agent import Stop
from harness.analysis.estimate import estimate
from harness.cli.display import Display
from harness.cli.estimate import describe
from harness.options import is_paid
from harness.record.events import FINISHED, Ended
from harness.record.summary import summarise
from harness.session import Session
from harness.state import State
from harness.terminal import dollars, say, show, show_json

WHY = {
    "turn_limit": "It reached its turn limit.",
    "cost_limit": "The next call could have passed --max-cost.",
    "won": "The game is won.",
    "terminated": "The sculptor ended it.",
    "interrupted": "It was interrupted.",
    "no_action": "The model pressed nothing, turn after turn. If it cannot call tools, try --tool-mode json.",
    "no_handoff": "The model wrote no handoff, window after window, so its context could only grow.",
    "disk_full": "The disk is full.",
}


@contextmanager
def gentle_interrupt() -> Iterator[Callable[[], Stop | None]]:
    """The first Ctrl-C lets a reply under way arrive, since it is paid for. The second does not wait."""
    asked = False

    def handle(*_: object) -> None:
        nonlocal asked
        if asked:
            raise KeyboardInterrupt
        asked = True

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: ("interrupted", "") if asked else None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def sit(session: Session, as_json: bool) -> None:
    _introduce(session)
    with gentle_interrupt() as should_stop, Display(session, should_stop) as display:
        ending = session.play([display.notice], should_stop)
    conclude(session.state, ending, as_json)


def _introduce(session: Session) -> None:
    header, setup, core = session.header, session.header.setup, session.core.info
    turns = f"turns {session.state.turn + 1} to {session.limits.turns}"
    game = f"Courier (bundled, {header.rom.name})" if header.rom.bundled else header.rom.name
    say(f"{setup.model.name} plays {game} on {core.name} {core.version}, seed {header.seed}.")
    say(f"Rule {setup.rule_name} ({setup.fingerprint}), {turns}.")
    if referee := session.referee:
        say(f"The referee scores {len(referee.file.goals)} milestones of {referee.file.name}.")
    if setup.sculptor:
        say(f"Assisted by the sculptor {setup.sculptor.model.name}, policy {setup.sculptor.policy_name}.")
    if header.core and core != header.core:
        say(f"The run began on another core, {header.core.name} {header.core.version}. It may not replay.")
    if is_paid(setup.model) or (setup.sculptor and is_paid(setup.sculptor.model)):
        say(describe(estimate(setup, header.rom.console, session.limits.turns - session.state.turn)))
    say(f"Recording to {session.run.path}")


def conclude(state: State, ending: Ended, as_json: bool) -> None:
    run, totals = state.run, ending.totals
    folder = shlex.quote(str(run.path))
    if as_json:
        show_json(summarise(run, ending))
    else:
        assisted = ", assisted" if run.header.setup.sculptor or totals.assisted else ""
        show(f"Ended after turn {ending.turn} ({ending.outcome}{assisted}): {run.path}")
        costs = [f"Cost: {dollars(totals.own.cost_usd)} in {totals.own.calls:,} calls"]
        if totals.sculptor.calls:
            costs.append(
                f"player {dollars(totals.player.cost_usd)}, sculptor {dollars(totals.sculptor.cost_usd)}"
            )
        if run.header.lineage:
            costs.append(f"{dollars(totals.inherited.cost_usd)} inherited besides")
        show("; ".join(costs) + ".")
    say(ending.detail or WHY.get(ending.outcome, ""))
    if totals.failed_decisions:
        say(
            f"{totals.failed_decisions} of {totals.decisions} sculptor decisions failed, and count as passes."
        )
    if ending.outcome == "emulator_failed" and state.step and state.step.kind == "press":
        presses = " ".join(state.step.buttons) or "(a wait)"
        moment = shlex.quote(f"{run.path}@{state.turn}")
        say(f"The presses of turn {state.turn + 1} stop the core every time: {presses}")
        say(f"To decide that turn afresh: harness fork {moment} (add --seed N if the model repeats itself)")
    elif ending.outcome in ("no_action", "no_handoff") and state.cut_off:
        moment = shlex.quote(f"{run.path}@{state.turn}")
        say(f"Its replies reach the output cap. To raise it: harness fork {moment} --max-output-tokens N")
    elif ending.outcome not in FINISHED:
        say(f"To continue: harness resume {folder}")
    elif ending.outcome in ("turn_limit", "cost_limit"):
        more = "--turns N" if ending.outcome == "turn_limit" else "--max-cost USD"
        say(f"To look: harness view {folder}\nTo go on: harness resume {folder} {more}")
    if ending.outcome not in FINISHED:
        raise typer.Exit(1)
