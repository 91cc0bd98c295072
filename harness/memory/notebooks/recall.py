"""One page as in `new`, and tools to search one's own past words and to see an earlier screenshot again."""

from typing import Any, ClassVar

from harness import prompts
from harness.memory.notebooks.base import READS
from harness.memory.notebooks.page import Page
from harness.models.interface import Tool
from harness.tools import STRING, Effect, Mistake, object_schema


class Recall(Page):
    passage = (
        f"{Page.passage} Besides, search_past finds what you said or noted on any earlier turn, and "
        "see_again shows you an earlier screenshot."
    )
    texts: ClassVar = {
        "search_description": "Find the lines of your own earlier replies and notes that best match some "
        "words. Call it alone to see them before you press.",
        "see_description": "See the screenshot of an earlier turn again. 1 is the turn before this one.",
        "found": "{turns} turns ago: {line}",
        "nothing_found": "You wrote nothing with those words.",
        "seen": "The screenshot of {turns} turns ago follows.",
        "no_such_turn": "There is no screenshot from so many turns ago.",
        "bad_arguments": '"words" must be a string, and "turns_ago" a whole number.',
        "too_many_reads": prompts.TOO_MANY_READS,
    }
    max_reads = READS
    reading_tools = ("search_past", "see_again")
    searches_the_past = True

    def offer(self) -> tuple[Tool, ...]:
        return (
            *super().offer(),
            Tool("search_past", self.say("search_description"), object_schema({"words": STRING})),
            Tool("see_again", self.say("see_description"), object_schema({"turns_ago": {"type": "integer"}})),
        )

    def use(self, page: str, tool: str, arguments: dict[str, Any]) -> Effect:
        if tool == "search_past":
            found = self.past.search(self.text_in(arguments, "words"))
            lines = [self.say("found", turns=turns, line=line) for turns, line in found]
            return Effect("\n".join(lines) or self.say("nothing_found"))
        if tool == "see_again":
            if not (turns := str(arguments.get("turns_ago"))[:12]).isdecimal():
                raise Mistake(self.say("bad_arguments"))
            if (frame := self.past.frame(int(turns))) is None:
                raise Mistake(self.say("no_such_turn"))
            return Effect(self.say("seen", turns=int(turns)), frame=frame)
        return super().use(page, tool, arguments)
