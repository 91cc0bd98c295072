"""The player's conversation: replies go in, and the next request comes out. It does no I/O of its own."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.emulator.interface import BUTTONS, Console
from harness.models.interface import Message, Reply, Request, Screenshot, Tool, ToolResult, UserMessage
from harness.models.trimming import count_grew, fell_short
from harness.rules import Rule
from harness.tools import HANDOFF_SCHEMA, Decision, Toolbox, read_json_handoff

Question = Literal["player", "handoff"]


class Memory(Struct, frozen=True):
    """All that the player carries from one request to the next. It is a value, so a rollback is a swap.

    `messages` is the window: the conversation since `handoff` replaced the one before.
    """

    notes: str = ""
    handoff: str | None = None
    messages: tuple[Message, ...] = ()
    turns_since_handoff: int = 0
    notes_in_doubt: bool = False
    previous_input: int | None = None


class Answer(Struct, frozen=True):
    """What a reply came to. `final` ends the question, with `buttons` or `handoff` unless it failed."""

    final: bool
    notes: str | None = None
    buttons: tuple[str, ...] | None = None
    handoff: str | None = None


def goes_back(reply: Reply) -> bool:
    """Whether a reply may stay in a conversation. Any other is recorded and billed, and that is all."""
    return reply.stop == "done" and bool(reply.calls or reply.text.strip())


class Context:
    def __init__(self, rule: Rule, console: Console, read_png: Callable[[str], bytes]) -> None:
        self.rule = rule
        self.memory = Memory()
        self.attempts = 0
        self._counts_grow = self._counts_are_partial = False
        self._read_png = read_png
        self._toolbox = Toolbox(rule, BUTTONS[console])
        self.system = rule.fill(rule.prompts.system, memory=rule.fill(rule.prompts.memory))
        self._tools: tuple[Tool, ...] = self._toolbox.tools()
        self._schema = None
        if rule.json_mode:
            press, notes = self._tools
            self.system += "\n\n" + rule.fill(
                rule.json_mode.instructions,
                buttons=", ".join(BUTTONS[console]),
                press_description=press.description,
                notes_description=notes.description,
            )
            self._tools, self._schema = (), self._toolbox.json_schema()

    @property
    def handoff_due(self) -> bool:
        return self.memory.turns_since_handoff >= self.rule.handoff_every

    def remember(self, **changes: object) -> None:
        self.memory = replace(self.memory, **changes)

    def open_window(self, handoff: str | None) -> None:
        self.memory = Memory(self.memory.notes, handoff)
        self.attempts = 0

    def request(self, question: Question, frame: str) -> Request:
        # A handoff is first asked for as plain text. Only a model that fails at that is held to a schema.
        handoff_schema = HANDOFF_SCHEMA if self._schema and self.attempts else None
        return Request(
            system=self.system,
            tools=self._tools,
            messages=self._messages(question, frame),
            json_schema=self._schema if question == "player" else handoff_schema,
            previous_input=self.memory.previous_input,
            counts_grow=self._counts_grow,
            is_handoff=question == "handoff",
        )

    def hear(self, question: Question, frame: str, reply: Reply) -> Answer:
        """Add the reply to `request(question, frame)`, and what the rule says back to it."""
        if reply.stop == "trimmed":  # The server's fault, so the same request stands.
            return Answer(final=False)
        if reply.usage and reply.usage.input < (self.memory.previous_input or 0):
            self._counts_are_partial |= fell_short(self.request(question, frame), reply.usage.input)
        messages = self._messages(question, frame)
        notes_in_doubt = self.memory.notes_in_doubt and (question == "handoff" or self.attempts > 0)
        self.attempts += 1

        if goes_back(reply):
            decision = self._read(question, reply)
            messages += (reply, *(result for result in decision.results if result.call_id))
            remarks = [result.text for result in decision.results if not result.call_id]
        else:
            decision, remarks = Decision(), [self._why_discarded(reply)]

        handoff = None
        if question == "handoff" and goes_back(reply) and not reply.calls:
            handoff = read_json_handoff(reply) if self._schema else reply.text
        answered = handoff is not None or decision.buttons is not None
        final = answered or self.attempts > self.rule.reasks
        if not answered:
            remarks.append(self._ask_again(question, final))
        if remarks:
            messages += (UserMessage(("\n".join(remarks),)),)
        if final:
            self.attempts = 0
        self._counts_grow |= count_grew(self.memory.previous_input, reply)
        self.remember(
            messages=messages,
            notes_in_doubt=notes_in_doubt or decision.notes_refused,
            previous_input=reply.usage.input if reply.usage and not self._counts_are_partial else None,
        )
        return Answer(final, decision.notes, decision.buttons, handoff)

    def _messages(self, question: Question, frame: str) -> tuple[Message, ...]:
        rule, memory = self.rule, self.memory
        if self.attempts:
            return memory.messages
        if question == "handoff":
            return (*memory.messages, UserMessage((rule.fill(rule.prompts.handoff),)))
        texts = []
        if not memory.messages:
            if memory.handoff:
                texts.append(rule.fill(rule.prompts.handoff_frame, handoff=memory.handoff))
            texts.append(rule.fill((rule.json_mode or rule.prompts).opening))
        # After a refused update, the model's latest call is not its page, so the page is shown again.
        if rule.notes_shown == "every_turn" or not memory.messages or memory.notes_in_doubt:
            texts.append(rule.fill(rule.prompts.notes_frame, notes=memory.notes))
        screenshot = Screenshot(frame, self._read_png)
        return (*memory.messages, UserMessage(("\n\n".join(texts), screenshot) if texts else (screenshot,)))

    def _read(self, question: Question, reply: Reply) -> Decision:
        """A result without a call id has no call to answer, and is said in a user message."""
        if reply.calls or not self._schema or question == "handoff":
            return self._toolbox.read_calls(reply.calls, may_press=question == "player")
        decision = self._toolbox.read_json(reply)
        decision.results = [ToolResult("", result.text) for result in decision.results if result.is_error]
        return decision

    def _why_discarded(self, reply: Reply) -> str:
        feedback = self.rule.feedback
        reasons = {
            "cut_off": feedback.cut_off,
            "refused": feedback.refused,
            "malformed": feedback.broken_json,
            "stray_call": feedback.press_in_handoff,
        }
        return self.rule.fill(reasons.get(reply.stop, feedback.empty_reply))

    def _ask_again(self, question: Question, final: bool) -> str:
        rule = self.rule
        if question == "player":
            return rule.fill((rule.json_mode or rule.feedback).no_press)
        return rule.fill(
            rule.feedback.handoff_skipped if final else (rule.json_mode or rule.feedback).no_handoff
        )
