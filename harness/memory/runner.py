"""Running a user's notebook. Only play does: a replay reads what it returned from the log."""

import contextlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from traceback import TracebackException
from typing import Any

import msgspec

from harness.common.terminal import say
from harness.errors import NOTEBOOK_FAULT, HarnessError, InputError, is_disk_full
from harness.memory.journal import Journal, MethodCall
from harness.memory.notebooks.custom import MAX_ANSWER_CHARS, Notebook, Refuse
from harness.models.interface import Request
from harness.models.side_calls import SideCalls
from harness.record.attempts import Attempts
from harness.record.events import Call, Hooked
from harness.record.pieces import Pieces
from harness.record.writer import Writer
from harness.rules import MAX_STATE_BYTES, Hook

_OUR_FILES = (f"{Path(__file__).parents[1]}{os.sep}", contextlib.__file__)
_RETURNS: dict[Hook, tuple[Any, str]] = {
    "observe": (str | None, "the page, as a string"),
    "show": (str, f"a string of at most {MAX_ANSWER_CHARS:,} characters"),
    "compact": (str | None, "the handoff as a string, or None"),
    "save": (bytes, f"bytes, and at most {MAX_STATE_BYTES:,} of them"),
}


class NotebookRunner:
    """Its notebook has done what `journal` holds. For any other journal, it builds a new one.

    That one path serves the end of a window, a resume, a fork and a rollback.
    """

    def __init__(
        self, make: Callable[[], Notebook], memory_bytes: int | None, writer: Writer, side_calls: SideCalls
    ) -> None:
        self.journal: Journal | None = None
        self._make = make
        self._memory_bytes = memory_bytes
        self._pieces = Pieces(writer)
        self._side_calls = side_calls
        self._notebook: Notebook | None = None

    @contextmanager
    def running(self, journal: Journal, request: Request, attempts: Attempts) -> Iterator[Notebook]:
        try:
            if journal is not self.journal:
                self._build(journal, request, attempts)
            assert self._notebook
            with self._side_calls.during(request, attempts):
                yield self._notebook
        except Exception as error:
            if isinstance(error, HarnessError) or is_disk_full(error):
                raise
            error.add_note(NOTEBOOK_FAULT)
            say(_users_traceback(error))  # Here, since a sweep or a server would pass on only its text.
            raise

    def _build(self, journal: Journal, request: Request, attempts: Attempts) -> None:
        paid: list[Call] = []
        method = ""
        with self._side_calls.during(request, replace(attempts, paid=paid, repeats=True)):
            notebook = self._make()
            vars(notebook)["memory_bytes"] = self._memory_bytes
            if journal.pieces is not None:
                notebook.load(self._pieces.read(journal.pieces))
            # A notebook that was given as an object has done all this already.
            for call in journal.since if notebook is not self._notebook else ():
                # The calls of one reply share their side calls. No other method may take what is left.
                paid[:] = call.side_calls or (paid if call.method == method == "call" else ())
                method = call.method
                with suppress(Refuse):
                    _run(notebook, call)
        self._notebook = notebook

    def hook(self, notebook: Notebook, hook: Hook, call: MethodCall, turn: int) -> tuple[Hooked, bytes]:
        """What the notebook answers, and any state that is still to be `stored`."""
        answer = _run(notebook, call)
        kind, wanted = _RETURNS[hook]
        most = MAX_ANSWER_CHARS if hook == "show" else MAX_STATE_BYTES
        if not isinstance(answer, kind) or len(answer or "") > most:
            given = f"{len(answer):,}" if isinstance(answer, kind) else type(answer).__name__
            raise InputError(f"{type(notebook).__name__}.{hook} must return {wanted}, and returned {given}.")
        if isinstance(answer, bytes):
            return Hooked(turn=turn, hook=hook, size=len(answer)), answer
        is_the_page = hook != "compact" and answer == call.arguments[0]
        text = None if answer is None or is_the_page else answer.encode().decode()  # No half characters.
        return Hooked(turn=turn, hook=hook, text=text), b""

    def stored(self, done: Hooked, state: bytes) -> Hooked:
        return msgspec.structs.replace(done, pieces=self._pieces.store(state)) if state else done


def _run(notebook: Notebook, call: MethodCall) -> Any:
    arguments = deepcopy(call.arguments) if call.method == "call" else call.arguments
    return getattr(notebook, call.method)(*arguments)


def _users_traceback(error: Exception) -> str:
    trace = TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(_OUR_FILES)]
    return "".join(trace.format()).rstrip()
