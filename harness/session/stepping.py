"""A run that its caller drives, one question at a time."""

from contextlib import AbstractContextManager, ExitStack
from typing import Self

from harness.agent import Listener, Question
from harness.errors import InputError
from harness.models.functions import checked_reply
from harness.models.interface import Reply, Request
from harness.record import events as ev
from harness.record.attempts import Halt
from harness.session.session import Session


class Stepper:
    """Closing it before the run has ended leaves the run `waiting`, to be taken up again."""

    def __init__(
        self, opening: AbstractContextManager[Session], listener: Listener, ending: ev.Ended | None = None
    ) -> None:
        """A run that has its `ending` already is opened, and left as it is."""
        self._question: Question | None = None
        with ExitStack() as resources:
            self.session = resources.enter_context(opening)
            self.session.ending = ending
            self._agent = self.session.agent
            if not ending:
                self.session.begin([listener])
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool | None:
        """A cap that stops a call of a model in the block ends the run, and is no error."""
        self.close(error)
        return isinstance(error, Halt)

    def request(self) -> Request | None:
        """What the player is asked now, or None once the run has ended. Asking again changes nothing."""
        agent = self._agent
        if self._question is None and not self.session.ending:
            with self.session.recording_the_end():
                due = agent.advance()
                if isinstance(due, Halt):
                    raise due
                self._question = due
                agent.side_calls.open(due.request, agent.supervise(due.role))
            self._release_if_ended()
        return self._question.request if self._question else None

    def answer(self, reply: Reply) -> None:
        """The reply is on disk when this returns. A wrong one raises, and leaves the question open."""
        checked = checked_reply(reply)
        if not self.request() or not self._question:
            raise InputError("The run has ended, so there is nothing to answer.")
        agent = self._agent
        checked = agent.fitted(checked)
        agent.side_calls.shut()
        question = self._question
        self._question = None
        with self.session.recording_the_end():
            agent.answer(question, agent.side_calls.left_out_of(checked))
        self._release_if_ended()

    def close(self, error: BaseException | None = None) -> None:
        try:
            if error is None:
                self.request()  # The last answer is played out, which may end the run.
            if not self.session.ending:
                outcome: ev.Outcome = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
                self._agent.side_calls.shut()
                self.session.end(error if isinstance(error, Halt) else Halt(outcome if error else "waiting"))
        finally:
            self._question = None
            self._resources.close()

    def _release_if_ended(self) -> None:
        if ending := self.session.ending:
            self._resources.close()
            if ending.outcome == "interrupted":
                raise KeyboardInterrupt
