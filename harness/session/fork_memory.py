"""What a fork remembers: all that its parent did, or only a handoff and notes, edited or not."""

from msgspec.structs import replace

from harness.common.files import read_text
from harness.common.terminal import one_line
from harness.errors import InputError
from harness.memory.kinds import NOTEBOOKS
from harness.memory.notebooks.base import Kind
from harness.models.interface import ModelSettings
from harness.record.events import Forked
from harness.record.header import Setup
from harness.rules import Rule
from harness.session.options import Options
from harness.state import State


def forked(state: State, setup: Setup, options: Options) -> Forked:
    """The event with which a fork under `setup` leaves its parent's `state`."""
    memory, before, rule = state.conversation.context, state.setup, setup.rule
    assert rule
    edits = options.notes or options.handoff or options.plant or options.strike
    afresh = edits or options.fresh_window or options.fresh_memory
    if not afresh and rule == before.rule and _behaviour(setup.model) == _behaviour(before.model):
        return Forked(turn=state.turn, reseed=options.seed)
    notes, handoff = ("", None) if options.fresh_memory else (None, memory.handoff)
    if rule.notebook_kind == "none":
        notes = ""
    if options.notes:
        notes = read_text(options.notes).removesuffix("\n")
    if options.handoff:
        handoff = read_text(options.handoff).strip() or None
    fork = Forked(turn=state.turn, fresh_window=True, handoff=handoff, notes=notes, reseed=options.seed)
    if options.strike:
        fork = _strike(fork, memory.notes, options.strike.strip(), rule)
    if options.plant:
        fork = _plant(fork, memory.notes, options.plant.strip(), rule)
    # In mid-window the notes may have grown beside the last handoff. What the run held, its fork may hold.
    held = before.rule.over_budget(memory.notes, memory.handoff) if before.rule else 0
    _refuse_excess(rule, _notes_after(fork, memory.notes), fork.handoff, options, held)
    return fork


def describe_lines(fork: Forked) -> str:
    planted = [f"Planted: {one_line(fork.planted, 200)}"] if fork.planted else []
    return "\n".join([*(f"Struck: {one_line(line, 200)}" for line in fork.struck), *planted])


def _notes_after(fork: Forked, inherited: str) -> str:
    return inherited if fork.notes is None else fork.notes


def _plant(fork: Forked, inherited: str, line: str, rule: Rule) -> Forked:
    if rule.notebook_kind == "none":
        return replace(fork, planted=line, handoff=f"{fork.handoff or ''}\n{line}".lstrip("\n"))
    notes = NOTEBOOKS[rule.notebook_kind].with_line(_notes_after(fork, inherited), line)
    return replace(fork, planted=line, notes=notes)


def _strike(fork: Forked, inherited: str, text: str, rule: Rule) -> Forked:
    def holds_it(line: str) -> bool:
        return text.casefold() in line.casefold()

    notes, from_notes = NOTEBOOKS[rule.notebook_kind].without(_notes_after(fork, inherited), holds_it)
    handoff, from_handoff = Kind.without(fork.handoff or "", holds_it)
    struck = dict.fromkeys(from_notes + from_handoff)
    if not struck:
        raise InputError(
            f"After turn {fork.turn}, no line of the notes or the last handoff holds {text!r}. "
            "`harness notes` shows what they hold."
        )
    return replace(fork, struck=tuple(struck), notes=notes, handoff=handoff.strip() or None)


def _refuse_excess(rule: Rule, notes: str, handoff: str | None, options: Options, allowed: int) -> None:
    if options.notes and rule.notebook_kind == "none":
        raise InputError("This rule has no notebook, so --notes would never be shown.")
    if (options.notes or options.plant) and (excess := len(notes.encode()) - rule.page_bytes) > 0:
        what = "With the planted line, the page" if options.plant else options.notes
        advice = " Plant it at an earlier turn, or raise the limit with --set." * bool(options.plant)
        raise InputError(
            f"{what} is {excess:,} bytes over the rule's limit for notes, {rule.page_bytes:,}.{advice}"
        )
    if (excess := rule.over_budget(notes, handoff)) > allowed:
        raise InputError(
            f"The notes and the last handoff are {excess:,} bytes over memory_bytes. Shorten them with "
            "--notes and --handoff, drop them with --fresh-memory, or fork where they fit."
        )


def _behaviour(model: ModelSettings) -> ModelSettings:
    """Without what cannot change a reply."""
    return replace(model, name="", prices=None, own_address=False, variant=None)
