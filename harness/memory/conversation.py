"""The player's conversation: replies go in, and the next request comes out. It does no I/O of its own."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.emulator.interface import BUTTONS, Console
from harness.memory.page import Page
from harness.models.interface import Message, Reply, Request, Screenshot, UserMessage
from harness.models.trimming import count_grew, fell_short
from harness.rules import Rule
from harness.tools import HANDOFF_SCHEMA, Decision, Toolbox, read_json_handoff

Question = Literal["player", "handoff"]


class Context(Struct, frozen=True):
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


class Preamble:
    """What stands before the messages in every request under a rule."""

    def __init__(self, rule: Rule, console: Console) -> None:
        self.toolbox = Toolbox(rule, BUTTONS[console], Page(rule))
        self.system = rule.fill(rule.prompts.system, memory=rule.fill(rule.prompts.memory))
        self.tools, self.schema = self.toolbox.tools, None
        if rule.json_mode:
            self.system += "\n\n" + rule.fill(
                rule.json_mode.instructions,
                buttons=", ".join(BUTTONS[console]),
                press_description=rule.fill(rule.tools.press_description),
                notes_description=rule.fill(rule.tools.notes_description),
            )
            self.tools, self.schema = (), self.toolbox.json_schema


class Conversation:
    """Only its own methods change it. `context` is a value, which `restore` takes back."""

    def __init__(self, rule: Rule, console: Console, read_png: Callable[[str], bytes]) -> None:
        self.rule, self.preamble, self.context = rule, Preamble(rule, console), Context()
        self.attempts = 0
        self._counts_grow = self._counts_are_partial = False
        self._read_png = read_png

    @property
    def notes(self) -> str:
        return self.context.notes

    @property
    def handoff_due(self) -> bool:
        return self.context.turns_since_handoff >= self.rule.handoff_every

    def write_notes(self, notes: str) -> None:
        self.context = replace(self.context, notes=notes)

    def count_turn(self) -> None:
        self.context = replace(self.context, turns_since_handoff=self.context.turns_since_handoff + 1)

    def open_window(self, handoff: str | None) -> None:
        self.restore(Context(self.notes, handoff))

    def hand_off(self, handoff: str | None) -> None:
        """Without a handoff the conversation stands, and another is asked for a window later."""
        self.restore(
            replace(self.context, turns_since_handoff=0) if handoff is None else Context(self.notes, handoff)
        )

    def restore(self, context: Context) -> None:
        self.context, self.attempts = context, 0

    def request(self, question: Question, frame: str) -> Request:
        # A handoff is first asked for as plain text. Only a model that fails at that is held to a schema.
        handoff_schema = HANDOFF_SCHEMA if self.preamble.schema and self.attempts else None
        return Request(
            system=self.preamble.system,
            tools=self.preamble.tools,
            messages=self._messages(question, frame),
            json_schema=self.preamble.schema if question == "player" else handoff_schema,
            previous_input=self.context.previous_input,
            counts_grow=self._counts_grow,
            is_handoff=question == "handoff",
        )

    def hear(self, question: Question, frame: str, reply: Reply) -> Answer:
        """Add the reply to `request(question, frame)`, and what the rule says back to it."""
        if reply.stop == "trimmed":  # The server's fault, so the same request stands.
            return Answer(final=False)
        if reply.usage and reply.usage.input < (self.context.previous_input or 0):
            self._counts_are_partial |= fell_short(self.request(question, frame), reply.usage.input)
        messages = self._messages(question, frame)
        notes_in_doubt = self.context.notes_in_doubt and (question == "handoff" or self.attempts > 0)
        self.attempts += 1

        if goes_back(reply):
            decision = self.preamble.toolbox.read(reply, self.notes, may_press=question == "player")
            # Without a call to answer, as in JSON mode, mistakes are told in a user message.
            results = [result for result in decision.results if result.call_id and reply.calls]
            messages += (reply, *results)
            remarks = [
                each.text
                for each in decision.results
                if each not in results and (each.is_error or reply.calls)
            ]
        else:
            decision, remarks = Decision(), [self._why_discarded(reply)]

        handoff = None
        if question == "handoff" and goes_back(reply) and not reply.calls:
            handoff = read_json_handoff(reply) if self.preamble.schema else reply.text
        answered = handoff is not None or decision.buttons is not None
        final = answered or self.attempts > self.rule.reasks
        if not answered:
            remarks.append(self._ask_again(question, final))
        if remarks:
            messages += (UserMessage(("\n".join(remarks),)),)
        if final:
            self.attempts = 0
        self._counts_grow |= count_grew(self.context.previous_input, reply)
        self.context = replace(
            self.context,
            messages=messages,
            notes_in_doubt=notes_in_doubt or bool(decision.refused_writes),
            previous_input=reply.usage.input if reply.usage and not self._counts_are_partial else None,
        )
        return Answer(final, decision.notes, decision.buttons, handoff)

    def _messages(self, question: Question, frame: str) -> tuple[Message, ...]:
        rule, context = self.rule, self.context
        if self.attempts:
            return context.messages
        if question == "handoff":
            return (*context.messages, UserMessage((rule.fill(rule.prompts.handoff),)))
        texts = []
        if not context.messages:
            if context.handoff:
                texts.append(rule.fill(rule.prompts.handoff_frame, handoff=context.handoff))
            texts.append(rule.fill((rule.json_mode or rule.prompts).opening))
        # After a refused update, the model's latest call is not its page, so the page is shown again.
        if rule.notes_shown == "every_turn" or not context.messages or context.notes_in_doubt:
            texts.append(rule.fill(rule.prompts.notes_frame, notes=context.notes))
        screenshot = Screenshot(frame, self._read_png)
        return (*context.messages, UserMessage(("\n\n".join(texts), screenshot) if texts else (screenshot,)))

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
