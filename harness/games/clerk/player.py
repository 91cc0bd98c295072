"""Scribe as a model: finding its memory in a request, answering, and writing back what is worth keeping."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec

from harness.games.clerk.knowledge import Knowledge, Line, worth_keeping
from harness.games.clerk.notebooks import PAGE_NAME, SeenNotebook, Use, json_object, just_read
from harness.games.clerk.screen import OfficeScreen, Visit, read_screen
from harness.models.interface import Message, Reply, Request, Screenshot, Supervisor, ToolCall, UserMessage

NOTES_EVERY = 5
# What "about 1,000 tokens" comes to, where a rule states no bound in bytes.
PAGE_BYTES = 4000
# A handoff may not be empty.
NOTHING_TO_ADD = "-"

_WORDS_STAY = "Your own words stay."
_STATED_BOUND = re.compile(r"(?:at most|shares) ([0-9][0-9,]{0,12}) bytes")
_HANDOFF = re.compile(r"<handoff>\n(.*)\n</handoff>", re.DOTALL)
_FOUND = re.compile(r"([0-9]{1,9}) turns ago: (.*)")


class Scribe:
    """Each reply is a function of the request alone."""

    def __init__(self) -> None:
        self._screens: dict[str, OfficeScreen] = {}

    def ask(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        return self.reply(request)

    def reply(self, request: Request) -> Reply:
        parts = [part for each in request.messages if isinstance(each, UserMessage) for part in each.parts]
        screens = self._read([part for part in parts if isinstance(part, Screenshot) and not part.recalled])
        budget = _budget(request)
        notebook = SeenNotebook(request, budget)
        read = just_read(request)
        if notebook.page is None and not request.is_handoff:
            return _act(request, [("open_page", {"name": PAGE_NAME})], None)
        opening = next((part for part in parts if isinstance(part, str)), "")
        held = (notebook.page or "").splitlines()
        keeps_words = _WORDS_STAY in request.system
        said = [line for each in request.messages if keeps_words for line in _said(each).splitlines()]
        remembered = [
            *said,
            *_found(read.get("search_past", "")),
            *held,
            *_first(_HANDOFF, [opening]).splitlines(),
        ]
        knowledge = Knowledge(remembered, (screen.visit for screen in screens if screen.visit))
        if request.is_handoff:
            room = budget - notebook.overhead - len((notebook.page or "").encode())
            unwritten = (line for line in knowledge.lines() if line.text not in held)
            return Reply(text="\n".join(_best(unwritten, room)) or NOTHING_TO_ADD, cost_usd=0.0)
        visit = screens[-1].visit
        searches = "search_past" in notebook.offered
        if visit and searches and knowledge.answer(visit) is None and "search_past" not in read:
            return _act(request, [("search_past", {"words": visit.subject})], None)
        writes = []
        if len(screens) % NOTES_EVERY == 0:
            writes = notebook.writing(
                _best(knowledge.lines(), budget - notebook.overhead - len(NOTHING_TO_ADD))
            )
        buttons = [knowledge.button(visit)] if visit else [] if screens[-1].busy else ["a"]
        return _act(
            request, writes, buttons, _aloud(knowledge, visit) if visit and (searches or keeps_words) else ""
        )

    def close(self) -> None:
        pass

    def _read(self, shots: list[Screenshot]) -> list[OfficeScreen]:
        known = self._screens
        self._screens = {shot.frame: known.get(shot.frame) or read_screen(shot.png) for shot in shots}
        return [self._screens[shot.frame] for shot in shots]


def _first(pattern: re.Pattern[str], texts: Iterable[str]) -> str:
    return next((found[1] for text in texts if (found := pattern.search(text))), "")


def _budget(request: Request) -> int:
    """The bytes that scribe allows itself, for notes and handoff together."""
    stated = _first(_STATED_BOUND, [request.system, *(tool.description for tool in request.tools)])
    return int(stated.replace(",", "")) if stated else PAGE_BYTES


def _best(lines: Iterable[Line], room: int) -> list[str]:
    return [line.text for line in worth_keeping(lines, room)]


def _found(answer: str) -> list[str]:
    """The lines that a search gave, the oldest first."""
    return [line for _, line in sorted(_FOUND.findall(answer), key=lambda hit: -int(hit[0]))]


def _said(message: Message) -> str:
    if not isinstance(message, Reply):
        return ""
    return message.text if message.calls else str(json_object(message.text).get("thought", ""))


def _aloud(knowledge: Knowledge, visit: Visit) -> str:
    """What this screen touched, so that a later search or window finds it."""
    words = {visit.customer, *re.findall(r"\*?\w+", " ".join(visit.news))}
    return "\n".join(line.text for line in knowledge.lines() if line.subject in words)


def _act(request: Request, uses: list[Use], buttons: list[str] | None, text: str = "") -> Reply:
    """Without `buttons`, it only reads."""
    if request.json_schema:
        fields = {tool: arguments.get(tool, arguments) for tool, arguments in uses}
        blank = dict.fromkeys(request.json_schema["properties"])
        return Reply(text=_json(blank | {"thought": text, **fields, "buttons": buttons}), cost_usd=0.0)
    press = [] if buttons is None else [(request.tools[0].name, {"buttons": buttons})]
    calls = (
        ToolCall(f"{tool}_{len(request.messages)}", tool, _json(given)) for tool, given in [*uses, *press]
    )
    return Reply(text=text, calls=tuple(calls), cost_usd=0.0)


def _json(fields: dict[str, Any]) -> str:
    return msgspec.json.encode(fields).decode()
