"""The turn loop. It does whatever the state says is due, records the result, and looks again.

It keeps nothing that the log does not hold, so a new run, a resumed one and a fork are the same to it.
"""

import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.record.attempts import Attempts, Halt
from harness.emulator.interface import EmulatorError
from harness.models.connect import encode
from harness.models.hosts import host_of
from harness.models.interface import Model, ModelError
from harness.models.stray_calls import mark_stray_call
from harness.record import events as ev
from harness.record.account import fits
from harness.record.budget import Budget
from harness.record.run import digest, reply_digest
from harness.record.writer import Writer
from harness.emulator.live_game import LiveGame
from harness.state import STILL_TURNS, State
from harness.models.transcript import what_is_new

# A reply is not bought unless there is room to keep it.
MIN_FREE_BYTES = 1 << 20
# A hung game may still blink.
_STILL_SCREENS = 4


@dataclass(kw_only=True)
class Agent:
    """`referee` and `gate` come from outside. They can only add events, and never touch a request."""

    state: State
    writer: Writer
    stage: LiveGame
    player: Model
    sculptor: Model | None = None
    referee: Callable[[int, set[str]], list[ev.Milestone]] | None = None
    gate: Callable[[], str | None] | None = None
    budget: Budget | None = None
    listeners: Sequence[Callable[[ev.Event], None]] = ()
    interrupted: Callable[[], bool] = lambda: False
    _alive_at: int = 0

    def play(self) -> Halt:
        state, scored = self.state, None
        try:
            while True:
                if state.owed:
                    self.record(state.owed[0])
                elif self.referee and state.frame and scored is not state.trail:
                    scored = state.trail
                    self._score()
                elif state.due == "checkpoint":
                    self.record(ev.Checkpoint(turn=state.turn, state=self.stage.checkpoint(state.trail)))
                elif state.due == "step":
                    self._step()
                elif trigger := self._trigger():
                    self.record(ev.Consulted(turn=state.turn, trigger=trigger))
                elif halt := self._reason_to_stop() or self._frozen():
                    return halt
                elif state.due == "sculptor":
                    self._consult()
                else:
                    self._ask(self.player, "handoff" if state.due == "handoff" else "player")
        except Halt as halt:
            return halt
        except ModelError as error:
            return Halt(error.failure, str(error), error.fork_with)
        except EmulatorError as error:
            return Halt("emulator_failed", str(error))

    def record(self, event: ev.Event) -> None:
        self.state.expect(event)
        self.writer.append(event)
        self.state.apply(event)
        for listener in self.listeners:
            listener(event)

    def _ask(self, model: Model, role: ev.Role) -> None:
        state, turn = self.state, self.state.turn_of(role)
        self.stage.reach(state.trail)  # A game that cannot go on is found out before a reply is bought.
        request = state.request(role)
        body = encode(state.model(role), request)
        text = self.writer.store("texts", what_is_new(request, state.context.memory.notes).encode())
        attempts = Attempts(
            turn=turn,
            role=role,
            setup=state.setup,
            budget=self.budget,
            record=self.record,
            reason_to_stop=self._reason_to_stop,
        )
        started = time.monotonic()
        reply = mark_stray_call(request, model.ask(request, body, attempts))
        seconds = round(time.monotonic() - started, 3)
        sent = ev.Sent(digest(body), text, reply_digest(reply))
        self.record(ev.Call(turn=turn, role=role, reply=reply, seconds=seconds, sent=sent))

    def _step(self) -> None:
        state, step = self.state, self.state.step
        assert step
        screen = self.stage.step(state.trail, step)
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
        self.stage.stands_at(state.trail)

    def _score(self) -> None:
        assert self.referee
        self.stage.reach(self.state.trail)
        for milestone in self.referee(self.state.turn, self.state.milestones):
            self.record(milestone)

    def _trigger(self) -> str | None:
        state, sculptor = self.state, self.state.sculptor
        if state.verdict or not sculptor or not sculptor.may_be_consulted:
            return None
        if sculptor.policy.consult == "every_turn":
            return "every turn"
        signals = self.gate() if self.gate else None
        return signals if signals and sculptor.allowance.allows(state.turn) else None

    def _consult(self) -> None:
        assert self.sculptor and self.state.sculptor
        try:
            self._ask(self.sculptor, "sculptor")
        except ModelError as error:
            # An outage may pass, but only at a sculptor that has been known to work.
            if error.failure in ("bad_key", "no_balance") or not self.state.sculptor.has_answered:
                raise Halt(error.failure, f"The sculptor cannot be asked. {error}") from None
            self.record(self.state.sculptor.failure(self.state.turn, f"{error.failure}: {error}"))

    def _reason_to_stop(self) -> Halt | None:
        state, limits = self.state, self.state.limits
        if state.verdict == "context_overflow":
            advice = host_of(state.setup.model.provider).context_advice
            return Halt(
                state.verdict, f"The server dropped part of the conversation without saying so. {advice}"
            )
        if state.verdict:
            return Halt(state.verdict)
        if state.sculptor and state.sculptor.is_failing:
            return Halt("no_decision")
        if state.due == "player" and state.turn >= limits.turns:
            return Halt("turn_limit")
        if not fits(limits.max_cost, state.account.spent, state.account.dearest):
            return Halt("cost_limit")
        if shutil.disk_usage(self.writer.run.path).free < MIN_FREE_BYTES:
            return Halt("disk_full")
        return Halt("interrupted") if self.interrupted() else None

    def _frozen(self) -> Halt | None:
        """A player who is only stuck shows the same still screen, so the game itself is tried."""
        state, recent = self.state, self.state.recent_frames
        if state.won or len(recent) < STILL_TURNS or state.turn < self._alive_at + STILL_TURNS:
            return None
        if len(seen := set(recent)) > _STILL_SCREENS:
            return None
        self._alive_at = state.turn
        return None if self.stage.shows_life(state.trail, state.rule.controls, seen) else Halt("frozen")
