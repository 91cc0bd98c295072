"""When a user's notebook is called outside its tools, and what its recorded answers do to the context."""

from collections.abc import Sequence

from msgspec.structs import replace

from harness.memory.context import Context
from harness.memory.journal import Journal, MethodCall
from harness.record.events import Call, Hooked
from harness.rules import Hook, Rule


def hook_due(rule: Rule, context: Context, window_ends: bool) -> Hook | None:
    """The state is saved before the player is asked for a handoff, which gets the room that is left."""
    if context.unobserved:
        return "observe"
    if context.must_save:
        return "save"
    wanted: tuple[Hook, ...] = ("compact", "save") if window_ends else ("show",)
    return next((hook for hook in wanted if hook in rule.hooks and hook not in context.hooks_run), None)


def overflow(rule: Rule, context: Context, done: Hooked) -> str | None:
    """What would be too large, if this answer stood."""
    if done.hook == "observe" and (size := len((done.text or "").encode())) > rule.page_bytes:
        return (
            f"The notebook's `observe` made a page of {size:,} bytes, and the limit is {rule.page_bytes:,}."
        )
    handoff = done.text if done.hook == "compact" else context.compacted
    if done.hook in ("compact", "save") and rule.over_budget(context.notes, handoff, done.size):
        page, text = len(context.notes.encode()), len((handoff or "").encode())
        return (
            f"The page ({page:,} bytes), the handoff ({text:,}) and the notebook's saved state "
            f"({done.size:,}) pass memory_bytes, which is {rule.memory_bytes:,}."
        )
    return None


def after_hook(context: Context, done: Hooked, call: MethodCall) -> Context:
    context = replace(with_calls(context, [call]), hooks_run=context.hooks_run | {done.hook})
    match done.hook:
        case "observe":
            return replace(context, unobserved=None)
        case "show":
            return replace(context, shown=context.notes if done.text is None else done.text)
        case "compact":
            return replace(context, compacted=done.text)
        case "save":
            return replace(context, journal=Journal(done.pieces, done.size), must_save=False)


def after_tools(context: Context, calls: Sequence[MethodCall], side_calls: tuple[Call, ...]) -> Context:
    """Tools that are called at a handoff may change the state, which is then saved again."""
    if not calls:
        return context
    context = with_calls(context, [replace(calls[0], side_calls=side_calls), *calls[1:]])
    return replace(context, hooks_run=context.hooks_run - {"save"})


def with_calls(context: Context, calls: Sequence[MethodCall]) -> Context:
    return replace(context, journal=replace(context.journal, since=(*context.journal.since, *calls)))
