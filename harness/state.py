"""A run as a function of its log: what has happened, and what is due next.

Playing, resuming, forking and replaying all feed events to `State`, which refuses any event
that the loop could not have written at that point.
"""

from collections import deque
from collections.abc import Iterator
from copy import copy
from typing import Literal

import msgspec
from msgspec.structs import replace

from harness.emulator.interface import Step
from harness.emulator.position import Position, RecordedStep
from harness.errors import InputError
from harness.memory.context import Context, goes_back
from harness.memory.conversation import Asking, Conversation
from harness.memory.notebooks.custom import Custom
from harness.models.interface import ModelSettings, Reply, Request
from harness.models.transcript import what_is_new
from harness.record import events as ev
from harness.record.account import Account
from harness.record.header import Setup
from harness.record.held import Author
from harness.record.run import Run, reply_digest
from harness.rules import Hook, Rule
from harness.sculptor.sculptor import ROLLBACK_REACH, Sculptor

# For how many turns a screen may stand still before the game is tried for signs of life.
STILL_TURNS = 30

Due = Literal["record", "notebook", "checkpoint", "step", "sculptor", "cut", "handoff", "player"] | Hook


class Inconsistent(InputError):
    """An event does not follow from those before it. `expected` is the one that would."""

    event: ev.Event

    def __init__(self, what: str, expected: ev.Event | None = None) -> None:
        super().__init__(what)
        self.what = what
        self.expected = expected


class State:
    def __init__(self, run: Run) -> None:
        refuse_imported(run)
        self.run = run
        self.log_length = 0
        self.totals = ev.Totals()
        self.slips = ev.Slips()
        self.limits = ev.Limits(0)
        self.forks = 0
        self.conversation = self._new_conversation()
        self.sculptor = self._new_sculptor()
        self.frame = ""
        self.position = Position()
        self.account = Account()
        self.recent_frames: deque[str] = deque(maxlen=STILL_TURNS)
        # Events that follow from a reply or a decision, and are still to be written.
        self.owed: deque[ev.Event] = deque()
        # A reply that waits for a custom notebook's code to act on it.
        self.unheard: ev.Call | None = None
        # Those of a user's code that is still at work, or was stopped in it.
        self.side_calls: tuple[ev.Call, ...] = ()
        self.step: Step | None = Step("boot", self.rule.controls, seed=run.header.seed)
        self.forfeited = self.won = False
        self.latest_reply = Reply()
        self.verdict: ev.Outcome | None = None
        self._checkpoint_due = False
        self._forfeits_running = 0
        self._failed_handoffs_running = 0
        self._moments: dict[int, tuple[Context, Position, str]] = {}
        self._keeps_moments = any(setup.sculptor for setup in run.header.setups)

    @property
    def turn(self) -> int:
        """The number of turns that have been played."""
        return self.totals.turns

    @property
    def setup(self) -> Setup:
        return self.run.header.setups[self.forks]

    @property
    def rule(self) -> Rule:
        return self.conversation.rule

    @property
    def due(self) -> Due:
        if self.owed:
            return "record"
        if self.unheard:
            return "notebook"
        if self._checkpoint_due:
            return "checkpoint"
        if self.step:
            return "step"
        if self.sculptor and self.sculptor.trigger:
            return "sculptor"
        return self.conversation.hook_due or self.conversation.ending_due or "player"

    @property
    def is_at_its_limit(self) -> bool:
        return self.turn >= self.limits.turns and self.due in ("show", "player")

    @property
    def asking(self) -> Asking:
        """What the player is asked next."""
        return "handoff" if self.due == "handoff" else "player"

    def turn_of(self, role: ev.Role) -> int:
        return self.turn + (role == "player")

    def model(self, role: ev.Role) -> ModelSettings:
        return self.setup.sculptor.model if role == "sculptor" and self.setup.sculptor else self.setup.model

    def request(self, role: ev.Role) -> Request:
        if role != "sculptor":
            return self.conversation.request(role, self.frame)
        assert self.sculptor
        return self.sculptor.request(self.conversation, self.turn, self._rollback_turns())

    def transcript(self, request: Request) -> str:
        return what_is_new(request, self.conversation.context.shown or self.conversation.notes)

    def walk(self, through_turn: int | None = None) -> Iterator[ev.Event]:
        """Fold the rest of the log. Each event is checked, then yielded, and then applied."""
        for event, end in self.run.read(self.log_length):
            if through_turn is not None and event.turn > through_turn:
                return
            try:
                self.expect(event)
                yield event
                self.apply(event)
            except Inconsistent as error:
                error.event = event
                error.args = self.run.damage(self.log_length, error.what).args
                raise
            self.log_length = end

    def expect(self, event: ev.Event) -> None:
        """Refuse an event that cannot come next."""
        due = self.due
        turn = self.turn
        match event:
            case ev.Ended() if event.totals != self.totals or event.slips not in (None, self.slips):
                summed = replace(event, totals=self.totals, slips=self.slips)
                raise Inconsistent("the totals are not the sums of the log", summed)
            case ev.Opened() | ev.Ended() | ev.Retry():
                return
            case _ if self.owed:
                if replace(event, at=0) != replace(self.owed[0], at=0):
                    raise Inconsistent(
                        f"the {_kind(event)} event does not follow from the reply", self.owed[0]
                    )
                return
            case ev.Call() if event.sent and event.sent.reply != reply_digest(event.reply):
                raise Inconsistent("the reply is not the one that was recorded")
            case ev.Asked() | ev.Lost() | ev.Call(role="side", sent=ev.Sent()) | ev.Effects() if self.unheard:
                in_order = True
                turn = self.unheard.turn
            case ev.Asked() | ev.Lost() | ev.Call(role="side", sent=ev.Sent()) if due in self.rule.hooks:
                in_order = True
            case ev.Hooked():
                in_order = due == event.hook and not self.conversation.overflow(event)
            case ev.Asked() | ev.Lost():
                in_order = due == event.role
                turn = self.turn_of(event.role)
            case ev.Call(sent=ev.Sent()):
                role = self.asking if event.role == "side" else event.role
                in_order = due == role
                turn = self.turn_of(role)
            case ev.Played(next_frame=str()) if due == "step" and self.step and self.step.kind == "press":
                in_order = True
                turn += 1
                if event.frame != self.frame:
                    raise Inconsistent("its screenshot is not the one that the turn before led to")
                if (event.buttons, event.forfeited) != (self.step.buttons, self.forfeited):
                    asked = replace(event, buttons=self.step.buttons, forfeited=self.forfeited)
                    raise Inconsistent("the buttons are not those that the model asked for", asked)
            case ev.Scene(frame=str()):
                in_order = due == "step" and self.step is not None and self.step.kind == event.cause
            case ev.Cut():
                in_order = due == "cut" and replace(event, at=0) == replace(self.cut_due(), at=0)
            case ev.Checkpoint():
                in_order = due == "checkpoint"
            case ev.Consulted():
                in_order = self.sculptor is not None and self.sculptor.may_be_consulted
            case ev.Sculpted(action="pass_through", problem=str()):
                in_order = due == "sculptor"
            case ev.Forked():
                in_order = self.forks < len(self.run.header.lineage)
            case _:
                in_order = isinstance(event, ev.Milestone | ev.Number | ev.Trial)
        if not in_order or event.turn != turn:
            raise Inconsistent(f"a {_kind(event)} event of turn {event.turn} cannot come here")

    def apply(self, event: ev.Event) -> None:
        """Take an event that `expect` has passed."""
        if self.owed and type(event) is type(self.owed[0]):
            self.owed.popleft()
        self.totals.count(event)
        self.slips.count(event, self.conversation.preamble.tool_names)
        self.account.notice(event)
        if self.sculptor:
            self.sculptor.notice(event)
        side_calls = self.side_calls
        if isinstance(event, ev.Call | ev.Effects | ev.Hooked | ev.Forked):
            self.side_calls = ()
        match event:
            case ev.Call(role="side"):
                self.side_calls = (*side_calls, event)
            case ev.Call(role="player" | "handoff") if self._needs_code(event.reply):
                self.unheard = event
            case ev.Call():
                self._hear(event)
            case ev.Effects():
                self._hear_with(event, side_calls)
            case ev.Hooked():
                self._hear_hook(event, side_calls)
            case ev.Cut():
                self.conversation.cut(event.handoff)
                self._count_handoff(event.failed_handoff)
            case ev.Played():
                self._advance(event.next_frame, event.frames, event.settled)
                self._count_turn(event)
            case ev.Notes():
                self.conversation.write_notes(event.text)
            case ev.Scene() if event.cause != "rewind":
                self._advance(event.frame, event.frames)
            case ev.Checkpoint():
                self.position = Position(event.state)
                self._checkpoint_due = False
            case ev.Handoff():
                self.conversation.hand_off(event.text)
                self._count_handoff(event.text is None)
            case ev.Milestone(final=True):
                self.verdict = "won"
                self.won = True
            case ev.Sculpted():
                self._sculpt(event)
            case ev.Forked():
                self._fork(event)
            case ev.Opened():
                self.limits = event.limits
            case ev.Ended() if event.outcome == self.verdict:
                self._lift_verdict()
            case ev.Ended(outcome="frozen"):
                self.recent_frames.clear()

    def cut_due(self) -> ev.Cut:
        kept = self.rule.window.keep_turns if self.rule.window else 0
        return ev.Cut(turn=self.turn, kept=kept, masked=self.rule.window_kind == "masked")

    def _needs_code(self, reply: Reply) -> bool:
        return isinstance(self.conversation.notebook, Custom) and goes_back(reply)

    def _hear_with(self, done: ev.Effects, side_calls: tuple[ev.Call, ...]) -> None:
        notebook = self.conversation.notebook
        call = self.unheard
        self.unheard = None
        assert call and isinstance(notebook, Custom)
        notebook.expect(done.effects)
        self._hear(call)
        self.conversation.hear_tools(notebook.accepted, side_calls)

    def _hear_hook(self, done: ev.Hooked, side_calls: tuple[ev.Call, ...]) -> None:
        self.conversation.hear_hook(done, self.frame, side_calls)
        if done.hook == "observe":
            self._change_notes(done.text, "player")
        elif (handoff := self.conversation.context.compacted) is not None and self.due == "handoff":
            self.owed.append(ev.Handoff(turn=self.turn, text=handoff))

    def _hear(self, call: ev.Call) -> None:
        assert call.role != "side"
        conversation = self.conversation
        if call.role == "sculptor":
            assert self.sculptor
            self.owed.append(self.sculptor.hear(conversation, self.turn, self._rollback_turns(), call.reply))
            return
        if call.role == "player" and self._keeps_moments and not conversation.exchange.has_begun:
            self._moments[self.turn] = (copy(conversation.context), self.position, self.frame)
            self._moments.pop(self.turn - ROLLBACK_REACH, None)
        if call.reply.stop == "quit":
            self.verdict = "quit"
            return
        answer = conversation.hear(call.role, self.frame, call.reply)
        self.latest_reply = call.reply
        if call.reply.stop == "trimmed":
            self.verdict = "context_overflow"
        if answer.notes is not None:
            self.owed.append(ev.Notes(turn=call.turn, text=answer.notes, by="player"))
        if answer.final and call.role == "handoff":
            notes = conversation.notes if answer.notes is None else answer.notes
            self.owed.append(self._window_end(answer.handoff, notes))
        elif answer.final:
            self.step = Step("press", self.rule.controls, answer.buttons or ())
            self.forfeited = answer.buttons is None

    def _window_end(self, handoff: str | None, notes: str) -> ev.Handoff | ev.Cut:
        rule = self.rule
        context = self.conversation.context
        if handoff is not None or not (rule.failed_handoff or rule.memory_bytes):
            return ev.Handoff(turn=self.turn, text=handoff)
        stands = rule.failed_handoff and not rule.over_budget(notes, context.handoff, context.journal.size)
        return ev.Cut(turn=self.turn, failed_handoff=True, handoff=context.handoff if stands else None)

    def _advance(self, frame: str | None, frames: int, settled: bool | None = None) -> None:
        assert self.step and frame
        self.position = self.position.then(RecordedStep(self.turn, self.step, frame, frames, settled))
        self.frame = frame
        self.step = None

    def _count_turn(self, played: ev.Played) -> None:
        self.recent_frames.append(self.frame)
        self.conversation.count_turn(played.frame or "", played.turn, played.buttons)
        every = self.run.header.checkpoint_every
        self._checkpoint_due = every > 0 and self.turn % every == 0
        self._forfeits_running = self._forfeits_running + 1 if self.forfeited else 0
        if self._forfeits_running >= self.rule.max_forfeited_turns:
            self.verdict = "no_action"

    def _count_handoff(self, failed: bool) -> None:
        """Under a budget, notes that fill it leave no room for a handoff, which is the player's choice."""
        counts = failed and not self.rule.memory_bytes
        self._failed_handoffs_running = self._failed_handoffs_running + 1 if counts else 0
        if self._failed_handoffs_running >= self.rule.max_failed_handoffs:
            self.verdict = "no_handoff"

    def _lift_verdict(self) -> None:
        """Whoever continues a run after its verdict has chosen to go on."""
        self.verdict = None
        self._forfeits_running = self._failed_handoffs_running = 0

    def _rollback_turns(self) -> range:
        return range(next(iter(self._moments), self.turn), self.turn)

    def _sculpt(self, decision: ev.Sculpted) -> None:
        if decision.action == "terminate":
            self.verdict = "terminated"
        elif decision.action == "rewrite_context":
            self.conversation.restore(self.conversation.context.emptied(decision.context))
            self._change_notes(decision.notes, "sculptor")
        elif decision.action == "rollback" and decision.to_turn is not None:
            context, position, frame = self._moments[decision.to_turn]
            self._change_notes(context.notes, "rollback")
            self.conversation.restore(copy(context))
            if decision.rewind_game:
                self.position = position
                self.frame = frame
                self.owed.append(ev.Scene(turn=self.turn, cause="rewind", frame=frame))

    def _change_notes(self, text: str | None, by: Author) -> None:
        if text is not None and text != self.conversation.notes:
            self.owed.append(ev.Notes(turn=self.turn, text=text, by=by))

    def _fork(self, fork: ev.Forked) -> None:
        before = self.setup
        scale = self.rule.controls.scale
        self.forks += 1
        if fork.fresh_window:
            held = self.conversation.context
            self.conversation = self._new_conversation()
            fresh = Context(held.notes, fork.handoff)
            if fork.keeps_store:
                fresh.journal = held.journal
                fresh.unobserved = held.unobserved
                fresh.must_save = True
            self.conversation.restore(fresh)
            self._change_notes(fork.notes, "user")
            self._moments.clear()
            self._lift_verdict()
        elif self.setup.rule != before.rule:
            raise Inconsistent("the rule changes without a fresh window")
        if fork.fresh_window or self.setup.sculptor != before.sculptor:
            self.sculptor = self._new_sculptor()
        if fork.reseed is not None:
            self.step = Step("reseed", self.rule.controls, seed=fork.reseed)
        elif self.rule.controls.scale != scale:
            self.step = Step("look", self.rule.controls)

    def _new_conversation(self) -> Conversation:
        if self.setup.rule is None:
            raise InputError(f"{self.run.path} is damaged: its header holds no rule.")
        # A fork takes over its parent's state, so `run` is looked up anew for each screenshot.
        return Conversation(self.setup.rule, self.run.header.rom.console, lambda frame: self.run.png(frame))

    def _new_sculptor(self) -> Sculptor | None:
        return Sculptor(self.setup.sculptor) if self.setup.sculptor else None


def refuse_imported(run: Run) -> None:
    if run.header.imported:
        raise InputError(
            f"{run.name} was imported. Its log holds neither the game's state nor the requests, "
            "so it can be read, but not replayed, resumed or forked."
        )


def load(run: Run, through_turn: int | None = None) -> State:
    """The state after the whole log, or after a turn."""
    state = State(run)
    deque(state.walk(through_turn), maxlen=0)
    return state


def _kind(event: msgspec.Struct) -> str:
    return f"`{event.__struct_config__.tag}`"
