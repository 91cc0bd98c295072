"""The notebook of `old` and `new`: one page, which each call replaces whole."""

from typing import Any

from harness.memory.notebooks.base import Kind
from harness.memory.past import Past
from harness.rules import Rule
from harness.tools import Effect, Mistake, object_schema


class Page(Kind):
    def __init__(self, rule: Rule, past: Past) -> None:
        super().__init__(rule, past)
        self.tools = (self.main_tool(object_schema({"notes": self.text_argument()})),)

    def use(self, page: str, tool: str, arguments: dict[str, Any]) -> Effect:
        if not isinstance(written := arguments.get("notes"), str):
            raise Mistake(self.rule.fill(self.rule.feedback.bad_notes))
        return self.saved(written)

    def json_fields(self) -> dict[str, Any]:
        return super().json_fields() if self.rule.notebook else {"notes": {"type": ["string", "null"]}}

    def calls_in(self, answer: dict[str, Any]) -> list[tuple[str, Any]]:
        if self.rule.notebook:
            return super().calls_in(answer)
        return [(self.rule.tools.notes_name, answer)] if str(answer.get("notes") or "").strip() else []
