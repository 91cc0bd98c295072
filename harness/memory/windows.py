"""The kinds of window: when the conversation ends, and what is left of it."""

from typing import Literal

from msgspec.structs import replace

from harness.memory.context import Context
from harness.models.interface import Message, Reply, UserMessage
from harness.rules import Rule, WindowRule

Ending = Literal["handoff", "cut"]

# As a rule takes each up. Play uses only the rule's own copy.
WINDOWS = {
    "handoff": None,
    "wipe": WindowRule(
        kind="wipe",
        passage="Every so often your conversation is erased, without warning.",
    ),
    "sliding": WindowRule(
        kind="sliding",
        passage="Every so often the older part of your conversation is erased, without warning.",
        keep_turns=10,
    ),
    "whole": WindowRule(kind="whole"),
    "masked": WindowRule(
        kind="masked",
        passage="Every so often the screenshots are erased from your conversation. Your own words stay.",
        placeholder="[screenshot erased]",
    ),
    "compacted": WindowRule(
        kind="compacted",
        passage="Every so often your conversation is replaced by a summary of it.",
    ),
}


def ending_of(kind: str) -> Ending | None:
    """A `whole` window never ends, so its run lasts until the model's context is full."""
    if kind in ("handoff", "compacted"):
        return "handoff"
    return None if kind == "whole" else "cut"


def is_full(rule: Rule, context: Context) -> bool:
    turns = context.turns_since_handoff
    if turns and rule.handoff_tokens and context.tokens >= rule.handoff_tokens:
        return True
    return turns >= rule.handoff_every


def after_cut(window: WindowRule | None, context: Context) -> Context:
    """Old turns go in blocks, so that the cache holds between two cuts."""
    messages = context.messages
    starts = context.turn_starts
    if window and window.kind == "sliding":
        first = starts[-window.keep_turns :][0]
        messages = messages[first:]
        starts = tuple(start - first for start in starts[-window.keep_turns :])
    elif window and window.kind == "masked":
        # The first message may hold a handoff. Those of later turns hold only old copies of the notes.
        later_turns = set(starts[1:])
        messages = tuple(_masked(each, window, at in later_turns) for at, each in enumerate(messages))
    else:
        return context.emptied()
    kept = (replace(each, uprooted=True) if isinstance(each, Reply) else each for each in messages)
    # The call that wrote the notes may be gone.
    return replace(context.emptied(), messages=tuple(kept), turn_starts=starts, notes_in_doubt=True)


def _masked(message: Message, window: WindowRule, goes_whole: bool) -> Message:
    assert window.placeholder
    if not isinstance(message, UserMessage):
        return message
    parts = (part if isinstance(part, str) else window.placeholder for part in message.parts)
    return UserMessage((window.placeholder,) if goes_whole else tuple(parts))
