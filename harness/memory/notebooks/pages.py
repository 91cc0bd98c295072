"""Named pages, as sections of the one string. The player is shown their names, and opens what it wants."""

import re
from typing import Any, ClassVar

from harness import prompts
from harness.errors import InputError
from harness.memory.notebooks.base import READS, Kind
from harness.models.interface import Tool
from harness.tools import STRING, Effect, Mistake, object_schema

# Names are shown with every screenshot, so they must not become a page of their own.
MAX_NAME_CHARS = 40
_HEADING = re.compile(r"^=== ([^\n]{1,40}) ===$", re.MULTILINE)
# Holds a planted line, and what a fork or a sculptor wrote under no heading.
_USERS_PAGE = "notes"


class Pages(Kind):
    passage = (
        "You have a notebook of named pages. You are shown only their names: open_page shows one, and "
        "{notes_tool} replaces one whole. Whatever a new version leaves out is forgotten for good, and the "
        "notebook holds about 1,000 tokens. What you write, in what form and when, is up to you."
    )
    tool_name = "write_page"
    tool_description = (
        "Create or replace one page. An empty text deletes it. The notebook holds about 1,000 tokens."
    )
    texts: ClassVar = {
        "open_description": "Read one of your pages. Call it alone to see the page before you press.",
        "names": "Your pages: {names}",
        "no_pages": "You have no pages yet.",
        "no_such_page": "There is no such page.",
        "bad_arguments": '"name" must be one line of up to 40 characters, and "text" a string with no line '
        'of the form "=== x ===".',
        "too_many_reads": prompts.TOO_MANY_READS,
    }
    max_reads = READS
    reading_tools = ("open_page",)

    def offer(self) -> tuple[Tool, ...]:
        return (
            self.main_tool(object_schema({"name": STRING, "text": self.text_argument()})),
            Tool("open_page", self.say("open_description"), object_schema({"name": STRING})),
        )

    def shown(self, page: str) -> str:
        names = ", ".join(sections(page))
        return self.say("names", names=names) if names else self.say("no_pages")

    def use(self, page: str, tool: str, arguments: dict[str, Any]) -> Effect:
        pages = sections(page)
        name = self.text_in(arguments, "name").strip()
        name = next((known for known in pages if known.casefold() == name.casefold()), name)
        if tool == "open_page":
            if name not in pages:
                raise Mistake(f"{self.say('no_such_page')} {self.shown(page)}")
            return Effect(pages[name])
        text = self.text_in(arguments, "text").strip()
        if not 0 < len(name) <= MAX_NAME_CHARS or "\n" in name or _HEADING.search(text):
            raise Mistake(self.say("bad_arguments"))
        pages[name] = text
        return self.saved(_joined(pages))

    @classmethod
    def with_line(cls, page: str, line: str) -> str:
        if _HEADING.match(line.strip()):
            raise InputError("That line has the form of a page's heading, so it cannot be planted in a page.")
        pages = sections(page)
        name = next((known for known in pages if known.casefold() == _USERS_PAGE), _USERS_PAGE)
        return _joined(pages | {name: super().with_line(pages.get(name, ""), line)})

    @classmethod
    def without(cls, page: str, words: str) -> tuple[str, list[str]]:
        """A page goes with its name."""
        pages = sections(page)
        struck = []
        for name, text in pages.items():
            if words.casefold() in name.casefold():
                pages[name] = ""
                gone = [f"=== {name} ===", *text.split("\n")]
            else:
                pages[name], gone = super().without(text, words)
            struck += gone
        return _joined(pages) if struck else page, struck


def _joined(pages: dict[str, str]) -> str:
    return "\n".join(f"=== {name} ===\n{text}" for name, text in pages.items() if text.strip())


def sections(notes: str) -> dict[str, str]:
    parts = [_USERS_PAGE, *_HEADING.split(notes)]
    pages: dict[str, str] = {}
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        if text.strip():
            pages[name] = f"{pages.get(name, '')}\n{text.strip()}".strip()
    return pages
