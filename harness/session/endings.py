"""How a run ended, in words: its result, the cause, and what its user can do next."""

from collections.abc import Iterator
from shlex import quote

from harness.analysis.scorecard import scorecard
from harness.common.terminal import dollars
from harness.models.screening import was_markup
from harness.record.attempts import SWEEP_CAP
from harness.record.events import FINISHED, Ended
from harness.record.run import Run
from harness.state import STILL_TURNS, State

_CAUSES = {
    "turn_limit": "It reached its turn limit.",
    "cost_limit": "The next call could have passed --max-cost.",
    "won": "The game is won.",
    "terminated": "The sculptor ended it.",
    "quit": "The player ended it.",
    "interrupted": "It was interrupted.",
    "no_action": "The model pressed nothing, turn after turn.",
    "no_handoff": "The model wrote no handoff, window after window.",
    "no_decision": "The sculptor gave no usable decision, time after time.",
    "frozen": f"The screen has stood still for {STILL_TURNS} turns, and no button or wait changes it. "
    "The ROM may be damaged or cut short, or the game may need another --core. Try `harness check ROM`.",
    "disk_full": "The disk is full.",
}


def cause(outcome: str, detail: str) -> str:
    return detail or _CAUSES.get(outcome, "")


def result(run: Run, ending: Ended) -> Iterator[str]:
    """A run that waits shows no score, since its player may be the one who reads this."""
    if ending.outcome == "waiting":
        yield f"Waiting after turn {ending.turn}: {run.path}"
        return
    labels = ", assisted" * run.assisted + ", external" * run.external
    yield f"Ended after turn {ending.turn} ({ending.outcome}{labels}): {run.path}"
    yield from scorecard(run, ending).sentences()
    yield "; ".join(_costs(run, ending)) + "."
    if failed := ending.totals.failed_decisions:
        yield f"{failed} of {ending.totals.decisions} sculptor decisions failed, and count as passes."


def _costs(run: Run, ending: Ended) -> Iterator[str]:
    totals = ending.totals
    own = totals.own
    lost = f" and {own.lost:,} attempts that gave no reply" if own.lost else ""
    yield f"Cost: {dollars(own.cost_usd)} in {own.calls:,} calls{lost}"
    if own.estimated_usd:
        yield f"{dollars(own.estimated_usd)} of it by estimate, where the host gave no counts"
    if totals.sculptor.calls:
        yield f"player {dollars(totals.player.cost_usd)}, sculptor {dollars(totals.sculptor.cost_usd)}"
    if run.header.lineage:
        yield f"{dollars(totals.inherited.cost_usd)} inherited besides"


def next_step(state: State, ending: Ended) -> str:
    folder = quote(str(state.run.path))
    moment = quote(f"{state.run.path}@{state.turn}")
    own = " --notebook FILE.py" if state.rule.notebook_kind == "custom" else ""
    resume = f"harness resume {folder}{own}"
    fork = f"harness fork {moment}{own}"
    look = f"To look: harness view {folder}"
    match ending.outcome:
        case _ if ending.fork_with:
            return f"To go on: {fork} {ending.fork_with}"
        case "waiting" if state.setup.model.is_agent:
            return f"An agent plays it, through `harness turn {folder}{own}` or `harness mcp {folder}{own}`."
        case "emulator_failed" if state.step and state.step.kind == "press":
            presses = " ".join(state.step.buttons) or "(a wait)"
            return (
                f"The presses of turn {state.turn + 1} stop the core every time: {presses}\n"
                f"To decide that turn afresh: {fork} (add --seed N if the model repeats itself)"
            )
        case "no_action" | "no_handoff" if state.latest_reply.stop == "cut_off":
            return f"Its replies reach the output cap. To raise it: {fork} --max-output-tokens N"
        case "no_action" | "no_handoff" if was_markup(state.latest_reply):
            advice = "Turn on the server's parsers for reasoning and tools, and then"
            return f"Its replies hold the model's own markup, such as control tokens. {advice}: {resume}"
        case "no_action" if state.latest_reply.stop == "refused":
            return f"It declines to play. To go on with another: {fork} --model M"
        case "no_action" if not state.rule.json_mode:
            return f"If it cannot call tools: {fork} --tool-mode json"
        case "no_action" if state.latest_reply.thinking and not state.latest_reply.text.strip():
            return "Its replies hold reasoning and no answer. Check the server's reasoning parser."
        case "no_action":
            return "Its replies are not the JSON asked for. Check that the server enforces `response_format`."
        case "no_decision":
            return f"To go on with another: {fork} --sculptor M"
        case "won" if ending.totals.trials:
            return f"For the trials by kind: harness compare {folder}\n{look}"
        case "cost_limit" if ending.detail == SWEEP_CAP:
            return "To go on, give the sweep's command again with a higher --max-cost."
        case "cost_limit":
            return f"{look}\nTo go on: {resume} --max-cost USD"
        case "turn_limit":
            return f"{look}\nTo go on: {resume} --turns N"
    return look if ending.outcome in FINISHED else f"To continue: {resume}"
