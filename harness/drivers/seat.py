"""A player's place at a run: it sees the open question, and answers it."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from typing import Any, Self

from harness.common.files import MAX_TEXT_BYTES, suggestion
from harness.drivers import views
from harness.drivers.players import NOBODY
from harness.errors import InputError
from harness.memory.conversation import Asking
from harness.models.interface import Reply, Request, Tool, ToolCall
from harness.record import events as ev
from harness.record.run import Run
from harness.session import launch
from harness.session.options import Options
from harness.session.session import Session
from harness.session.stepping import Stepper
from harness.state import State, load
from harness.tools import read_arguments

# After any other ending, it is for the user to say that the run goes on, with `harness resume`.
_PAUSES = ("waiting", "interrupted", "failed", "disk_full")
# A window may never end, and a newcomer is not sent all of such a one.
_REPLIES_RETOLD = 50


def call_of(tool: str, arguments: dict[str, Any]) -> ToolCall:
    return ToolCall("", tool, json.dumps(arguments, ensure_ascii=False))


def asking(request: Request) -> Asking:
    return "handoff" if request.is_handoff else "player"


def notes_tool(tools: Sequence[Tool]) -> Tool | None:
    """The tool that takes nothing but notes, if the rule has one."""
    return next((tool for tool in tools[1:] if list(tool.arguments) == ["notes"]), None)


class Seat:
    """Looking needs neither the game nor the lock, and nothing is written before an answer has passed."""

    def __init__(self, run: Run, options: Options, session: Session | None = None) -> None:
        """A `session` that is open already plays on, however the run last ended."""
        self.run, self.options, self._session = run, options, session
        self._state = session.state if session else None
        self._stepper: Stepper | None = None
        self._resources = ExitStack()
        self._window_ended = False
        if session:
            self._step()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close(None if isinstance(error, InputError) else error)

    def close(self, error: BaseException | None = None) -> None:
        with self._resources:
            if self._stepper:
                self._stepper.close(error)

    @property
    def state(self) -> State:
        if self._state is None:
            self._state = load(self.run)
        return self._state

    def request(self) -> Request | None:
        if self._stepper:
            return self._stepper.request()
        if self._has_ended():
            return None
        state = self.state
        if not state.verdict and state.due == "handoff":
            return state.request("handoff")
        if not state.verdict and state.due == "player" and state.turn < state.limits.turns:
            return state.request("player")
        return self._step().request()  # A driver was killed before it had played its answer out.

    def overview(self, *, retell: bool = True) -> views.View:
        if (request := self.request()) is None:
            return views.ENDED
        most = len(request.messages) if self.state.rule.window_kind == "sliding" else _REPLIES_RETOLD
        return views.whole(request, most if retell else 0)

    def question(self) -> Request:
        """The request that is about to be answered. From here on, no other process can answer it."""
        if self._stepper or not self._has_ended():
            self._open()
        if request := self.request():
            return request
        raise InputError("The run has ended, so there is nothing to answer.")

    def answer(self, calls: Sequence[ToolCall] = (), text: str = "", *, answered: int = 0) -> views.View:
        """Record one reply, and show what follows, less the results of the first `answered` calls."""
        request = self.question()
        self.check(request, calls, text)
        # A reply with a call is not taken for a handoff, so the two go in one after the other.
        if request.is_handoff and calls and text.strip() and not self.state.rule.mechanics.lenient_handoff:
            view = self.answer(calls, answered=answered)
            return self.answer(text=text) if view.due == "handoff" and not view.refused else view
        stepper, self._window_ended = self._step(), False
        stepper.answer(Reply(text=text, calls=tuple(calls)))
        following = stepper.request()
        if following is None or not self._window_ended:
            return views.latest(following, answered)
        return views.STOP if self.run.header.setup.model.one_window else self.overview(retell=False)

    def check(self, request: Request, calls: Sequence[ToolCall], text: str = "") -> None:
        """Refuse what is mistyped. Whether a write fits is for the rule to say, on the record."""
        try:
            size = len("".join([text, *(call.arguments for call in calls)]).encode())
        except UnicodeEncodeError:
            raise InputError("The answer is not UTF-8 text.") from None
        if size > MAX_TEXT_BYTES:
            raise InputError(f"The answer is larger than the limit of {MAX_TEXT_BYTES:,} bytes.")
        if not calls and not text.strip():
            raise InputError("The answer is empty.")
        tools = {tool.name: tool for tool in request.tools}
        for call in calls:
            if call.name not in tools:
                hint = suggestion(call.name, tools)
                raise InputError(f"There is no tool {call.name!r}.{hint} The tools are {', '.join(tools)}.")
            if (arguments := read_arguments(call.arguments)) is None:
                raise InputError(f"The arguments of {call.name} are not a valid JSON object.")
            for name in tools[call.name].parameters.get("required", ()):
                if name not in arguments:
                    raise InputError(f"{call.name} needs the argument {name!r}.")
        presses = Reply(calls=tuple(call for call in calls if call.name == request.tools[0].name))
        decision = self.state.conversation.decide(asking(request), presses)
        if mistakes := [result.text for result in decision.results if result.is_error]:
            raise InputError(" ".join(dict.fromkeys(mistakes)))

    def _has_ended(self) -> bool:
        ending = Run(self.run.path).ending
        return ending is not None and ending.outcome not in _PAUSES

    def _open(self) -> Session:
        if self._session is None:
            self._session = self._resources.enter_context(launch.resume(self.run, self.options, NOBODY))
            self._state = self._session.state
        return self._session

    def _step(self) -> Stepper:
        if self._stepper is None:
            self._stepper = Stepper(nullcontext(self._open()), listeners=[self._notice])
        return self._stepper

    def _notice(self, event: ev.Event) -> None:
        match event:
            case ev.Handoff(text=str()) | ev.Cut() | ev.Sculpted(action="rewrite_context" | "rollback"):
                self._window_ended = True
