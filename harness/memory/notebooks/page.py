"""The notebook of `old` and `new`: one page, which each call replaces whole."""

from typing import Any

from harness.memory.notebooks.base import Kind
from harness.tools import Effect, Mistake


class Page(Kind):
    def use(self, page: str, tool: str, arguments: dict[str, Any]) -> Effect:
        written = arguments.get("notes")
        if not isinstance(written, str):
            raise Mistake(self.rule.fill(self.rule.feedback.bad_notes))
        return self.saved(written)

    def json_fields(self) -> dict[str, Any]:
        return super().json_fields() if self.rule.notebook else {"notes": {"type": ["string", "null"]}}

    def calls_in(self, answer: dict[str, Any]) -> list[tuple[str, Any]]:
        if self.rule.notebook:
            return super().calls_in(answer)
        return [(self.rule.tools.notes_name, answer)] if str(answer.get("notes") or "").strip() else []
