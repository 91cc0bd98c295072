"""What a person's page is told, and what it may answer."""

import re
import secrets
from typing import Any

from msgspec import Struct

from harness.drivers import views
from harness.drivers.seat import HOLDS_MARKUP, Seat, call_of
from harness.emulator.interface import BUTTONS
from harness.errors import InputError
from harness.memory.notebooks.page import Page
from harness.models.interface import Reply, Screenshot, ToolResult
from harness.models.screening import screened
from harness.tools import notes_tool

_SENTENCE_ON_TOOLS = re.compile(r"[^.\n]*\btool\b[^.\n]*\.?")


class ToolUse(Struct, forbid_unknown_fields=True):
    tool: str
    arguments: dict[str, Any]


class Submission(Struct, forbid_unknown_fields=True):
    """`question` comes from the page that is answered, so that a second tab cannot press blind."""

    question: str
    calls: list[ToolUse] = []
    handoff: str | None = None


class Person:
    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._show(seat.overview())

    def answer(self, submission: Submission) -> None:
        """One thing at a time, so that nothing follows a write that was refused."""
        if submission.question != self._question:
            raise InputError("The game had moved on, so nothing was done. This is where it stands.")
        press = self._seat.question().tools[0].name
        goes_on = submission.handoff is not None or any(call.tool == press for call in submission.calls)
        # The last write that a turn allows is kept for the notes that go with its press.
        writes_left = self._seat.state.conversation.exchange.partial_replies_left
        if not goes_on and writes_left <= len(submission.calls):
            raise InputError("Not saved: one turn allows no more. Play on, and your text will stay.")
        for call in submission.calls:
            self._show(self._seat.answer([call_of(call.tool, call.arguments)]))
            if self._view.refused:
                return
        if submission.handoff is not None:
            self._hand_off(submission.handoff)

    def page(self) -> dict[str, Any]:
        view = self._view
        request = self._seat.request()
        if request is None:
            return {"due": "end"}
        conversation = self._seat.state.conversation
        rule = conversation.rule
        context = conversation.context
        press, *others = request.tools
        # Only a page that is replaced whole can be edited in place.
        page = notes_tool(request.tools) if isinstance(conversation.notebook, Page) else None
        # Of the rule's words, only the answers to calls are news to someone who sees the whole page.
        told = [each.text for each in request.new_messages if isinstance(each, ToolResult)]
        bare = rule.fill(rule.feedback.pressed), page and rule.fill(rule.feedback.notes_saved)
        return {
            "question": self._question,
            "due": view.due,
            "system": request.system,
            "goal": rule.goal,
            "screenshot": request.screenshot.base64,
            "told": "\n".join(text for text in (*view.mishaps, *told) if text not in bare),
            "refused": view.refused,
            "recalled": [part.base64 for part in view.new if isinstance(part, Screenshot) and part.recalled],
            "handoff": context.handoff,
            "next_handoff": self._next_handoff() if rule.window_kind == "handoff" else None,
            "notes": page and {"tool": page.name, "about": page.description, "text": context.notes},
            "notebook": None if page else conversation.shown,
            "notes_bytes": len(context.notes.encode()),
            "notes_limit": rule.page_bytes,
            "may_write": not (request.is_handoff and rule.mechanics.lenient_handoff),
            "tools": [tool for tool in others if tool is not page],
            "press": press.name,
            "buttons": BUTTONS[self._seat.run.header.rom.console],
            "max_presses": rule.max_presses,
            "holds": rule.chords and rule.chords.max_frames,
        }

    def _show(self, view: views.PlayerView) -> None:
        self._view = view
        self._question = secrets.token_hex(8)

    def _hand_off(self, text: str) -> None:
        """A model has a few tries, and a person as many as it takes. An empty text gives the handoff up."""
        request = self._seat.question()
        if not request.is_handoff:
            raise InputError("No handoff is due.")
        if screened(request, Reply(text=text)).stop != "done":
            raise InputError(f"Not handed off. {HOLDS_MARKUP}")
        room = self._seat.state.conversation.room
        size = len(text.encode())
        if room is not None and size > room:
            raise InputError(
                f"Not handed off: that is {size - room:,} bytes over the {room:,} that are left."
            )
        self._show(self._seat.answer(text=text) if text else self._seat.give_up_handoff())

    def _next_handoff(self) -> dict[str, Any]:
        conversation = self._seat.state.conversation
        rule = conversation.rule
        return {
            "asks": _SENTENCE_ON_TOOLS.sub("", rule.fill(rule.prompts.handoff)).strip(),
            "in_turns": rule.handoff_every - conversation.context.turns_since_handoff,
            "room": conversation.room,
            "budget": rule.memory_bytes,
        }
