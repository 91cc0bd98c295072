"""The calls that a user's code makes of hosted models. Each belongs to a run, whichever thread makes it."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec.structs import replace

from harness.errors import HarnessError, InputError
from harness.models.interface import Reply, Request, Supervisor, screenshots_in


class SideCalls:
    """Those of one run. They go out one at a time, while a question is open, so that its cap and log hold.

    Once they are `expected` of the player, a reply that it makes alone is free.
    """

    def __init__(self) -> None:
        self.expected = False
        self.process = os.getpid()
        self._made = 0
        self.request: Request | None = None
        self._supervisor: Supervisor | None = None
        self._halt: BaseException | None = None
        self._waiting: set[int] = set()
        self._changed = threading.Condition()

    def open(self, request: Request, supervisor: Supervisor) -> None:
        with self._changed:
            _in_play.add(self)
            self._made = 0
            self.request = request
            self._supervisor = supervisor
            self._halt = None
            self._changed.notify_all()

    def shut(self) -> None:
        """The calls that have begun are waited for. Later ones wait for the next question."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting)
            self._supervisor = None

    @contextmanager
    def during(self, request: Request, supervisor: Supervisor) -> Iterator[None]:
        """The user's code works on `request` within it."""
        self.open(request, supervisor)
        token = _of_this_thread.set(self)
        try:
            yield
        except Exception:
            if self._halt:  # A cap that stopped another thread reaches this one as an error of the player's.
                raise self._halt from None
            raise
        finally:
            _of_this_thread.reset(token)
            self.shut()

    def left_out_of(self, reply: Reply) -> Reply:
        """The player's reply, without what its calls have recorded already."""
        if self._made or reply.relayed:
            self.expected = True
            return replace(reply, relayed=True, cost_usd=reply.cost_usd or 0.0, usage=None, estimated=False)
        return replace(reply, cost_usd=0.0) if self.expected and reply.cost_usd is None else reply

    @contextmanager
    def admitted(self) -> Iterator[Supervisor]:
        self._waiting.add(threading.get_ident())
        with self._changed:
            try:
                self._changed.wait_for(lambda: self._supervisor or self not in _in_play)
                if self._supervisor is None:
                    raise HarnessError("The run ended before this call could go out.")
                yield self._supervisor
                self._made += 1
            except BaseException as error:
                self._halt = self._halt if isinstance(error, Exception) else error
                raise
            finally:
                self._waiting.discard(threading.get_ident())
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            _in_play.discard(self)
            self._changed.notify_all()


_in_play: set[SideCalls] = set()
_of_this_thread: ContextVar[SideCalls | None] = ContextVar("side_calls", default=None)


def side_calls_for(request: Request) -> SideCalls | None:
    """Those of the run that is asking, or None if no user's code is playing."""
    known = list(_in_play)
    runs = [run for run in known if run.process == os.getpid()]
    if not runs and (known or multiprocessing.parent_process()):
        raise InputError(
            "A model was asked from a child process that plays no run, where its cost can be neither "
            "recorded nor capped. Ask it from a thread instead."
        )
    shown = set(screenshots_in(request.messages))
    for run in runs:
        if run.request and not shown.isdisjoint(screenshots_in(run.request.messages)):
            return run
    if (own := _of_this_thread.get()) in runs:
        return own
    if len(runs) <= 1:
        return next(iter(runs), None)
    raise InputError(
        "Several runs are playing, and a model was asked from another thread with none of their screenshots, "
        "so its cost has no run. Give jobs=1, or ask within contextvars.copy_context().run."
    )
