"""What all kinds of window share."""

from typing import ClassVar, Literal

from harness.memory.context import Context
from harness.rules import Rule

Ending = Literal["handoff", "cut"]


class Window:
    """The class attributes are those with which a rule takes up this kind. Play uses only the rule's."""

    passage: ClassVar[str | None] = None
    placeholder: ClassVar[str | None] = None
    keep_turns: ClassVar[int] = 0
    ends_in: ClassVar[Ending | None]

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    def due(self, context: Context) -> Ending | None:
        turns, most_tokens = context.turns_since_handoff, self.rule.handoff_tokens
        has_most_tokens = turns and most_tokens and context.tokens >= most_tokens
        return self.ends_in if turns >= self.rule.handoff_every or has_most_tokens else None

    def cut(self, context: Context) -> Context:
        return context.emptied()

    def hand_off(self, context: Context, handoff: str) -> Context:
        return context.emptied(handoff)
