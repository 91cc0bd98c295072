"""The player's actions: how they are offered, and how a model's calls are read."""

import json
import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from harness.emulator.chords import parse_press
from harness.errors import InputError
from harness.models.interface import Reply, Tool, ToolCall, ToolResult
from harness.models.wire import parse_arguments, too_deep
from harness.rules import Rule

if TYPE_CHECKING:
    from harness.memory.notebooks.base import Kind

STRING = {"type": "string"}
# The ids and names of the calls that `harness.act` makes.
ACT_PRESS = ("press", "press_button")
ACT_NOTES = ("notes", "update_notes")

_SPACED_SIGN = re.compile(r" {0,9}([+:]) {0,9}")
_CODE_FENCE = re.compile(r"\A```(?:json)?(.*)```\Z", re.DOTALL)
_NAME_IN_A_STRING = re.compile(r"""[^\s,;\[\]"']+""")


class Mistake(Exception):
    """Its text is the rule's own feedback to the model."""


class TooLong(Mistake):
    """Writing that there is no room for."""


class Effect(Struct, frozen=True):
    """What a call of a notebook's tool does. One with no new `page` only reads, and may show a `frame`."""

    answer: str
    page: str | None = None
    frame: str | None = None


class Decision(Struct):
    """What a reply asks for. `buttons` is None if nothing is to be pressed, and empty for a wait.

    Once heard, it is `final` if it ends its question: with `buttons` or a `handoff`, unless it failed.
    """

    buttons: tuple[str, ...] | None = None
    notes: str | None = None
    results: list[ToolResult] = []
    readings: list[tuple[ToolResult, Effect]] = []
    refused_writes: list[Mistake] = []
    handoff: str | None = None
    final: bool = False

    @property
    def has_calls(self) -> bool:
        return any(result.call_id for result in self.results)


def object_schema(properties: dict[str, Any], *, optional: tuple[str, ...] = ()) -> dict[str, Any]:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required}


def strict(schema: dict[str, Any]) -> dict[str, Any]:
    return {**schema, "additionalProperties": False}


HANDOFF_SCHEMA = strict(object_schema({"handoff": STRING}))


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


def json_answer(reply: Reply) -> dict[str, Any] | None:
    return read_arguments(_CODE_FENCE.sub(r"\1", reply.text.strip()))


def handoff_in(reply: Reply, rule: Rule) -> str | None:
    """Text beside a call is usually a remark on that call, and so no handoff."""
    if reply.calls:
        return None
    answer = (json_answer(reply) if rule.json_mode else None) or {}
    text = answer.get("handoff")
    if isinstance(text, str):
        return text if text.strip() else None
    # Small models answer a handoff with one more action, which must not become their memory.
    return None if "buttons" in answer or "handoff" in answer else reply.text


def notes_tool(tools: Sequence[Tool]) -> Tool | None:
    """The tool that takes nothing but notes, if the rule has one."""
    return next((tool for tool in tools[1:] if list(tool.arguments) == ["notes"]), None)


class Toolbox:
    """The player's actions under one rule, on one console: pressing, and the notebook's tools."""

    def __init__(self, rule: Rule, buttons: tuple[str, ...], notebook: "Kind") -> None:
        self._rule = rule
        self._buttons = buttons
        self._notebook = notebook
        self._max_reads = rule.notebook.max_reads if rule.notebook else 0
        if rule.chords:
            names = {"type": "array", "items": STRING}
            about = rule.fill(rule.tools.buttons_description, buttons=", ".join(buttons))
        else:
            names = {"type": "array", "items": {**STRING, "enum": list(buttons)}}
            about = rule.fill(rule.tools.buttons_description)
        parameters = object_schema({"buttons": {**names, "description": about}})
        press = Tool(rule.tools.press_name, rule.fill(rule.tools.press_description), parameters)
        self.tools = (press, *notebook.tools)
        pressed = {**names, "type": ["array", "null"]} if self._max_reads else names
        self.json_schema = strict(
            object_schema({"thought": STRING, **notebook.json_fields(), "buttons": pressed})
        )

    def fitted(self, reply: Reply) -> Reply:
        """`harness.act` cannot see the rule, so its calls get the names of this one's tools."""
        press, *others = self.tools
        names = {ACT_PRESS: press.name}
        if takes_notes := notes_tool(self.tools):
            names[ACT_NOTES] = takes_notes.name
        elif others and any((call.id, call.name) == ACT_NOTES for call in reply.calls):
            raise InputError(
                "This rule's notebook does not take a text of notes, so harness.act cannot write in it. "
                f"Use harness.call with one of its tools: {', '.join(tool.name for tool in others)}."
            )
        calls = (replace(call, name=names.get((call.id, call.name), call.name)) for call in reply.calls)
        return replace(reply, calls=tuple(calls))

    def _calls_of(self, reply: Reply, *, may_press: bool) -> tuple[ToolCall, ...] | None:
        """An answer in JSON mode stands for calls, each with its name for an id. A broken one gives None."""
        if reply.calls or not self._rule.json_mode or not may_press:
            return reply.calls
        if (answer := json_answer(reply)) is None:
            return None
        calls = self._notebook.calls_in(answer)
        if not (self._max_reads and calls and answer.get("buttons") is None):
            calls.insert(0, (self._rule.tools.press_name, answer))
        return tuple(ToolCall(name, name, json.dumps(arguments)) for name, arguments in calls)

    def read(self, reply: Reply, page: str, *, may_press: bool, reads_made: int = 0) -> Decision:
        """Several calls count in order. Presses run all together or not at all."""
        rule = self._rule
        press_name = rule.tools.press_name
        feedback = rule.feedback
        say = rule.fill
        if (calls := self._calls_of(reply, may_press=may_press)) is None:
            return Decision(results=[ToolResult("", say(feedback.broken_json), True)])
        decision = Decision()
        names = [tool.name for tool in self.tools]
        for call in calls:
            try:
                if call.name not in names:
                    listed = {"tools": ", ".join(names)} if rule.notebook else {}
                    raise Mistake(say(feedback.unknown_tool, name=_quote(call.name), **listed))
                if call.name != press_name:
                    self._use_notebook(call, page, decision, reads_made)
                elif not may_press:
                    raise Mistake(say(feedback.press_in_handoff))
                else:
                    decision.buttons = self._presses(call, earlier=decision.buttons or ())
                    answer = feedback.pressed if decision.buttons else feedback.waited or feedback.pressed
                    decision.results.append(ToolResult(call.id, say(answer)))
            except Mistake as mistake:
                decision.results.append(ToolResult(call.id, str(mistake), True))
                if call.name in names[1:] and call.name not in self._notebook.reading_tools:
                    decision.refused_writes.append(mistake)
        presses = [at for at, call in enumerate(calls) if call.name == press_name]
        if any(decision.results[at].is_error for at in presses):
            decision.buttons = None
            for at in (at for at in presses if not decision.results[at].is_error):
                decision.results[at] = ToolResult(calls[at].id, say(feedback.not_pressed), True)
        return decision

    def _use_notebook(self, call: ToolCall, page: str, decision: Decision, reads_made: int) -> None:
        """Every notebook passes here, so none can go over the rule's bounds."""
        rule = self._rule
        page = page if decision.notes is None else decision.notes
        effect = self._notebook.use(page, call.name, self._arguments(call))
        result = ToolResult(call.id, effect.answer)
        if effect.page is None:
            if rule.notebook and reads_made + len(decision.readings) >= self._max_reads:
                raise Mistake(rule.fill(rule.notebook.texts["too_many_reads"], limit=self._max_reads))
            decision.readings.append((result, effect))
        elif (excess := len(effect.page.encode()) - rule.page_bytes) > 0:
            raise TooLong(rule.fill(rule.feedback.notes_too_long, excess=excess, limit=rule.page_bytes))
        else:
            decision.notes = effect.page
        decision.results.append(result)

    def _presses(self, call: ToolCall, earlier: tuple[str, ...]) -> tuple[str, ...]:
        rule = self._rule
        names = self._arguments(call).get("buttons")
        if isinstance(names, str):
            names = _NAME_IN_A_STRING.findall(_SPACED_SIGN.sub(r"\1", names) if rule.chords else names)
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise Mistake(rule.fill(rule.feedback.bad_buttons))
        if (count := len(earlier) + len(names)) > rule.max_presses:
            raise Mistake(rule.fill(rule.feedback.too_many_presses, count=count, limit=rule.max_presses))
        return earlier + tuple(map(self._press, names))

    def _press(self, name: str) -> str:
        rule = self._rule
        chords = rule.chords
        spelled = name.strip().lower()
        if spelled in self._buttons:
            return spelled
        say = partial(rule.fill, name=_quote(name), buttons=", ".join(self._buttons))
        if chords is None:
            raise Mistake(say(rule.feedback.unknown_button))
        press = parse_press(_SPACED_SIGN.sub(r"\1", spelled), self._buttons)
        if press and len(press.buttons) <= chords.max_buttons and (press.frames or 0) <= chords.max_frames:
            return str(press)
        raise Mistake(say(chords.refusal, max_buttons=chords.max_buttons, max_frames=chords.max_frames))

    def _arguments(self, call: ToolCall) -> dict[str, Any]:
        if (arguments := read_arguments(call.arguments)) is None:
            raise Mistake(self._rule.fill(self._rule.feedback.broken_json))
        return arguments


def _quote(name: str) -> str:
    return json.dumps(name[:40], ensure_ascii=False)
