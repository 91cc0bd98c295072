"""Scribe as a model: finding its memory in a request, and writing it back with the tools on offer."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from harness.models.interface import Reply, Request, Screenshot, Supervisor, ToolCall, UserMessage
from harness.models.scribe.knowledge import Knowledge, Line, worth_keeping
from harness.models.scribe.screen import Screen, read_screen

NOTES_EVERY = 5
# What "about 1,000 tokens" comes to, where a rule states no bound in bytes.
PAGE_BYTES = 4000
# A handoff may not be empty.
NOTHING_TO_ADD = "-"

_STATED_BOUND = re.compile(r"at most ([0-9][0-9,]{0,12}) bytes")
_NOTES = re.compile(r"<notes>\n(.*)\n</notes>", re.DOTALL)
_HANDOFF = re.compile(r"<handoff>\n(.*)\n</handoff>", re.DOTALL)


class Shown(NamedTuple):
    """What a request shows: the latest page, the handoff, and the screens of the window."""

    notes: str
    handoff: str
    screens: list[Screen]

    def knowledge(self) -> Knowledge:
        visits = (screen.visit for screen in self.screens if screen.visit)
        return Knowledge([*self.notes.splitlines(), *self.handoff.splitlines()], visits)


class Scribe:
    """Each reply is a function of the request alone."""

    def __init__(self) -> None:
        self._screens: dict[str, Screen] = {}

    def ask(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        return self.reply(request)

    def reply(self, request: Request) -> Reply:
        shown = self._shown(request)
        knowledge, screen = shown.knowledge(), shown.screens[-1]
        if request.is_handoff:
            return Reply(text=_handoff(knowledge, shown.notes, _budget(request)), cost_usd=0.0)
        buttons = [knowledge.button(screen.visit)] if screen.visit else [] if screen.busy else ["a"]
        notes = None
        if len(shown.screens) % NOTES_EVERY == 0:
            notes = _page(knowledge.lines(), _budget(request) - len(NOTHING_TO_ADD))
        return _act(request, buttons, notes if notes != shown.notes else None, len(shown.screens))

    def close(self) -> None:
        pass

    def _shown(self, request: Request) -> Shown:
        parts = [part for each in request.messages if isinstance(each, UserMessage) for part in each.parts]
        texts = [part for part in parts if isinstance(part, str)]
        shots = [part for part in parts if isinstance(part, Screenshot)]
        known = self._screens
        self._screens = {shot.frame: known.get(shot.frame) or read_screen(shot.png) for shot in shots}
        notes = _first(_NOTES, reversed(texts))
        # Under `lean` the page is shown once, and after that it is the latest that was written.
        if sum("<notes>" in text for text in texts) < len(shots) or request.is_handoff:
            notes = _last_written(request, notes)
        return Shown(notes, _first(_HANDOFF, texts[:1]), [self._screens[shot.frame] for shot in shots])


def _first(pattern: re.Pattern[str], texts: Iterable[str]) -> str:
    return next((found[1] for text in texts if (found := pattern.search(text))), "")


def _last_written(request: Request, shown: str) -> str:
    """The page of the latest call, unless the page has been shown since."""
    for message in reversed(request.messages):
        if isinstance(message, UserMessage):
            if any(isinstance(part, str) and "<notes>" in part for part in message.parts):
                break
        elif isinstance(message, Reply):
            for written in [call.arguments for call in message.calls] or [message.text]:
                try:
                    return msgspec.json.decode(written, type=_Written).notes
                except msgspec.DecodeError:
                    continue
    return shown


class _Written(msgspec.Struct):
    notes: str


def _budget(request: Request) -> int:
    """The bytes that scribe allows itself, for notes and handoff together."""
    stated = _first(_STATED_BOUND, [request.system, *(tool.description for tool in request.tools)])
    return int(stated.replace(",", "")) if stated else PAGE_BYTES


def _page(lines: Iterable[Line], budget: int) -> str:
    return "\n".join(line.text for line in worth_keeping(lines, budget))


def _handoff(knowledge: Knowledge, notes: str, budget: int) -> str:
    """What the notes lack, in the room that they leave."""
    written = set(notes.splitlines())
    unwritten = (line for line in knowledge.lines() if line.text not in written)
    return _page(unwritten, budget - len(notes.encode())) or NOTHING_TO_ADD


def _act(request: Request, buttons: list[str], notes: str | None, move: int) -> Reply:
    if request.json_schema:
        return Reply(text=_json(thought="", notes=notes, buttons=buttons), cost_usd=0.0)
    calls = [ToolCall(f"press_{move}", request.tools[0].name, _json(buttons=buttons))]
    page = next((tool for tool in request.tools if "notes" in tool.parameters["properties"]), None)
    if page and notes is not None:
        calls.insert(0, ToolCall(f"notes_{move}", page.name, _json(notes=notes)))
    return Reply(calls=tuple(calls), cost_usd=0.0)


def _json(**fields: Any) -> str:
    return msgspec.json.encode(fields).decode()
