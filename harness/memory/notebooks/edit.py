"""Add, change or delete a line. Nothing is lost by omission.

A place is named by quoting it, since line numbers shift and a wrong one would delete another line. A change
replaces only the words that it quotes, and a call takes effect whole or not at all.
"""

import json
from typing import Any, ClassVar

from harness.memory.notebooks.base import Kind
from harness.models.interface import Tool
from harness.tools import STRING, Effect, Mistake, object_schema

MAX_EDITS = 200
_QUOTED_CHARS = 60


class Edit(Kind):
    passage = (
        "You have one page of notes, in which {notes_tool} adds, changes and deletes lines. Whatever you do "
        "not touch stays as it is, and the page holds about 1,000 tokens. What you write, in what form and "
        "when, is up to you."
    )
    tool_name = "edit_notes"
    tool_description = (
        "Edit your page of notes. One call may hold many edits: deletions come first, then changes, then "
        "additions. All else stays. The page holds about 1,000 tokens."
    )
    argument_description = "Lines to add at the end."
    texts: ClassVar = {
        "change": "Each replaces the words `old`, quoted exactly from one place in the notes, with `new`.",
        "delete": "Lines to delete. Quote each whole, or a part of it that no other line has.",
        "bad_arguments": (
            'Nothing was changed. Give "add" and "delete" as lists of strings, and "change" as a list of '
            '{"old": ..., "new": ...}. Any may be left out, but not all, and none may hold over {limit}.'
        ),
        "not_found": "Nothing was changed: your notes do not hold {quote}.",
        "ambiguous": "Nothing was changed: your notes hold {quote} in {count} places. Quote more of it.",
    }

    def offer(self) -> tuple[Tool, ...]:
        lists = {
            "add": (STRING, self.rule.fill(self.rule.tools.page_description)),
            "change": (object_schema({"old": STRING, "new": STRING}), self.say("change")),
            "delete": (STRING, self.say("delete")),
        }
        fields = {
            name: {"type": "array", "items": items, "description": about}
            for name, (items, about) in lists.items()
        }
        return (self.main_tool(object_schema(fields, optional=tuple(fields))),)

    def use(self, page: str, tool: str, arguments: dict[str, Any]) -> Effect:
        if not arguments or arguments.keys() - {"add", "change", "delete"}:
            raise self._malformed()
        lines = page.split("\n") if page else []
        for quote in self._listed(arguments, "delete", str):
            del lines[self._line_with(quote, lines)]
        page = "\n".join(lines)
        for change in self._listed(arguments, "change", dict):
            page = self._changed(page, change.get("old"), change.get("new"))
        added = (line.strip("\n") for line in self._listed(arguments, "add", str))
        return self.saved("\n".join(filter(None, (page, *added))))

    def _listed(self, arguments: dict[str, Any], name: str, kind: type) -> list[Any]:
        """One item where a list belongs is unambiguous, so it passes."""
        given = arguments.get(name) or []
        items = given if isinstance(given, list) else [given]
        if len(items) > MAX_EDITS or not all(isinstance(item, kind) for item in items):
            raise self._malformed()
        return items

    def _line_with(self, quote: str, lines: list[str]) -> int:
        words = quote.strip()
        whole = [at for at, line in enumerate(lines) if line.strip() == words]
        places = whole[:1] or [at for at, line in enumerate(lines) if words and words in line]
        self._refuse_unless_one(quote, len(places))
        return places[0]

    def _changed(self, page: str, old: object, new: object) -> str:
        if not isinstance(old, str) or not isinstance(new, str) or not old:
            raise self._malformed()
        # A whole line is meant, even if its words also begin a longer one.
        if (at := f"\n{page}\n".find(f"\n{old}\n")) >= 0:
            before = page[:at]
            after = page[at + len(old) :]
            if new:
                return before + new + after
            return before + after[1:] if after else before[:-1]
        self._refuse_unless_one(old, page.count(old))
        return page.replace(old, new)

    def _refuse_unless_one(self, quote: str, places: int) -> None:
        if places != 1:
            quoted = json.dumps(quote[:_QUOTED_CHARS], ensure_ascii=False)
            raise Mistake(self.say("ambiguous" if places else "not_found", quote=quoted, count=places))

    def _malformed(self) -> Mistake:
        return Mistake(self.say("bad_arguments", limit=MAX_EDITS))
