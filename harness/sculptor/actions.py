"""The sculptor's four tools: how they are offered, and how a call becomes a decision."""

from typing import Any

from harness.memory.context import Context, goes_back
from harness.models.interface import Reply, Tool
from harness.rules import Rule, fill
from harness.sculptor.prompts import Wording
from harness.tools import STRING, object_schema, read_arguments


class InvalidDecision(Exception):
    pass


def tools(wording: Wording, rewind_game: bool) -> tuple[Tool, ...]:
    reason = {"reason": STRING}
    rewrite = object_schema({**reason, "context": STRING, "notes": STRING}, optional=("notes",))
    game = wording.game_rewinds if rewind_game else wording.game_stays
    return (
        Tool("pass_through", wording.pass_description, object_schema(reason)),
        Tool("rewrite_context", wording.rewrite_description, rewrite),
        Tool(
            "rollback",
            fill(wording.rollback_description, game=game),
            object_schema({**reason, "turn": {"type": "integer"}}),
        ),
        Tool("terminate", wording.terminate_description, object_schema(reason)),
    )


def read_decision(reply: Reply, rollback_turns: range, rule: Rule, held: Context) -> dict[str, Any]:
    """The fields of the `sculpted` event that a reply asks for."""
    if not goes_back(reply):
        raise InvalidDecision(f"the reply was {'empty' if reply.stop == 'done' else reply.stop}")
    if len(reply.calls) != 1:
        raise InvalidDecision(f"the reply made {len(reply.calls)} calls, not one")
    action = reply.calls[0].name
    arguments = read_arguments(reply.calls[0].arguments)
    if arguments is None:
        raise InvalidDecision("the call's arguments were not a JSON object")
    decision = {"action": action, "reason": _text(arguments, "reason")}
    if action == "rewrite_context":
        # A blank page is read as "leave the notes", so that a filler value cannot wipe them.
        notes = _text(arguments, "notes") if str(arguments.get("notes") or "").strip() else None
        if notes and len(notes.encode()) > rule.page_bytes:
            raise InvalidDecision(f"the notes were over the rule's limit of {rule.page_bytes} bytes")
        context = _text(arguments, "context")
        if rule.over_budget(notes or held.notes, context, held.journal.size):
            raise InvalidDecision(f"the context and the notes were over the rule's {rule.memory_bytes} bytes")
        return {**decision, "context": context, "notes": notes}
    if action == "rollback":
        turn = str(arguments.get("turn"))[:20]
        if not turn.isdecimal() or int(turn) not in rollback_turns:
            raise InvalidDecision(f"turn {turn} cannot be rolled back to")
        return {**decision, "to_turn": int(turn)}
    if action not in ("pass_through", "terminate"):
        raise InvalidDecision(f"there is no tool {action[:40]!r}")
    return decision


def _text(arguments: dict[str, Any], name: str) -> str:
    value = arguments.get(name)
    if not isinstance(value, str) or not value.strip():
        raise InvalidDecision(f"`{name}` was missing or not text")
    return value
