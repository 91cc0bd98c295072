"""A player's place at a run: it sees the open question, and answers it."""

import json
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from itertools import takewhile
from typing import Any, Self

from harness.common.files import MAX_TEXT_BYTES, suggestion
from harness.drivers import views
from harness.errors import HarnessError, InputError
from harness.models.interface import Reply, Request, ToolCall, ToolResult
from harness.models.screening import screened
from harness.record import events as ev
from harness.record.held import MemoryLog
from harness.record.run import Run
from harness.session import endings, launch
from harness.session.options import Options
from harness.session.session import Session
from harness.session.stepping import Stepper
from harness.state import State
from harness.tools import read_arguments

# After any other ending, it is for the user to say that the run goes on, with `harness resume`.
_PAUSES = ("waiting", "interrupted", "failed", "disk_full")
HOLDS_MARKUP = "Text that looks like a model's own markup, such as <|sep|> or </think>, cannot be kept."
_HANDOFF_FAILED = "No handoff was kept, and this window has no tries left."
_FORFEITED = "Too many answers had no press, so that turn was forfeited."


def call_of(tool: str, arguments: dict[str, Any]) -> ToolCall:
    return ToolCall("", tool, json.dumps(arguments, ensure_ascii=False))


class Seat:
    """Looking needs neither the game nor the lock, and nothing is written before an answer has passed."""

    def __init__(self, run: Run, options: Options, session: Session | None = None) -> None:
        """A `session` that is open already plays on, however the run last ended."""
        self.run = run
        self.options = options
        self._session = session
        self._followed = State(run)
        self._stepper: Stepper | None = None
        self._resources = ExitStack()
        self._events: list[ev.Event] = []
        self._refusals: list[str] = []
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
    def has_stopped(self) -> bool:
        """Whether play has come to an end since this seat was taken."""
        if self._stepper:
            self._stepper.request()
        return bool(self._session and self._session.ending)

    def recover(self) -> None:
        """Let go of a run that a failure has stopped, so that the next answer takes it up again."""
        if self.has_stopped:
            self.close()
            self._session = self._stepper = None

    @property
    def state(self) -> State:
        if self._session:
            return self._session.state
        deque(self._followed.walk(), maxlen=0)  # Another driver may have played since.
        return self._followed

    def request(self) -> Request | None:
        """None once the run has finished. If it has failed instead, this raises with the cause."""
        if not self._stepper:
            if ending := self._lasting_end():
                _refuse_failure(ending)
                return None
            state = self.state
            waits = state.due == "handoff" or (state.due == "player" and state.turn < state.limits.turns)
            if waits and not state.verdict:
                return state.request(state.asking)
        stepper = self._step()  # It first plays out an answer that a killed driver has left.
        request = stepper.request()
        if stepper.session.ending:
            _refuse_failure(stepper.session.ending)
        return request

    def overview(self) -> views.PlayerView:
        """For a player who may know nothing yet, and so is always given its handoff and its notes."""
        request = self.request()
        if request is None:
            return views.ENDED
        view = views.latest(request)
        conversation = self.state.conversation
        rule = conversation.rule
        handoff = conversation.context.handoff
        notes = conversation.shown
        held = []
        if handoff:
            held.append(rule.fill(rule.prompts.handoff_frame, handoff=handoff))
        if notes:
            held.append(rule.fill(rule.prompts.notes_frame, notes=notes))
        unsaid = (text for text in held if text not in request.new_text)
        return replace(view, new=(*unsaid, *view.new), briefing=request, refused=False)

    def question(self) -> Request:
        """The request that is about to be answered. From here on, no other process can answer it."""
        if not self._session and not self._lasting_end():
            self._open()
        if request := self.request():
            return request
        raise InputError("The run has ended, so there is nothing to answer.")

    def answer(self, calls: Sequence[ToolCall] = (), text: str = "") -> views.PlayerView:
        """Record one reply, and show what follows. Calls without a press leave the question open."""
        request = self.question()
        self._check(request, calls, text)
        # A reply with a call is not taken for a handoff, so the two go in one after the other.
        if request.is_handoff and calls and text.strip():
            view = self.answer(calls)
            return self.answer(text=text) if view.due == "handoff" and not view.refused else view
        is_partial = bool(calls) and all(call.name != request.tools[0].name for call in calls)
        return self._record(Reply(text=text, calls=tuple(calls), partial=is_partial))

    def give_up_handoff(self) -> views.PlayerView:
        """Say nothing, for as long as the rule asks."""
        while True:
            view = self._record(Reply())
            if view.due != "handoff":
                return view

    def _record(self, reply: Reply) -> views.PlayerView:
        stepper = self._step()
        self.request()  # Taking the run up is a write too, and can fail.
        self._events.clear()
        stepper.answer(reply)
        following = self.request()
        if following is None:
            view = views.ENDED
        elif not any(held.part == "handoff" for held in MemoryLog(self._events).changes):
            view = views.latest(following)
        else:
            view = views.STOP if self.run.header.setup.model.one_window else self.overview()
        unsaid = (text for text in self._refusals if reply.calls and text not in view.new)
        return replace(view, mishaps=(*unsaid, *filter(None, map(_mishap, self._events))))

    def _notice(self, event: ev.Event) -> None:
        """The answers to a reply are read at once, as the end of a window takes them away."""
        self._events.append(event)
        if isinstance(event, ev.Effects) or (isinstance(event, ev.Call) and event.role != "sculptor"):
            messages = reversed(self.state.conversation.context.messages)
            answers = takewhile(lambda each: not isinstance(each, Reply), messages)
            self._refusals = [each.text for each in answers if isinstance(each, ToolResult) and each.is_error]

    def _check(self, request: Request, calls: Sequence[ToolCall], text: str) -> None:
        """Refuse what is mistyped. Whether a write fits is for the rule to say, on the record."""
        try:
            size = len("".join([text, *(call.arguments for call in calls)]).encode())
        except UnicodeEncodeError:
            raise InputError("The answer is not UTF-8 text.") from None
        if size > MAX_TEXT_BYTES:
            raise InputError(f"The answer is larger than the limit of {MAX_TEXT_BYTES:,} bytes.")
        if not calls and not text.strip():
            raise InputError("The answer is empty.")
        if screened(request, Reply(text=text, calls=tuple(calls))).stop == "malformed":
            raise InputError(f"Nothing was done. {HOLDS_MARKUP}")
        if calls and request.is_handoff and self.state.rule.mechanics.lenient_handoff:
            raise InputError("Nothing was done: under this rule, only the handoff can be written now.")
        tools = {tool.name: tool for tool in request.tools}
        for call in calls:
            if call.name not in tools:
                hint = suggestion(call.name, tools)
                raise InputError(f"There is no tool {call.name!r}.{hint} The tools are {', '.join(tools)}.")
            arguments = read_arguments(call.arguments)
            if arguments is None:
                raise InputError(f"The arguments of {call.name} are not a valid JSON object.")
            for name in tools[call.name].parameters.get("required", ()):
                if name not in arguments:
                    raise InputError(f"{call.name} needs the argument {name!r}.")
        presses = Reply(calls=tuple(call for call in calls if call.name == request.tools[0].name))
        decision = self.state.conversation.decide(self.state.asking, presses)
        if mistakes := [result.text for result in decision.results if result.is_error]:
            raise InputError(" ".join(dict.fromkeys(mistakes)))

    def _lasting_end(self) -> ev.Ended | None:
        ending = Run(self.run.path).ending
        return ending if ending and ending.outcome not in _PAUSES else None

    def _open(self) -> Session:
        if self._session is None:
            self._session = self._resources.enter_context(launch.resume(self.run, self.options))
        return self._session

    def _step(self) -> Stepper:
        if self._stepper is None:
            self._stepper = Stepper(nullcontext(self._open()), self._notice)
        return self._stepper


def _mishap(event: ev.Event) -> str | None:
    match event:
        case ev.Cut(failed_handoff=True) | ev.Handoff(text=None):
            return _HANDOFF_FAILED
        case ev.Played(forfeited=True):
            return _FORFEITED
    return None


def _refuse_failure(ending: ev.Ended) -> None:
    if ending.outcome in ev.FINISHED:
        return
    advice = "Only its user can go on with it, by `harness resume`."
    if ending.outcome in _PAUSES:
        advice = "Once that is mended, look at where it stands before you answer again."
    cause = endings.cause(ending.outcome, ending.detail)
    raise HarnessError(f"The run stopped early ({ending.outcome}). {cause} {advice}")
