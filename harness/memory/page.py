"""The notebook of `old` and `new`: one page, which each call replaces whole."""

from typing import Any

from harness.models.interface import Tool
from harness.rules import Rule
from harness.tools import Mistake, TooLong, object_schema


class Page:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        page = {"notes": {"type": "string", "description": rule.fill(rule.tools.page_description)}}
        tool = Tool(rule.tools.notes_name, rule.fill(rule.tools.notes_description), object_schema(page))
        self.tools: tuple[Tool, ...] = (tool,)
        self.json_fields: dict[str, Any] = {"notes": {"type": ["string", "null"]}}

    def calls_in(self, answer: dict[str, Any]) -> list[str]:
        # Small models write "" for "no change", which must not wipe the page.
        return [self._rule.tools.notes_name] if str(answer.get("notes") or "").strip() else []

    def write(self, page: str, tool: str, arguments: dict[str, Any]) -> str:
        rule, limit = self._rule, self._rule.max_notes_bytes
        if not isinstance(written := arguments.get("notes"), str):
            raise Mistake(rule.fill(rule.feedback.bad_notes))
        if (excess := len(written.encode()) - limit) > 0:
            raise TooLong(rule.fill(rule.feedback.notes_too_long, excess=excess, limit=limit))
        return written
