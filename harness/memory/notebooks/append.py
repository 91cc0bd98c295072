"""Lines are only added. When the page is full the oldest go, and the player is told."""

from typing import Any, ClassVar

from harness.memory.notebooks.base import Kind
from harness.tools import Effect


class Append(Kind):
    passage = (
        "You have one page of notes, to which {notes_tool} adds lines. A line cannot be changed, and "
        "the page holds about 1,000 tokens: when it is full, the oldest lines are forgotten for good. What "
        "you write, in what form and when, is up to you."
    )
    tool_name = "add_notes"
    tool_description = (
        "Add lines to your notes. The page holds about 1,000 tokens, and the oldest lines make room."
    )
    argument_description = "The new lines only."
    texts: ClassVar = {
        "bad_arguments": '"notes" must be one string that holds the new lines.',
        "dropped": "saved; to make room, the oldest lines are gone ({count} of them)",
    }
    budget_room = "This text may take {room} bytes. Your oldest notes are dropped to make room for it."

    def use(self, page: str, tool: str, arguments: dict[str, Any]) -> Effect:
        added = self.text_in(arguments, "notes").strip("\n")
        if len(added.encode()) > self.rule.page_bytes:
            return self.saved(added)  # The toolbox refuses it, and names the excess.
        whole = "\n".join(filter(None, (page, added)))
        kept = self.shrunk(whole, self.rule.page_bytes)
        dropped = len(whole.split("\n")) - len(kept.split("\n"))
        return Effect(self.say("dropped", count=dropped), kept) if dropped else self.saved(kept)

    def shrunk(self, page: str, most_bytes: int) -> str:
        data = page.encode()
        if len(data) <= most_bytes:
            return page
        return data[len(data) - max(most_bytes, 0) - 1 :].partition(b"\n")[2].decode()
