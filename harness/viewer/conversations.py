"""What the models were sent, rebuilt from the log by the code that sent it.

A window is a series of requests of which each extends the last, so only its longest is kept.
"""

import threading
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.notes.diff import diff_memories
from harness.errors import InputError
from harness.models.connect import encode
from harness.models.interface import Message, ModelSettings, Reply, Request, ToolResult
from harness.record import events as ev
from harness.record.held import BLANK
from harness.record.run import Run, digest
from harness.state import State
from harness.viewer.index import BLOCK_TURNS


class SentRequest(Struct):
    """The first `length` messages of a window. `body` is the hash that the run recorded for its bytes."""

    turn: int
    role: ev.Role
    window: int
    length: int
    body: str


class _Window(NamedTuple):
    model: ModelSettings
    request: Request
    body: str


class Conversations:
    def __init__(self, run: Run) -> None:
        self._state = cache(lambda: State(run))
        self._lock = threading.Lock()
        self._requests: dict[int, list[SentRequest]] = {}
        self._windows: dict[int, _Window] = {}
        # The latest window of the player, and of the sculptor.
        self._open: dict[str, int] = {}
        self._interventions: dict[int, dict[str, Any]] = {}
        self._before_sculptor: dict[str, Any] | None = None

    def block(self, block: int) -> list[SentRequest]:
        self._read_through((block + 1) * BLOCK_TURNS)
        return list(self._requests.get(block, ()))

    def window(self, number: int) -> dict[str, Any]:
        """It is `verified` if its longest request, rebuilt, has the hash that the run recorded."""
        if number not in self._windows:
            raise InputError("There is no such request.")
        model, request, body = self._windows[number]
        return {
            "model": model.name,
            "system": request.system,
            "tools": request.tools,
            "json_schema": request.json_schema,
            "messages": list(map(_shown, request.messages)),
            "verified": digest(encode(model, request)) == body,
        }

    def body(self, block: int, number: int) -> bytes:
        """The bytes of a block's request."""
        requests = self.block(block)
        if number >= len(requests):
            raise InputError("There is no such request.")
        sent = requests[number]
        model, request, _ = self._windows[sent.window]
        body = encode(model, replace(request, messages=request.messages[: sent.length]))
        if digest(body) != sent.body:
            raise InputError("The rebuilt request does not have the hash that the run recorded.")
        return body

    def intervention(self, turn: int) -> dict[str, Any]:
        self._read_through(turn)
        if turn not in self._interventions:
            raise InputError(f"No sculptor changed the context at turn {turn}.")
        return self._interventions[turn]

    def drain(self, *, everything: bool) -> Iterator[tuple[str, int, dict[str, Any]]]:
        """Give up what can no longer change, so that an export holds little at a time."""
        self._requests.clear()
        if everything:
            self._open.clear()
        for number in sorted(self._windows.keys() - self._open.values()):
            yield "windows", number, self.window(number)
            del self._windows[number]
        while self._interventions:
            yield "interventions", *self._interventions.popitem()

    def _read_through(self, turn: int) -> None:
        with self._lock:
            state = self._state()
            for event in chain(state.walk(turn), [None]):
                before = self._before_sculptor
                if before and not state.owed:  # Its decision has been applied.
                    after = _memory(state)
                    old, new = (replace(BLANK, notes=memory["notes"]) for memory in (before, after))
                    diff = diff_memories(old, new, state.run.header.terms).rows
                    self._interventions[state.turn] = {"before": before, "after": after, "diff": diff}
                    self._before_sculptor = None
                match event:
                    case ev.Call(role="player" | "handoff" | "sculptor" as role, sent=ev.Sent(body=body)):
                        self._keep(state, role, body)
                    case ev.Sculpted(action="rewrite_context" | "rollback"):
                        self._before_sculptor = _memory(state)

    def _keep(self, state: State, role: ev.Role, body: str) -> None:
        model = state.model(role)
        request = state.request(role)
        reader = "sculptor" if role == "sculptor" else "player"
        number = self._open.get(reader, -1)
        last = self._windows.get(number)
        if not (last and last.model == model and _extends(request, last.request)):
            number = self._open[reader] = max(self._open.values(), default=-1) + 1
        self._windows[number] = _Window(model, request, body)
        sent = SentRequest(state.turn_of(role), role, number, len(request.messages), body)
        self._requests.setdefault((sent.turn - 1) // BLOCK_TURNS, []).append(sent)


def _extends(request: Request, earlier: Request) -> bool:
    return (
        (request.system, request.tools, request.json_schema)
        == (earlier.system, earlier.tools, earlier.json_schema)
        and len(request.messages) >= len(earlier.messages)
        and all(
            new is old or (not isinstance(old, Reply) and _shown(new) == _shown(old))
            for new, old in zip(request.messages, earlier.messages, strict=False)
        )
    )


def _memory(state: State) -> dict[str, Any]:
    context = state.conversation.context
    messages = list(map(_shown, context.messages))
    return {"handoff": context.handoff, "messages": messages, "notes": context.notes}


def _shown(message: Message) -> dict[str, Any]:
    if isinstance(message, Reply):
        role = "model"
        # Thinking goes back only within a provider's own JSON.
        thinking = message.thinking if bytes(message.raw) != b"null" else ""
        parts = [part for part in (("thinking", thinking), ("text", message.text)) if part[1]]
        parts += [("call", f"{call.name} {call.arguments}") for call in message.calls]
    elif isinstance(message, ToolResult):
        role = "result"
        parts = [("text", message.text)]
    else:
        role = "user"
        parts = [
            ("text", part) if isinstance(part, str) else ("screenshot", part.frame) for part in message.parts
        ]
    return {"role": role, "parts": [{"kind": kind, "text": text} for kind, text in parts]}
