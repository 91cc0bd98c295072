"""The player's actions: how they are offered, and how a model's calls are read."""

import json
import re
from typing import Any, Protocol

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
    refused_writes: list["Mistake"] = []
    results: list[ToolResult] = []


class Mistake(Exception):
    """Its text is the rule's own feedback to the model."""


class TooLong(Mistake):
    """A write that the page has no room for."""


class Notebook(Protocol):
    """What a player can write, and with which tools. The notes are always one string."""

    tools: tuple[Tool, ...]
    json_fields: dict[str, Any]

    def calls_in(self, answer: dict[str, Any]) -> list[str]:
        """The tools that an answer in JSON mode means to call."""

    def write(self, page: str, tool: str, arguments: dict[str, Any]) -> str:
        """The page after a call. Raises `Mistake` to refuse it."""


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
    """The player's actions under one rule, on one console: pressing, and the notebook's tools."""

    def __init__(self, rule: Rule, buttons: tuple[str, ...], notebook: Notebook) -> None:
        self._rule, self._buttons, self._notebook = rule, buttons, notebook
        names = {"type": "array", "items": {"type": "string", "enum": list(buttons)}}
        described = {"buttons": {**names, "description": rule.fill(rule.tools.buttons_description)}}
        press = Tool(rule.tools.press_name, rule.fill(rule.tools.press_description), object_schema(described))
        self.tools = (press, *notebook.tools)
        fields = {"thought": {"type": "string"}, **notebook.json_fields, "buttons": names}
        self.json_schema = {**object_schema(fields), "additionalProperties": False}

    def read(self, reply: Reply, page: str, *, may_press: bool) -> Decision:
        """An answer in JSON mode is read as the calls that it stands for, each with its name for an id."""
        if reply.calls or not self._rule.json_mode or not may_press:
            return self._read_calls(reply.calls, page, may_press)
        answer = _json_answer(reply)
        if answer is None:
            return Decision(results=[ToolResult("", self._rule.fill(self._rule.feedback.broken_json), True)])
        names = [self._rule.tools.press_name, *self._notebook.calls_in(answer)]
        return self._read_calls(tuple(ToolCall(name, name, json.dumps(answer)) for name in names), page, True)

    def _read_calls(self, calls: tuple[ToolCall, ...], page: str, may_press: bool) -> Decision:
        """Several calls count in order. Presses run all together or not at all."""
        tools, feedback, say = self._rule.tools, self._rule.feedback, self._rule.fill
        decision = Decision()
        accepted_presses: list[int] = []
        presses_refused = False
        for call in calls:
            writes = any(call.name == tool.name for tool in self._notebook.tools)
            try:
                if writes:
                    decision.notes = page = self._notebook.write(page, call.name, self._arguments(call))
                    answer = feedback.notes_saved
                elif call.name != tools.press_name:
                    raise Mistake(say(feedback.unknown_tool, name=_quote(call.name)))
                elif not may_press:
                    raise Mistake(say(feedback.press_in_handoff))
                else:
                    decision.buttons = self._presses(call, earlier=decision.buttons or ())
                    accepted_presses.append(len(decision.results))
                    answer = feedback.pressed
                decision.results.append(ToolResult(call.id, say(answer)))
            except Mistake as mistake:
                decision.results.append(ToolResult(call.id, str(mistake), True))
                decision.refused_writes += [mistake] * writes
                presses_refused |= call.name == tools.press_name
        if presses_refused:
            decision.buttons = None
            for index in accepted_presses:
                decision.results[index] = ToolResult(calls[index].id, say(feedback.not_pressed), True)
        return decision

    def _presses(self, call: ToolCall, earlier: tuple[str, ...]) -> tuple[str, ...]:
        feedback, limit = self._rule.feedback, self._rule.max_presses
        names = self._arguments(call).get("buttons")
        if isinstance(names, str):
            names = _NAME_IN_A_STRING.findall(names)
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise Mistake(self._rule.fill(feedback.bad_buttons))
        if (count := len(earlier) + len(names)) > limit:
            raise Mistake(self._rule.fill(feedback.too_many_presses, count=count, limit=limit))
        buttons = tuple(name.strip().lower() for name in names)
        for name, button in zip(names, buttons, strict=True):
            if button not in self._buttons:
                known = ", ".join(self._buttons)
                raise Mistake(self._rule.fill(feedback.unknown_button, name=_quote(name), buttons=known))
        return earlier + buttons

    def _arguments(self, call: ToolCall) -> dict[str, Any]:
        if (arguments := read_arguments(call.arguments)) is None:
            raise Mistake(self._rule.fill(self._rule.feedback.broken_json))
        return arguments


def _quote(name: str) -> str:
    return json.dumps(name[:40], ensure_ascii=False)
