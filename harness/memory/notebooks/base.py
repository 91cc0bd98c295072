"""What all kinds of notebook share."""

from typing import Any, ClassVar

from harness.memory.past import Past
from harness.models.interface import Tool
from harness.prompts import NEW
from harness.rules import Rule
from harness.tools import Effect, Mistake, TooLong, object_schema, strict

READS = 6


class Kind:
    """The class attributes are the words with which a rule takes up this kind. Play uses only the rule's."""

    passage: ClassVar[str] = NEW.prompts.memory
    tool_name: ClassVar[str] = NEW.tools.notes_name
    tool_description: ClassVar[str] = NEW.tools.notes_description
    argument_description: ClassVar[str] = NEW.tools.page_description
    texts: ClassVar[dict[str, str]] = {}
    max_reads: ClassVar[int] = 0

    reading_tools: tuple[str, ...] = ()
    searches_the_past = False

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.past = Past()
        self.tools = self.offer()

    def offer(self) -> tuple[Tool, ...]:
        """By default one tool, which takes a text."""
        return (self.main_tool(object_schema({"notes": self.text_argument()})),)

    def use(self, page: str, tool: str, arguments: dict[str, Any]) -> Effect:
        """Raises `Mistake` to refuse the call."""
        raise NotImplementedError

    def shown(self, page: str) -> str | None:
        """What stands with each screenshot."""
        return page

    def shrunk(self, page: str, most_bytes: int) -> str:
        """The page when a handoff needs its room. Most kinds give up nothing."""
        return page

    def room(self, page: str, saved: int) -> int | None:
        """For a handoff, beside the page and what has been `saved`. A host's summary has no bound."""
        if not self.rule.memory_bytes or self.rule.window:
            return None
        return self.rule.memory_bytes - len(self.shrunk(page, 0).encode()) - saved

    def beside(self, handoff: str, page: str, saved: int) -> str:
        """The page as it outlives the window with this handoff. Raises `TooLong` if the two do not fit."""
        rule = self.rule
        room = self.room(page, saved)
        if not (rule.budget and rule.memory_bytes) or room is None:
            return page
        size = len(handoff.encode())
        if size > room:
            raise TooLong(rule.fill(rule.budget.too_long, excess=size - room, room=room))
        return self.shrunk(page, rule.memory_bytes - size)

    @classmethod
    def with_line(cls, page: str, line: str) -> str:
        """The notes with a line that a user plants."""
        return f"{page.rstrip()}\n{line}".lstrip("\n")

    @classmethod
    def without(cls, page: str, words: str) -> tuple[str, list[str]]:
        """The notes after a user has struck the lines that hold `words`, and the lines that went."""
        lines = page.split("\n")
        struck = [line for line in lines if words.casefold() in line.casefold()]
        return "\n".join(line for line in lines if line not in struck), struck

    def json_fields(self) -> dict[str, Any]:
        return {
            tool.name: {"anyOf": [_all_required(tool.parameters), {"type": "null"}]} for tool in self.tools
        }

    def calls_in(self, answer: dict[str, Any]) -> list[tuple[str, Any]]:
        """Small models fill a field with blanks for "no call", which must not wipe anything."""
        given = ((tool.name, answer.get(tool.name)) for tool in self.tools)
        return [(name, it) for name, it in given if (any(it.values()) if isinstance(it, dict) else it)]

    def say(self, name: str, /, **values: object) -> str:
        assert self.rule.notebook
        return self.rule.fill(self.rule.notebook.texts[name], **values)

    def saved(self, page: str) -> Effect:
        return Effect(self.rule.fill(self.rule.feedback.notes_saved), page)

    def main_tool(self, parameters: dict[str, Any]) -> Tool:
        return Tool(self.rule.tools.notes_name, self.rule.fill(self.rule.tools.notes_description), parameters)

    def text_argument(self) -> dict[str, str]:
        return {"type": "string", "description": self.rule.fill(self.rule.tools.page_description)}

    def text_in(self, arguments: dict[str, Any], name: str) -> str:
        text = arguments.get(name)
        if not isinstance(text, str):
            raise Mistake(self.say("bad_arguments"))
        return text


def _all_required(schema: dict[str, Any]) -> dict[str, Any]:
    """Hosts enforce only a schema in which every object is closed and has no optional field."""
    if "properties" in schema:
        inner = {name: _all_required(each) for name, each in schema["properties"].items()}
        return strict({**schema, **object_schema(inner)})
    return {**schema, "items": _all_required(schema["items"])} if "items" in schema else schema
