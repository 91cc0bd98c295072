"""The turn loop. It does whatever the state says is due, records the result, and looks again.

It keeps nothing that the log does not hold, so a new run, a resumed one and a fork are the same to it.
"""

import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.emulator.interface import EmulatorError
from harness.models.connect import encode
from harness.models.hosts import host_of
from harness.models.interface import Model, ModelError
from harness.record import events as ev
from harness.record.run import digest, reply_digest
from harness.record.writer import Writer
from harness.stage import Stage
from harness.state import State
from harness.transcript import what_is_new

# A reply is not bought unless there is room to keep it.
MIN_FREE_BYTES = 1 << 20

Stop = tuple[ev.Outcome, str]


@dataclass(kw_only=True)
class Agent:
    """`referee` and `gate` come from outside. They can only add events, and never touch a request."""

    state: State
    writer: Writer
    stage: Stage
    player: Model
    sculptor: Model | None = None
    referee: Callable[[int, set[str]], list[ev.Milestone]] | None = None
    gate: Callable[[], str | None] | None = None
    listeners: Sequence[Callable[[ev.Event], None]] = ()
    should_stop: Callable[[], Stop | None] = lambda: None

    def play(self) -> Stop:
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
                elif stop := self._reason_to_stop():
                    return stop
                elif state.due == "sculptor":
                    self._consult()
                else:
                    self._ask(self.player, "handoff" if state.due == "handoff" else "player")
        except ModelError as error:
            return error.failure, str(error)
        except EmulatorError as error:
            return "emulator_failed", str(error)

    def record(self, event: ev.Event) -> None:
        self.state.expect(event)
        self.writer.append(event)
        self.state.apply(event)
        for listener in self.listeners:
            listener(event)

    def _ask(self, model: Model, role: ev.Role) -> None:
        state = self.state
        self.stage.reach(state.trail)  # A game that cannot go on is found out before a reply is bought.
        request = state.request(role)
        body = encode(state.model(role), request)
        text = self.writer.store("texts", what_is_new(request, state.context.memory.notes).encode())
        started = time.monotonic()
        reply = model.ask(request, body)
        seconds = round(time.monotonic() - started, 3)
        sent = ev.Sent(digest(body), text, reply_digest(reply))
        self.record(ev.Call(turn=state.turn_of(role), role=role, reply=reply, seconds=seconds, sent=sent))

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
            if error.failure in ("bad_key", "no_balance"):  # Neither will pass, so the run stops to say so.
                raise ModelError(error.failure, f"The sculptor cannot be asked. {error}") from None
            self.record(self.state.sculptor.failure(self.state.turn, f"{error.failure}: {error}"))

    def _reason_to_stop(self) -> Stop | None:
        state, limits = self.state, self.state.limits
        if state.verdict == "context_overflow":
            advice = host_of(state.setup.model.provider).context_advice
            return state.verdict, f"The server dropped part of the conversation without saying so. {advice}"
        if state.verdict:
            return state.verdict, ""
        if state.due == "player" and state.turn >= limits.turns:
            return "turn_limit", ""
        if limits.max_cost is not None:
            if state.totals.own.cost_usd is None and not state.dearest_call:
                return "cost_limit", "The server reports no token counts, so a cap cannot be kept."
            if state.charged + state.dearest_call > limits.max_cost:
                return "cost_limit", ""
        if shutil.disk_usage(self.writer.run.path).free < MIN_FREE_BYTES:
            return "disk_full", ""
        return self.should_stop()
