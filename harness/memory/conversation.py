"""The player's conversation: replies go in, and the next request comes out. It does no I/O of its own."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.emulator.interface import Console
from harness.memory.context import Context, goes_back
from harness.memory.journal import Journal, MethodCall, ObservedTurn
from harness.memory.preamble import Preamble
from harness.memory.windows import Ending, after_cut, ending_of, is_full
from harness.models.interface import Message, Reply, Request, Screenshot, UserMessage
from harness.record.events import Call, Hooked
from harness.rules import Hook, Rule
from harness.tools import HANDOFF_SCHEMA, Decision, TooLong, handoff_in, json_answer

Asking = Literal["player", "handoff"]

# For one question. Any more use up its re-asks.
MAX_PARTIAL_REPLIES = 100


class Exchange(Struct):
    """The replies to one question so far. After a discarded reply it is `nudged`."""

    has_begun: bool = False
    attempts: int = 0
    reads: int = 0
    partial_replies_left: int = MAX_PARTIAL_REPLIES
    nudged: bool = False
    has_made_room: bool = False


class Conversation:
    """Only its own methods change it. `restore` takes back a copy of an earlier `context`."""

    def __init__(self, rule: Rule, console: Console, read_png: Callable[[str], bytes]) -> None:
        self.rule = rule
        self.context = Context()
        self.preamble = Preamble(rule, console)
        self.notebook = self.preamble.notebook
        self._no_press = rule.fill((rule.json_mode or rule.feedback).no_press)
        self._read_png = read_png
        self.exchange = Exchange()
        self._said: list[str] = []
        self._host_compacts = rule.window_kind == "compacted"

    @property
    def notes(self) -> str:
        return self.context.notes

    @property
    def ending_due(self) -> Ending | None:
        return ending_of(self.rule.window_kind) if is_full(self.rule, self.context) else None

    @property
    def hook_due(self) -> Hook | None:
        """The state is saved before the player is asked for a handoff, which gets the room that is left."""
        context = self.context
        hooks = self.rule.hooks
        if not hooks:
            return None
        if context.unobserved or context.must_save:
            return "observe" if context.unobserved else "save"
        wanted: tuple[Hook, ...] = ("compact", "save") if self.ending_due else ("show",)
        return next((each for each in wanted if each in hooks and each not in context.hooks_run), None)

    @property
    def shown(self) -> str | None:
        """What stands beside the screenshot."""
        return self.context.shown if "show" in self.rule.hooks else self.notebook.shown(self.notes)

    @property
    def room(self) -> int | None:
        return self.notebook.room(self.notes, self.context.journal.size)

    def write_notes(self, notes: str) -> None:
        self.context.notes = notes

    def count_turn(self, frame: str, turn: int, buttons: tuple[str, ...]) -> None:
        """`frame` is the screenshot that the turn showed."""
        context = self.context
        if self.notebook.searches_the_past:
            self.notebook.past.add_turn(frame, self._said)
        self._said = []
        if "observe" in self.rule.hooks:
            turns_own = context.messages[context.turn_starts[-1] :]
            said = (self._spoken(each) for each in turns_own if isinstance(each, Reply))
            screenshot = Screenshot(frame, self._read_png)
            text = "\n".join(filter(None, said))
            context.unobserved = ObservedTurn(turn, screenshot, text, buttons, self.notes)
        context.turns_since_handoff += 1
        context.past = self.notebook.past.reach
        context.hooks_run = frozenset()
        context.shown = None

    def method_call(self, hook: Hook, frame: str) -> MethodCall:
        match hook:
            case "observe":
                return MethodCall(hook, (self.notes, self.context.unobserved))
            case "compact":
                return MethodCall(hook, (self.notes, self.request("handoff", frame)))
        return MethodCall(hook, (self.notes,) if hook == "show" else ())

    def overflow(self, done: Hooked) -> str | None:
        """What would be too large, if this answer of a custom notebook's stood."""
        rule = self.rule
        if done.hook == "observe" and (size := len((done.text or "").encode())) > rule.page_bytes:
            return f"The notebook's `observe` made a page of {size:,} bytes, over {rule.page_bytes:,}."
        handoff = (done.text if done.hook == "compact" else self.context.compacted) or ""
        if done.hook in ("compact", "save") and rule.over_budget(self.notes, handoff, done.size):
            return (
                f"The page ({len(self.notes.encode()):,} bytes), the handoff ({len(handoff.encode()):,}) and "
                f"the saved state ({done.size:,}) pass memory_bytes, which is {rule.memory_bytes:,}."
            )
        return None

    def hear_hook(self, done: Hooked, frame: str, side_calls: tuple[Call, ...]) -> None:
        context = self.context
        context.journal = context.journal.then([self.method_call(done.hook, frame)], side_calls)
        context.hooks_run |= {done.hook}
        match done.hook:
            case "observe":
                context.unobserved = None
            case "show":
                context.shown = self.notes if done.text is None else done.text
            case "compact":
                context.compacted = done.text
            case "save":
                context.journal = Journal(done.pieces, done.size)
                context.must_save = False

    def hear_tools(self, calls: list[MethodCall], side_calls: tuple[Call, ...]) -> None:
        """Tools that are called at a handoff may change the state, which is then saved again."""
        if calls:
            self.context.journal = self.context.journal.then(calls, side_calls)
            self.context.hooks_run -= {"save"}

    def hand_off(self, handoff: str | None) -> None:
        """Without a handoff the conversation stands, and another is asked for a window later."""
        self.notebook.past.add_words(self._said)
        if handoff is None:
            self._open_window(replace(self.context, turns_since_handoff=0))
        else:  # A host's summary opens the next window as it came, since it is signed.
            summary = self.context.messages[-1:] if self._host_compacts else ()
            self._open_window(replace(self.context.emptied(handoff), messages=summary))

    def cut(self, handoff: str | None = None) -> None:
        self._open_window(replace(after_cut(self.rule.window, self.context), handoff=handoff))

    def _open_window(self, context: Context) -> None:
        """What a notebook does not save goes with the window, or it would be memory that no budget counts."""
        forgets = self.rule.hooks and "save" not in self.rule.hooks
        self.restore(replace(context, journal=Journal()) if forgets else context)

    def restore(self, context: Context) -> None:
        self.context = context
        self.notebook.past.reach = context.past
        self.exchange = Exchange()
        self._said = []

    def request(self, asking: Asking, frame: str) -> Request:
        schema = self.preamble.schema
        messages = self._messages(asking, frame)
        if schema and asking == "handoff":
            # It is first asked for as plain text. Only a model that fails at that is held to a schema.
            schema = HANDOFF_SCHEMA if self.exchange.has_begun else None
        return Request(
            system=self.preamble.system,
            tools=self.preamble.tools,
            messages=self._nudged(messages) if self.exchange.nudged else messages,
            json_schema=schema,
            is_handoff=asking == "handoff",
            compacts=asking == "handoff" and self._host_compacts,
        )

    def decide(self, asking: Asking, reply: Reply) -> Decision:
        """What a reply asks for. It changes nothing."""
        if not goes_back(reply) or (asking == "handoff" and self.rule.mechanics.lenient_handoff):
            return Decision()
        toolbox = self.preamble.toolbox
        reads = self.exchange.reads
        return toolbox.read(reply, self.notes, may_press=asking == "player", reads_made=reads)

    def hear(self, asking: Asking, frame: str, reply: Reply) -> Decision:
        """Add the reply to `request(asking, frame)`, and what the rule says back to it."""
        if reply.stop == "trimmed":  # The server's fault, so the same request stands.
            return Decision()
        decision = self.decide(asking, reply)
        context = self.context
        exchange = self.exchange
        earlier = context.messages
        context.messages = self._messages(asking, frame)
        if asking == "player" and not exchange.has_begun:
            context.turn_starts += (len(earlier),)
            context.notes_in_doubt = False
        exchange.has_begun = True
        exchange.reads += len(decision.readings)
        exchange.partial_replies_left -= reply.partial
        # Neither reading nor a part of a reply is a mistake, so they use up no re-ask.
        is_interim = bool(decision.readings) and not any(result.is_error for result in decision.results)
        is_interim |= reply.partial and exchange.partial_replies_left >= 0
        exchange.attempts += not is_interim
        remarks = self._tell(reply, decision)
        if asking == "player":
            self._hear_turn(decision, is_interim, remarks)
        else:
            self._hear_handoff(reply, decision, is_interim, remarks)
        # A host that fails to summarise is asked the same again.
        if not (asking == "handoff" and self._host_compacts and decision.handoff is None):
            context.messages = self._extended(reply, decision, remarks)
        context.notes_in_doubt |= bool(decision.refused_writes)
        context.tokens = reply.usage.input if reply.usage else context.tokens
        if self.notebook.searches_the_past and goes_back(reply):
            known = set(self.notes.split("\n"))
            written = (line for line in (decision.notes or "").split("\n") if line not in known)
            self._said += [self._spoken(reply), *written]
        if decision.final:
            self.exchange = Exchange()
        return decision

    def _tell(self, reply: Reply, decision: Decision) -> list[str]:
        """What has no call to answer, as in JSON mode, is told in a user message."""
        if not goes_back(reply):
            feedback = self.rule.feedback
            reasons = {
                "cut_off": feedback.cut_off,
                "refused": feedback.refused,
                "malformed": feedback.broken_json,
                "stray_call": feedback.press_in_handoff,
            }
            return [self.rule.fill(reasons.get(reply.stop, feedback.empty_reply))]
        if reply.calls:
            return [result.text for result in decision.results if not result.call_id]
        bare = {self.rule.fill(self.rule.feedback.notes_saved)} if self.rule.notebook else None
        press = self.rule.tools.press_name
        return [
            result.text
            for result in decision.results
            if result.is_error or (bare and result.call_id != press and result.text not in bare)
        ]

    def _hear_turn(self, decision: Decision, is_interim: bool, remarks: list[str]) -> None:
        rule = self.rule
        if rule.mechanics.any_call_ends_turn and decision.has_calls and not is_interim:
            decision.buttons = decision.buttons or ()
        if rule.mechanics.discard_without_call and not decision.has_calls:
            remarks.clear()
        elif decision.buttons is None and not is_interim:
            remarks.append(self._no_press)
        decision.final = decision.buttons is not None or self.exchange.attempts > rule.reasks

    def _hear_handoff(self, reply: Reply, decision: Decision, is_interim: bool, remarks: list[str]) -> None:
        rule = self.rule
        exchange = self.exchange
        notes = self.notes if decision.notes is None else decision.notes
        if rule.mechanics.lenient_handoff:
            has_text = goes_back(reply) and reply.text.strip()
            handoff: str | None = reply.text if has_text else self.context.handoff or ""
        else:
            handoff = handoff_in(reply, rule) if goes_back(reply) else None
        if handoff is not None:
            try:
                kept = self.notebook.beside(handoff, notes, self.context.journal.size)
                decision.notes = None if kept == notes else kept
                decision.handoff = handoff
                decision.final = True
                return
            except TooLong as refusal:
                remarks.append(str(refusal))
        # Making room for the handoff is what the rule has just asked for, but only once.
        makes_room = rule.memory_bytes and len(notes.encode()) < len(self.notes.encode())
        if makes_room and not exchange.has_made_room:
            exchange.has_made_room = True
            exchange.attempts -= not is_interim
        decision.final = exchange.attempts > rule.reasks
        if not is_interim:
            again = (rule.json_mode or rule.feedback).no_handoff
            remarks.append(rule.fill(rule.feedback.handoff_skipped if decision.final else again))
            if handoff is None:
                remarks += self._tell_room(notes)

    def _tell_room(self, notes: str) -> list[str]:
        rule = self.rule
        saved = self.context.journal.size
        if not rule.budget or (room := self.notebook.room(notes, saved)) is None:
            return []
        used = len(notes.encode()) + saved
        return [rule.fill(rule.budget.room, memory_bytes=rule.memory_bytes, used=used, room=room)]

    def _extended(self, reply: Reply, decision: Decision, remarks: list[str]) -> tuple[Message, ...]:
        messages = self.context.messages
        exchange = self.exchange
        is_discarded = self.rule.mechanics.discard_without_call and not decision.has_calls and not remarks
        if is_discarded and exchange.attempts <= self.rule.reasks:
            exchange.nudged = True
            return messages
        # The nudge leaves no trace, unless a signature has come to cover it.
        if exchange.nudged and b'"signature"' in bytes(reply.raw):
            messages = self._nudged(messages)
        exchange.nudged = False
        if goes_back(reply):
            messages += (reply, *(result for result in decision.results if result.call_id and reply.calls))
        parts: list[str | Screenshot] = ["\n".join(remarks)] if remarks else []
        recalled = filter(None, (effect.frame for _, effect in decision.readings))
        parts += (Screenshot(frame, self._read_png, recalled=True) for frame in recalled)
        return (*messages, UserMessage(tuple(parts))) if parts else messages

    def _nudged(self, messages: tuple[Message, ...]) -> tuple[Message, ...]:
        *earlier, last = messages
        if isinstance(last, UserMessage) and isinstance(text := last.parts[-1], str):
            return (*earlier, UserMessage((*last.parts[:-1], f"{text}\n\n{self._no_press}")))
        return (*messages, UserMessage((self._no_press,)))

    def _spoken(self, reply: Reply) -> str:
        answer = json_answer(reply) if self.rule.json_mode else None
        return str(answer.get("thought") or answer.get("handoff") or "") if answer else reply.text

    def _messages(self, asking: Asking, frame: str) -> tuple[Message, ...]:
        rule = self.rule
        context = self.context
        if self.exchange.has_begun or (asking == "handoff" and self._host_compacts):
            return context.messages
        if asking == "handoff":
            question = [rule.fill(rule.prompts.handoff), *self._tell_room(context.notes)]
            return (*context.messages, UserMessage((" ".join(question),)))
        opening = []
        notes = []
        if not context.turn_starts:
            if context.handoff and not context.messages:
                opening.append(rule.fill(rule.prompts.handoff_frame, handoff=context.handoff))
            opening.append(rule.fill((rule.json_mode or rule.prompts).opening))
        # After a refused update, the model's latest call is not its page, so the page is shown again.
        shows_notes = rule.notes_shown == "every_turn" or not context.turn_starts or context.notes_in_doubt
        if shows_notes and (page := self.shown) is not None:
            notes.append(rule.fill(rule.prompts.notes_frame, notes=page or rule.mechanics.empty_notes or ""))
        before, after = (opening, notes) if rule.mechanics.image_first else (opening + notes, [])
        text = "\n\n".join(filter(None, before))
        parts: list[str | Screenshot] = [text, Screenshot(frame, self._read_png), *after]
        return (*context.messages, UserMessage(tuple(filter(None, parts))))
