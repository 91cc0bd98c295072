"""Playing a run in the terminal: its introduction, and the word on how it ended."""

import shlex

import typer

from harness.analysis.estimate import Estimate
from harness.analysis.scorecard import scorecard
from harness.analysis.summary import summarise
from harness.common.terminal import dollars, one_line, say, show, show_json
from harness.memory.designs import beyond_the_budget
from harness.models.screening import was_markup
from harness.record.attempts import SWEEP_CAP
from harness.record.events import FINISHED, Ended, Forked
from harness.session.display import WHY, expected_of, play_with_progress
from harness.session.interrupts import Interrupts
from harness.session.limits import tier_notice
from harness.session.session import Session
from harness.state import State


def play_in_terminal(session: Session, as_json: bool) -> None:
    expected = expected_of(session)
    with Interrupts() as interrupted:
        _introduce(session, expected)
        ending = play_with_progress(session, interrupted, expected, seconds_between_lines=0)
    conclude(session.state, ending, as_json)


def _introduce(session: Session, expected: Estimate | None) -> None:
    header, setup, core = session.header, session.header.setup, session.core.info
    turns = f"turns {session.state.turn + 1} to {session.limits.turns}"
    game = f"{header.rom.name} (bundled)" if header.rom.bundled else header.rom.name
    say(f"{setup.model.name} plays {game} on {core.name} {core.version}, seed {header.seed}.")
    say(f"Rule {setup.rule_name} ({setup.fingerprint}), {turns}.")
    if setup.rule and (uncovered := beyond_the_budget(setup.rule)):
        say(f"memory_bytes does not cover {uncovered}.")
    if session.forked:
        say(
            describe_fork(
                session.forked, header.lineage[-1].name, session.turns_forgotten, session.options.fresh_window
            )
        )
        for line in session.forked.struck:
            say(f"Struck: {one_line(line, 200)}")
        if session.forked.planted:
            say(f"Planted: {one_line(session.forked.planted, 200)}")
    if referee := session.referee:
        file = referee.file
        if file.goals:
            say(f"The referee scores {len(file.goals)} milestones of {file.name}.")
        if file.numbers:
            say(f"The referee reads {', '.join(file.number_names)} in {file.name}.")
    if setup.sculptor:
        say(f"Assisted by the sculptor {setup.sculptor.model.name}, policy {setup.sculptor.policy_name}.")
    if header.core and core != header.core:
        say(f"The run began on another core, {header.core.name} {header.core.version}. It may not replay.")
    say(tier_notice(setup, session.limits.tier))
    if expected:
        say(expected.describe())
    say(f"Recording to {session.run.path}")


def describe_fork(fork: Forked, parent: str, turns_forgotten: int, is_control: bool) -> str:
    if not fork.fresh_window:
        return f"The fork keeps the conversation as it stood after turn {fork.turn} of {parent}."
    if not turns_forgotten:
        return "The fork opens a fresh window, just as the parent did."
    control = f" For a matched control, fork {parent}@{fork.turn} with --fresh-window." * (not is_control)
    return (
        f"The fork opens a fresh window, and so forgets the {turns_forgotten} turns since the last handoff, "
        f"which a plain fork keeps.{control}"
    )


def conclude(state: State, ending: Ended, as_json: bool) -> None:
    run, totals = state.run, ending.totals
    if as_json:
        show_json(summarise(run, ending))
    else:
        labels = ", assisted" if run.header.setup.sculptor or totals.assisted else ""
        labels += ", external" if run.external else ""
        show(f"Ended after turn {ending.turn} ({ending.outcome}{labels}): {run.path}")
        for sentence in scorecard(run, ending).sentences():
            show(sentence)
        show(_costs(state, ending))
    say(ending.detail or WHY.get(ending.outcome, ""))
    if totals.failed_decisions:
        say(
            f"{totals.failed_decisions} of {totals.decisions} sculptor decisions failed, and count as passes."
        )
    if advice := _next_step(state, ending):
        say(advice)
    if ending.outcome not in FINISHED:
        raise typer.Exit(1)


def _costs(state: State, ending: Ended) -> str:
    totals, own = ending.totals, ending.totals.own
    costs = [f"Cost: {dollars(own.cost_usd)} in {own.calls:,} calls"]
    if own.lost:
        costs[0] += f" and {own.lost:,} attempts that gave no reply"
    if own.estimated_usd:
        costs.append(f"{dollars(own.estimated_usd)} of it by estimate, where the host gave no counts")
    if totals.sculptor.calls:
        costs.append(
            f"player {dollars(totals.player.cost_usd)}, sculptor {dollars(totals.sculptor.cost_usd)}"
        )
    if state.run.header.lineage:
        costs.append(f"{dollars(totals.inherited.cost_usd)} inherited besides")
    return "; ".join(costs) + "."


def _next_step(state: State, ending: Ended) -> str:
    folder = shlex.quote(str(state.run.path))
    fork = "harness fork " + shlex.quote(f"{state.run.path}@{state.turn}")
    own = " --notebook FILE.py" if state.rule.notebook_kind == "custom" else ""
    resume, fork = f"harness resume {folder}{own}", fork + own
    match ending.outcome:
        case _ if ending.fork_with:
            return f"To go on: {fork} {ending.fork_with}"
        case "emulator_failed" if state.step and state.step.kind == "press":
            presses = " ".join(state.step.buttons) or "(a wait)"
            return (
                f"The presses of turn {state.turn + 1} stop the core every time: {presses}\n"
                f"To decide that turn afresh: {fork} (add --seed N if the model repeats itself)"
            )
        case "no_action" | "no_handoff" if state.latest_reply.stop == "cut_off":
            return f"Its replies reach the output cap. To raise it: {fork} --max-output-tokens N"
        case "no_action" | "no_handoff" if was_markup(state.latest_reply):
            return (
                "Its replies hold the model's own markup, such as control tokens. Turn on the server's "
                f"parsers for reasoning and tools, and then: {resume}"
            )
        case "no_action":
            return _why_no_action(state, fork)
        case "no_decision":
            return f"To go on with another: {fork} --sculptor M"
        case "won" if ending.totals.trials:
            return f"For the trials by kind: harness compare {folder}\nTo look: harness view {folder}"
        case "frozen":
            return f"To look: harness view {folder}\nTo play on all the same: {resume}"
        case "cost_limit" if ending.detail == SWEEP_CAP:
            return "To go on, give the sweep's command again with a higher --max-cost."
        case "turn_limit" | "cost_limit":
            more = "--turns N" if ending.outcome == "turn_limit" else "--max-cost USD"
            return f"To look: harness view {folder}\nTo go on: {resume} {more}"
    return "" if ending.outcome in FINISHED else f"To continue: {resume}"


def _why_no_action(state: State, fork: str) -> str:
    reply = state.latest_reply
    if reply.stop == "refused":
        return f"It declines to play. To go on with another: {fork} --model M"
    if not state.rule.json_mode:
        return f"If it cannot call tools: {fork} --tool-mode json"
    if reply.thinking and not reply.text.strip():
        return "Its replies hold reasoning and no answer. Check the server's reasoning parser."
    return (
        "Its replies are not the JSON that was asked for. Check that the server enforces `response_format`."
    )
