"""press_button and update_notes: how they are offered, and how a model's calls are read."""

import json
import re
from typing import Any

from msgspec import Struct

from harness.models.interface import Reply, Tool, ToolCall, ToolResult
from harness.models.wire import parse_arguments, too_deep
from harness.rules import Rule

_CODE_FENCE = re.compile(r"\A```(?:json)?(.*)```\Z", re.DOTALL)
_NAME_IN_A_STRING = re.compile(r"""[^\s,;\[\]"']+""")


class Decision(Struct):
    """What a reply asks for. `buttons` is None if nothing is to be pressed, and empty for a wait."""

    buttons: tuple[str, ...] | None = None
    notes: str | None = None
    notes_refused: bool = False
    results: list[ToolResult] = []


class _Mistake(Exception):
    """Its text is the rule's own feedback to the model."""


def object_schema(properties: dict[str, Any], *, optional: tuple[str, ...] = ()) -> dict[str, Any]:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required}


HANDOFF_SCHEMA = {**object_schema({"handoff": {"type": "string"}}), "additionalProperties": False}


def read_arguments(text: str) -> dict[str, Any] | None:
    """A JSON object, or None. A raw line break inside a string is unambiguous, so it passes."""
    if (usual := parse_arguments(text)) is not None:  # Several times quicker, which a long resume feels.
        return usual
    try:
        arguments = json.loads(text, strict=False)
        json.dumps(arguments, ensure_ascii=False).encode()  # Half a surrogate pair cannot be stored.
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) and not too_deep(arguments) else None


def _json_answer(reply: Reply) -> dict[str, Any] | None:
    return read_arguments(_CODE_FENCE.sub(r"\1", reply.text.strip()))


def read_json_handoff(reply: Reply) -> str | None:
    """Small models answer a handoff with one more action, which must not become their memory."""
    answer = _json_answer(reply) or {}
    if isinstance(text := answer.get("handoff"), str):
        return text if text.strip() else None
    return None if "buttons" in answer or "handoff" in answer else reply.text


class Toolbox:
    """The two actions under one rule, on one console."""

    def __init__(self, rule: Rule, buttons: tuple[str, ...]) -> None:
        self._rule = rule
        self._buttons = buttons
        self._button_list = {"type": "array", "items": {"type": "string", "enum": list(buttons)}}

    def tools(self) -> tuple[Tool, Tool]:
        tools, fill = self._rule.tools, self._rule.fill
        buttons = {**self._button_list, "description": fill(tools.buttons_description)}
        page = {"type": "string", "description": fill(tools.page_description)}
        return (
            Tool(tools.press_name, fill(tools.press_description), object_schema({"buttons": buttons})),
            Tool(tools.notes_name, fill(tools.notes_description), object_schema({"notes": page})),
        )

    def json_schema(self) -> dict[str, Any]:
        fields = {
            "thought": {"type": "string"},
            "notes": {"type": ["string", "null"]},
            "buttons": self._button_list,
        }
        return {**object_schema(fields), "additionalProperties": False}

    def read_json(self, reply: Reply) -> Decision:
        """Read an answer in JSON mode as the calls that it stands for."""
        answer = _json_answer(reply)
        if answer is None:
            return Decision(results=[ToolResult("", self._say(self._rule.feedback.broken_json), True)])
        calls = [(self._rule.tools.press_name, answer)]
        # Small models write "" for "no change", which must not wipe the page.
        if (notes := answer.get("notes")) and str(notes).strip():
            calls.append((self._rule.tools.notes_name, answer))
        return self.read_calls(tuple(ToolCall(name, name, json.dumps(fields)) for name, fields in calls))

    def read_calls(self, calls: tuple[ToolCall, ...], *, may_press: bool = True) -> Decision:
        """Several calls count in order. Presses run all together or not at all."""
        tools, feedback = self._rule.tools, self._rule.feedback
        decision = Decision()
        accepted_presses: list[int] = []
        presses_refused = False
        for call in calls:
            try:
                if call.name == tools.notes_name:
                    decision.notes = self._page(call)
                    answer = feedback.notes_saved
                elif call.name != tools.press_name:
                    raise _Mistake(self._say(feedback.unknown_tool, name=_quote(call.name)))
                elif not may_press:
                    raise _Mistake(self._say(feedback.press_in_handoff))
                else:
                    decision.buttons = self._presses(call, earlier=decision.buttons or ())
                    accepted_presses.append(len(decision.results))
                    answer = feedback.pressed
                decision.results.append(ToolResult(call.id, self._say(answer)))
            except _Mistake as mistake:
                decision.results.append(ToolResult(call.id, str(mistake), True))
                decision.notes_refused |= call.name == tools.notes_name
                presses_refused |= call.name == tools.press_name
        if presses_refused:
            decision.buttons = None
            for index in accepted_presses:
                decision.results[index] = ToolResult(calls[index].id, self._say(feedback.not_pressed), True)
        return decision

    def _presses(self, call: ToolCall, earlier: tuple[str, ...]) -> tuple[str, ...]:
        feedback, limit = self._rule.feedback, self._rule.max_presses
        names = self._argument(call, "buttons")
        if isinstance(names, str):
            names = _NAME_IN_A_STRING.findall(names)
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise _Mistake(self._say(feedback.bad_buttons))
        if (count := len(earlier) + len(names)) > limit:
            raise _Mistake(self._say(feedback.too_many_presses, count=count, limit=limit))
        buttons = tuple(name.strip().lower() for name in names)
        for name, button in zip(names, buttons, strict=True):
            if button not in self._buttons:
                known = ", ".join(self._buttons)
                raise _Mistake(self._say(feedback.unknown_button, name=_quote(name), buttons=known))
        return earlier + buttons

    def _page(self, call: ToolCall) -> str:
        feedback, limit = self._rule.feedback, self._rule.max_notes_bytes
        page = self._argument(call, "notes")
        if not isinstance(page, str):
            raise _Mistake(self._say(feedback.bad_notes))
        if (excess := len(page.encode()) - limit) > 0:
            raise _Mistake(self._say(feedback.notes_too_long, excess=excess, limit=limit))
        return page

    def _argument(self, call: ToolCall, name: str) -> object:
        arguments = read_arguments(call.arguments)
        if arguments is None:
            raise _Mistake(self._say(self._rule.feedback.broken_json))
        return arguments.get(name)

    def _say(self, text: str, **values: object) -> str:
        return self._rule.fill(text, **values)


def _quote(name: str) -> str:
    return json.dumps(name[:40], ensure_ascii=False)
