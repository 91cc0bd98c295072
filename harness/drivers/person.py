"""What a person's page is told, and what it may answer."""

import secrets
from typing import Any

from msgspec import Struct

from harness.drivers import single_calls, views
from harness.drivers.seat import Seat, call_of, notes_tool
from harness.emulator.interface import BUTTONS
from harness.errors import InputError
from harness.memory.notebooks.page import Page
from harness.models.interface import Screenshot


class Call(Struct, forbid_unknown_fields=True):
    tool: str
    arguments: dict[str, Any]


class Answer(Struct, forbid_unknown_fields=True):
    """`question` comes from the page that is answered, so that a second tab cannot press blind."""

    question: str
    calls: list[Call] = []
    handoff: str = ""


class Person:
    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._show(seat.overview(retell=False))

    @property
    def has_ended(self) -> bool:
        return self._view.due == "end"

    def answer(self, answer: Answer) -> None:
        if answer.question != self._question:
            raise InputError("The game had moved on, so nothing was done. This is where it stands.")
        calls = [call_of(call.tool, call.arguments) for call in answer.calls]
        self._show(single_calls.answer(self._seat, calls, answer.handoff))

    def page(self) -> dict[str, Any]:
        view, request = self._view, self._seat.request()
        if request is None:
            return {"due": "end"}
        conversation = self._seat.state.conversation
        press, *others = request.tools
        # Only a page that is replaced whole can be edited in place.
        page = notes_tool(request.tools) if isinstance(conversation.notebook, Page) else None
        return {
            "question": self._question,
            "due": view.due,
            "opens_window": view.briefing is not None,
            "system": request.system,
            "goal": conversation.rule.goal,
            "screenshot": request.screenshot.base64,
            "told": self._told(),
            "refused": view.refused,
            "recalled": [part.base64 for part in view.new if isinstance(part, Screenshot) and part.recalled],
            "handoff": conversation.context.handoff,
            "notes": page and {"tool": page.name, "about": page.description, "text": conversation.notes},
            "notebook": None if page else conversation.notebook.shown(conversation.notes),
            "tools": [tool for tool in others if tool is not page],
            "press": press.name,
            "buttons": BUTTONS[self._seat.run.header.rom.console],
            "holds": conversation.rule.chords and conversation.rule.chords.max_frames,
        }

    def _show(self, view: views.View) -> None:
        self._view, self._question = view, secrets.token_hex(8)

    def _told(self) -> str:
        """The rule's words, less those that the page shows elsewhere or that only concern tool calls."""
        conversation = self._seat.state.conversation
        rule, context = conversation.rule, conversation.context
        text = "\n\n".join(
            part
            for part in self._view.new
            if isinstance(part, str) and part != rule.fill(rule.feedback.pressed)
        )
        for needless in (
            rule.fill(rule.prompts.handoff_frame, handoff=context.handoff) if context.handoff else "",
            rule.fill(rule.prompts.notes_frame, notes=conversation.notebook.shown(context.notes) or ""),
            rule.fill(rule.prompts.opening),
            rule.fill(rule.feedback.no_press),
        ):
            text = text.replace(needless, "")
        return text.strip()
