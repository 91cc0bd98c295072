"""The turn loop. It does whatever the state says is due, records the result, and looks again.

It keeps nothing that the log does not hold, so a new run, a resumed one and a fork are the same to it.
"""

import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from harness.emulator.live_game import LiveGame
from harness.emulator.position import Position
from harness.memory.conversation import Asking
from harness.memory.notebooks.custom import Custom
from harness.memory.runner import NotebookRunner
from harness.models.connect import encode
from harness.models.hosts import CUSTOM, HOSTS, PYTHON
from harness.models.interface import Model, ModelError, Reply, Request
from harness.models.screening import screened
from harness.models.side_calls import SideCalls
from harness.record import events as ev
from harness.record.account import fits
from harness.record.attempts import SWEEP_CAP, Attempts, Halt
from harness.record.budget import Budget
from harness.record.run import digest, reply_digest
from harness.record.writer import Writer
from harness.rules import Hook
from harness.state import STILL_TURNS, State

# A reply is not bought unless there is room to keep it.
MIN_FREE_BYTES = 1 << 20
# A hung game may still blink.
_STILL_SCREENS = 4
_UNCOUNTED_REPLIES = 3

Listener = Callable[[ev.Event], None]


@dataclass(frozen=True)
class Question:
    """A request that awaits its reply. `body` is its wire form, and `text` names its stored transcript."""

    role: ev.Role
    request: Request
    body: bytes
    text: str
    asked_at: float = field(default_factory=time.monotonic)


@dataclass
class Agent:
    """`referee` and `gate` come from outside. They can only add events, and never touch a request."""

    state: State
    writer: Writer
    game: LiveGame
    side_calls: SideCalls
    sculptor: Model | None = None
    notebook: NotebookRunner | None = None
    referee: Callable[[], Sequence[ev.Event]] | None = None
    gate: Callable[[], str | None] | None = None
    budget: Budget | None = None
    listeners: list[Listener] = field(default_factory=list)
    interrupted: Callable[[], bool] = lambda: False
    _scored: Position | None = None
    _alive_at: int = 0

    @property
    def _is_function(self) -> bool:
        return self.state.setup.model.provider == PYTHON

    def play(self, player: Model) -> Halt:
        budget = self.budget if self._is_function else None
        while isinstance(due := self.advance(), Question):
            with budget.reserving(self.state.setup) if budget else nullcontext(True) as may_ask:
                if may_ask:
                    reply = player.ask(due.request, due.body, self.supervise(due.role))
                    self.answer(due, self.fitted(reply))
        return due

    def advance(self) -> Question | Halt:
        """Do all that is due, up to the player's next question or the end of play."""
        state = self.state
        while True:
            if state.owed:
                self.record(state.owed[0])
            elif state.unheard:
                self._run_notebook(state.unheard)
            elif self.referee and state.frame and self._scored is not state.position:
                self._score()
            elif state.due == "checkpoint":
                self.record(ev.Checkpoint(turn=state.turn, state=self.game.checkpoint(state.position)))
            elif state.due == "step":
                self._step()
            elif trigger := self._trigger():
                self.record(ev.Consulted(turn=state.turn, trigger=trigger))
            elif state.due == "cut":
                self.record(state.cut_due())
            elif halt := self._reason_to_stop() or self._frozen():
                return halt
            elif state.due == "sculptor":
                self._consult()
            elif hook := state.conversation.hook_due:
                self._run_hook(hook)
            else:
                return self._question(state.asking)

    def fitted(self, reply: Reply) -> Reply:
        return self.state.conversation.preamble.toolbox.fitted(reply) if self._is_function else reply

    def answer(self, question: Question, reply: Reply) -> None:
        reply = screened(question.request, reply)
        role = question.role
        seconds = round(time.monotonic() - question.asked_at, 3)
        sent = ev.Sent(digest(question.body), question.text, reply_digest(reply))
        turn = self.state.turn_of(role)
        self.record(ev.Call(turn=turn, role=role, reply=reply, seconds=seconds, sent=sent))

    def record(self, event: ev.Event) -> None:
        self.state.expect(event)
        self.writer.append(event)
        self.state.apply(event)
        for listener in self.listeners:
            listener(event)

    def supervise(self, role: ev.Role, turn: int | None = None) -> Attempts:
        state = self.state
        return Attempts(
            state.turn_of(role) if turn is None else turn,
            role,
            state.setup,
            self.budget,
            self.record,
            self._reason_to_stop,
            self.writer.store_text,
            list(state.side_calls),
        )

    def _question(self, role: ev.Role) -> Question:
        # A game that cannot go on is found out before a reply is bought.
        self.game.reach(self.state.position)
        request = self.state.request(role)
        text = self.writer.store_text(self.state.transcript(request))
        return Question(role, request, encode(self.state.model(role), request), text)

    def _step(self) -> None:
        state = self.state
        step = state.step
        assert step
        screen = self.game.step(state.position, step)
        if step.kind == "press":
            self.record(
                ev.Played(
                    turn=state.turn + 1,
                    frame=state.frame,
                    buttons=step.buttons,
                    frames=screen.frames,
                    settled=screen.settled,
                    next_frame=screen.frame,
                    forfeited=state.forfeited,
                )
            )
        else:
            self.record(ev.Scene(turn=state.turn, cause=step.kind, frame=screen.frame, frames=screen.frames))
        self.game.stands_at(state.position)

    def _run_notebook(self, call: ev.Call) -> None:
        conversation = self.state.conversation
        assert self.notebook and isinstance(conversation.notebook, Custom)
        role: Asking = "handoff" if call.role == "handoff" else "player"
        journal = conversation.context.journal
        tools = conversation.notebook
        with self.notebook.running(journal, self.state.request(role), self.supervise(role)) as code:
            with tools.running(code, conversation.exchange.reads) as effects:
                conversation.decide(role, call.reply)
            self.record(ev.Effects(turn=call.turn, effects=tuple(effects)))
            if tools.failure:
                raise tools.failure
        # A refused call is not in the journal, so it must leave no trace in the notebook either.
        strayed = self.state.rule.hooks and any(effect.refused for effect in effects)
        self.notebook.journal = None if strayed else conversation.context.journal

    def _run_hook(self, hook: Hook) -> None:
        state = self.state
        conversation = state.conversation
        runner = self.notebook
        assert runner
        role: Asking = "handoff" if hook in ("compact", "save") else "player"
        attempts = self.supervise(role, state.turn)
        with runner.running(conversation.context.journal, state.request(role), attempts) as code:
            done, saved = runner.hook(code, hook, conversation.method_call(hook, state.frame), state.turn)
        if too_large := conversation.overflow(done):
            raise Halt("over_budget", too_large)
        self.record(runner.stored(done, saved))
        runner.journal = None if hook == "save" else conversation.context.journal

    def _score(self) -> None:
        assert self.referee
        self._scored = self.state.position
        self.game.reach(self.state.position)
        for finding in self.referee():
            self.record(finding)

    def _trigger(self) -> str | None:
        state = self.state
        sculptor = state.sculptor
        if state.verdict or not sculptor or not sculptor.may_be_consulted or state.due == "observe":
            return None
        if sculptor.policy.consult == "every_turn":
            return "every turn"
        signals = self.gate() if self.gate else None
        return signals if signals and sculptor.allowance.allows(state.turn) else None

    def _consult(self) -> None:
        sculptor = self.state.sculptor
        assert self.sculptor and sculptor
        question = self._question("sculptor")
        try:
            reply = self.sculptor.ask(question.request, question.body, self.supervise("sculptor"))
            self.answer(question, reply)
        except ModelError as error:
            # An outage may pass, but only at a sculptor that has been known to work.
            if error.failure in ("bad_key", "no_balance") or not sculptor.has_answered:
                raise Halt(error.failure, f"The sculptor cannot be asked. {error}") from None
            self.record(sculptor.passing(self.state.turn, f"{error.failure}: {error}"))

    def _reason_to_stop(self) -> Halt | None:
        state = self.state
        cap = state.limits.max_cost
        if state.verdict == "context_overflow":
            advice = HOSTS.get(state.setup.model.provider, HOSTS[CUSTOM]).context_advice
            cause = "The server dropped part of the conversation without saying so."
            return Halt(state.verdict, f"{cause} {advice}")
        if state.verdict:
            return Halt(state.verdict)
        if state.sculptor and state.sculptor.is_failing:
            return Halt("no_decision")
        if state.is_at_its_limit:
            return Halt("turn_limit")
        replies = state.totals.player
        if state.rule.handoff_tokens and replies.calls >= _UNCOUNTED_REPLIES and not replies.usage.input:
            cause = "The host sends no counts of tokens, so handoff_tokens cannot be kept."
            return Halt("rejected", cause, fork_with="--set handoff_tokens=none")
        if cap is not None and state.account.is_blind:
            return Halt("cost_limit", "The player reports no costs, so a cap cannot be kept.")
        if not fits(cap, state.account.spent, state.account.dearest):
            return Halt("cost_limit")
        # A function may spend by itself, with no request to admit. A person or an agent costs nothing.
        may_spend = self._is_function and not state.setup.model.external
        if self.budget and may_spend and self.budget.is_exhausted(state.setup):
            return Halt("cost_limit", SWEEP_CAP)
        if shutil.disk_usage(self.writer.run.path).free < MIN_FREE_BYTES:
            return Halt("disk_full")
        return Halt("interrupted") if self.interrupted() else None

    def _frozen(self) -> Halt | None:
        """A player who is only stuck shows the same still screen, so the game itself is tried."""
        state = self.state
        recent = state.recent_frames
        if state.won or len(recent) < STILL_TURNS or state.turn < self._alive_at + STILL_TURNS:
            return None
        if len(seen := set(recent)) > _STILL_SCREENS:
            return None
        self._alive_at = state.turn
        return None if self.game.shows_life(state.position, state.rule.controls, seen) else Halt("frozen")
