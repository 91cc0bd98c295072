"""What a run says of itself that follows from the rest of it: its outcomes, its planted lines and its labels.

Only a replay checks these, so a run with a false one can still be opened and read.
"""

from harness.memory.editions import rules_called
from harness.models.catalog import is_name_of
from harness.models.hosts import BUILTIN, PYTHON
from harness.record import events as ev
from harness.record.header import Header, SculptorSetup, Setup
from harness.rules import fingerprint
from harness.sculptor.policy import EDITIONS, POLICIES
from harness.session.named_rules import ToolMode, with_tool_mode
from harness.state import State

_VERDICTS = (*ev.CONCLUDED, "no_action", "no_handoff")
# These can strike at any moment, even just after a verdict.
_ACCIDENTS = ("interrupted", "disk_full", "emulator_failed", "failed")


def false_claim(state: State, event: ev.Event) -> str | None:
    """What is untrue in the event that comes next."""
    if isinstance(event, ev.Forked) and not _has_its_lines(event):
        return "the fork's memory lacks the line that is said to be planted, or holds one that was struck"
    if not isinstance(event, ev.Ended):
        return None
    if event.turn != state.turn:
        return f"the run is said to end after turn {event.turn}, and has played {state.turn}"
    if event.outcome not in _ACCIDENTS and event.limits not in (None, state.limits):
        return "the run is said to end under other limits than it was played with"
    if not _could_end_as(state, event.outcome):
        return f"the outcome `{event.outcome}` does not follow from the log"
    return None


def _has_its_lines(fork: ev.Forked) -> bool:
    lines = {*f"{fork.notes or ''}\n{fork.handoff or ''}".split("\n"), None}
    return fork.planted in lines and lines.isdisjoint({*fork.struck} - {fork.planted})


def _could_end_as(state: State, outcome: ev.Outcome) -> bool:
    if outcome in _ACCIDENTS:
        return True
    if state.verdict or outcome in _VERDICTS:
        return outcome == state.verdict
    if state.is_at_its_limit:
        return outcome in ("turn_limit", "no_decision")
    if outcome == "over_budget":
        return state.due in state.rule.hooks
    return outcome not in ("turn_limit", "imported")


def false_label(header: Header) -> str | None:
    for setup in header.setups:
        if not setup.intact:
            return "the rule or the policy no longer has its recorded fingerprint"
        if not _rule_has_its_name(setup, header.format):
            return f"the rule is called {setup.rule_name!r}, and is not that rule"
        sculptor = setup.sculptor
        if sculptor and not _policy_has_its_name(sculptor, header.format):
            return f"the policy is called {sculptor.policy_name!r}, and is not that policy"
        for model in setup.models:
            in_process = model.provider in (BUILTIN, PYTHON)
            if not (model.name == model.model if in_process else is_name_of(model)):
                return f"the model is called {model.name!r}, and the requests went to {model.model!r}"
    return None


def _policy_has_its_name(sculptor: SculptorSetup, run_format: int) -> bool:
    """As for a rule, below."""
    name = sculptor.policy_name
    if name not in (EDITIONS if run_format > 1 else POLICIES):
        return True
    editions = (policy for each, policy in EDITIONS.items() if name in (each, each.rpartition("-")[0]))
    return sculptor.fingerprint in map(fingerprint, editions)


def _rule_has_its_name(setup: Setup, run_format: int) -> bool:
    """A bare name may stand for any of its editions. In format 1, a file could be called `new-1`."""
    name = setup.rule_name.removesuffix("+json")
    mode: ToolMode | None = "json" if setup.rule_name != name else None
    meant = rules_called(name, run_format)
    return not meant or any(with_tool_mode(name, rule, mode)[1] == setup.rule for rule in meant)
