"""How scribe keeps its lines in each shipped kind of notebook, which it knows by the tools on offer."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import msgspec

from harness.models.interface import Message, Reply, Request, ToolResult, UserMessage

# A tool's name and its arguments.
Use = tuple[str, dict[str, Any]]

PAGE_NAME = "all"
_HEADING = f"=== {PAGE_NAME} ===\n"
_NOTES = re.compile(r"<notes>\n(.*)\n</notes>", re.DOTALL)
_READS = ("open_page", "search_past")


class SeenNotebook:
    """`page` is the text as it stands, or None while that has to be opened first."""

    def __init__(self, request: Request, budget: int) -> None:
        schema = request.json_schema or {"properties": {}}
        self.offered = {tool.name for tool in request.tools} | set(schema["properties"])
        pages = (tool.name for tool in request.tools if "notes" in tool.arguments)
        self._rewrite = next(iter(self.offered & {"notes", "update_notes"} or pages), None)
        self._budget = budget
        messages = request.messages
        shown_at, shown = next(_pages_shown(messages), (0, ""))
        # A notebook of pages shows only their names.
        self.has_pages = bool(re.fullmatch(r"Your pages: .*|You have no pages yet\.", shown))
        self.page = (None if shown.endswith(f": {PAGE_NAME}") else "") if self.has_pages else shown
        for at in range(0 if self.has_pages else shown_at, len(messages)):
            for tool, arguments in _uses(messages[at]):
                self.page = _text(messages[at + 1]) if tool == "open_page" else self._after(tool, arguments)

    @property
    def overhead(self) -> int:
        return len(_HEADING) * self.has_pages

    def writing(self, lines: Sequence[str]) -> list[Use]:
        """What brings the page to these lines. One that only grows gets those that it lacks."""
        held = (self.page or "").splitlines()
        added = _without(lines, held)
        gone = _without(held, lines)
        if not added and not gone:
            return []
        if "edit_notes" in self.offered:
            return [("edit_notes", {"add": added, "change": [], "delete": gone})]
        if "add_notes" in self.offered:
            return [("add_notes", {"notes": "\n".join(reversed(added))})] if added else []
        if "write_page" in self.offered:
            return [("write_page", {"name": PAGE_NAME, "text": "\n".join(lines)})]
        return [(self._rewrite, {"notes": "\n".join(lines)})] if self._rewrite else []

    def _after(self, tool: str, arguments: dict[str, Any]) -> str | None:
        held = (self.page or "").splitlines()
        if tool == "edit_notes":
            return "\n".join([*_without(held, arguments.get("delete") or ()), *(arguments.get("add") or ())])
        if not isinstance(text := arguments.get("text" if tool == "write_page" else "notes"), str):
            return self.page
        if tool != "add_notes":
            return text
        page = "\n".join([*held, text])
        return page if len(page) <= self._budget else page[-self._budget - 1 :].partition("\n")[2]


def just_read(request: Request) -> dict[str, str]:
    """What each tool that reads has answered in this turn."""
    answers = {}
    messages = request.messages
    for at in reversed(range(len(messages))):
        if uses := _uses(messages[at]):
            if uses[0][0] not in _READS:
                break
            answers[uses[0][0]] = _text(messages[at + 1])
    return answers


def _pages_shown(messages: Sequence[Message]) -> Iterator[tuple[int, str]]:
    """The latest first."""
    for at in reversed(range(len(messages))):
        if isinstance(messages[at], UserMessage) and (found := _NOTES.search(_text(messages[at]))):
            yield at, found[1]


def _uses(message: Message) -> list[Use]:
    """In JSON mode the calls are fields of the answer. A fork may have inherited another player's."""
    if not isinstance(message, Reply):
        return []
    if message.calls:
        return [(call.name, json_object(call.arguments)) for call in message.calls]
    fields = {name: each for name, each in json_object(message.text).items() if name != "thought" and each}
    return [(name, each if isinstance(each, dict) else {name: each}) for name, each in fields.items()]


def json_object(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except msgspec.DecodeError:
        return {}


def _text(message: Message) -> str:
    if isinstance(message, UserMessage):
        return "\n".join(part for part in message.parts if isinstance(part, str))
    return message.text if isinstance(message, ToolResult) else ""


def _without(lines: Collection[str], others: Collection[str]) -> list[str]:
    known = set(others)
    return [line for line in lines if line not in known]
