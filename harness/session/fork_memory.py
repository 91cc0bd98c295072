"""What a fork remembers: all that its parent did, or only a handoff and notes, edited or not."""

from msgspec.structs import replace

from harness.common.files import read_text
from harness.errors import InputError
from harness.memory.kinds import NOTEBOOKS
from harness.memory.notebooks.base import Kind
from harness.models.interface import ModelSettings
from harness.record.events import Forked
from harness.record.header import Setup
from harness.rules import Rule
from harness.session.options import Options
from harness.session.own_notebook import shares_a_store
from harness.state import State


def forked(state: State, setup: Setup, options: Options) -> Forked:
    """The event with which a fork under `setup` leaves its parent's `state`."""
    memory = state.conversation.context
    before = state.setup
    rule = setup.rule
    assert rule
    edits = options.notes or options.handoff or options.plant or options.strike
    afresh = edits or options.fresh_window or options.fresh_memory
    if not afresh and rule == before.rule and _behaviour(setup.model) == _behaviour(before.model):
        return Forked(turn=state.turn, reseed=options.seed)
    keeps_store = shares_a_store(state.rule, rule) and not options.fresh_memory
    if "save" in state.rule.hooks and not (keeps_store or options.fresh_memory):
        raise InputError(
            "The parent's notebook keeps a store, which only a class of the same name and methods can load. "
            "To go on without any of its memory, give --fresh-memory."
        )
    kind = NOTEBOOKS[rule.notebook_kind]
    has_notebook = rule.notebook_kind != "none"
    is_blanked = options.fresh_memory or not has_notebook
    notes = "" if is_blanked else memory.notes
    handoff = None if options.fresh_memory else memory.handoff
    if options.notes:
        notes = read_text(options.notes).removesuffix("\n")
    if options.handoff:
        handoff = read_text(options.handoff).strip() or None
    struck: list[str] = []
    if options.strike:
        text = options.strike.strip()
        notes, from_notes = kind.without(notes, text)
        handoff, from_handoff = Kind.without(handoff or "", text)
        handoff = handoff.strip() or None
        struck = from_notes + from_handoff
        if not struck:
            raise InputError(
                f"After turn {state.turn}, no line of the notes or the last handoff holds {text!r}. "
                "`harness notes` shows what they hold."
            )
    planted = options.plant.strip() if options.plant else None
    # A notebook's `show` may leave the page out, and the handoff always reaches the player.
    if planted and has_notebook and "show" not in rule.hooks:
        notes = kind.with_line(notes, planted)
    elif planted:
        handoff = f"{handoff or ''}\n{planted}".lstrip("\n")
    _refuse_excess(rule, notes, options)
    # In mid-window the notes may have grown beside the last handoff. Under the same budget, that may stay.
    is_same_budget = before.rule and before.rule.memory_bytes == rule.memory_bytes
    was_held = is_same_budget and not (options.notes or options.handoff or planted)
    if not was_held and (excess := rule.over_budget(notes, handoff, 0)):
        raise InputError(
            f"The notes and the last handoff are {excess:,} bytes over memory_bytes. Shorten them with "
            "--notes and --handoff, drop them with --fresh-memory, or fork where they fit."
        )
    return Forked(
        turn=state.turn,
        fresh_window=True,
        handoff=handoff,
        notes=notes if is_blanked or options.notes or planted or struck else None,
        reseed=options.seed,
        planted=planted,
        struck=tuple(dict.fromkeys(struck)),
        keeps_store=keeps_store,
    )


def _refuse_excess(rule: Rule, notes: str, options: Options) -> None:
    if options.notes and rule.notebook_kind == "none":
        raise InputError("This rule has no notebook, so --notes would never be shown.")
    if (excess := len(notes.encode()) - rule.page_bytes) > 0:
        over = f"is {excess:,} bytes over the rule's limit for notes, {rule.page_bytes:,}."
        if options.plant:
            advice = "Plant it at an earlier turn, or raise the limit with --set."
            raise InputError(f"With the planted line, the page {over} {advice}")
        if options.notes:
            raise InputError(f"{options.notes} {over}")


def _behaviour(model: ModelSettings) -> ModelSettings:
    """Without what cannot change a reply."""
    return replace(model, name="", prices=None, own_address=False, variant=None)
