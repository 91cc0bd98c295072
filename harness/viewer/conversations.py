"""What the models were sent, rebuilt from the log by the code that sent it.

A window is a series of requests of which each extends the last, so only its longest is kept.
"""

import threading
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import InputError
from harness.models.connect import encode
from harness.models.interface import Message, ModelSettings, Reply, Request, Screenshot, Tool, ToolResult
from harness.record import events as ev
from harness.record.run import Run, digest
from harness.state import State
from harness.viewer.index import BLOCK_TURNS
from harness.viewer.notes import DiffRow, diff_rows


class ShownPart(Struct):
    kind: Literal["text", "screenshot", "thinking", "call"]
    text: str


class ShownMessage(Struct):
    role: Literal["user", "model", "result"]
    parts: list[ShownPart]


class SentRequest(Struct):
    """The first `length` messages of a window. `body` is the hash that the run recorded for its bytes."""

    turn: int
    role: ev.Role
    window: int
    length: int
    body: str


class ShownWindow(Struct):
    """`verified` says that its longest request, rebuilt, has the hash that the run recorded."""

    model: str
    system: str
    tools: tuple[Tool, ...]
    json_schema: dict[str, Any] | None
    messages: list[ShownMessage]
    verified: bool


class ShownMemory(Struct):
    handoff: str | None
    messages: list[ShownMessage]
    notes: str


class Intervention(Struct):
    before: ShownMemory
    after: ShownMemory
    diff: list[DiffRow]


class _Window(Struct):
    model: ModelSettings
    request: Request
    body: str


class Conversations:
    def __init__(self, run: Run) -> None:
        self._state, self._lock = cache(lambda: State(run)), threading.Lock()
        self._requests: dict[int, list[SentRequest]] = {}
        self._windows: dict[int, _Window] = {}
        self._window_count = 0
        self._open: dict[bool, int] = {}
        self._interventions: dict[int, Intervention] = {}
        self._before_sculptor: ShownMemory | None = None

    def block(self, block: int) -> list[SentRequest]:
        self._read_through((block + 1) * BLOCK_TURNS)
        return list(self._requests.get(block, ()))

    def window(self, number: int) -> ShownWindow:
        window = self._find(number)
        request = window.request
        return ShownWindow(
            window.model.name,
            request.system,
            request.tools,
            request.json_schema,
            list(map(_shown, request.messages)),
            verified=digest(encode(window.model, request)) == window.body,
        )

    def body(self, block: int, number: int) -> bytes:
        """The bytes of a block's request."""
        requests = self.block(block)
        if number >= len(requests):
            raise InputError("There is no such request.")
        sent = requests[number]
        window = self._find(sent.window)
        request = replace(window.request, messages=window.request.messages[: sent.length])
        body = encode(window.model, request)
        if digest(body) != sent.body:
            raise InputError("The rebuilt request does not have the hash that the run recorded.")
        return body

    def intervention(self, turn: int) -> Intervention:
        self._read_through(turn)
        if turn not in self._interventions:
            raise InputError(f"No sculptor changed the context at turn {turn}.")
        return self._interventions[turn]

    def drain(self, *, everything: bool) -> Iterator[tuple[str, int, ShownWindow | Intervention]]:
        """Give up what can no longer change, so that an export holds little at a time."""
        self._requests.clear()
        for number in [each for each in self._windows if everything or each not in self._open.values()]:
            yield "windows", number, self.window(number)
            del self._windows[number]
        while self._interventions:
            yield "interventions", *self._interventions.popitem()

    def _find(self, number: int) -> _Window:
        if number not in self._windows:
            raise InputError("There is no such request.")
        return self._windows[number]

    def _read_through(self, turn: int) -> None:
        with self._lock:
            state = self._state()
            for event in chain(state.walk(turn), [None]):
                if (before := self._before_sculptor) and not state.owed:  # Its decision has been applied.
                    after, self._before_sculptor = _memory(state), None
                    diff = diff_rows(before.notes, after.notes)
                    self._interventions[state.turn] = Intervention(before, after, diff)
                match event:
                    case ev.Call(role="player" | "handoff" | "sculptor" as role, sent=ev.Sent(body=body)):
                        self._keep(state, role, body)
                    case ev.Sculpted(action="rewrite_context" | "rollback"):
                        self._before_sculptor = _memory(state)

    def _keep(self, state: State, role: ev.Role, body: str) -> None:
        model, request, turn = state.model(role), state.request(role), state.turn_of(role)
        outer = role == "sculptor"
        last = self._windows.get(self._open.get(outer, -1))
        if not (last and last.model == model and _extends(request, last.request)):
            self._open[outer] = self._window_count
            self._window_count += 1
        self._windows[self._open[outer]] = _Window(model, request, body)
        sent = SentRequest(turn, role, self._open[outer], len(request.messages), body)
        self._requests.setdefault((turn - 1) // BLOCK_TURNS, []).append(sent)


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


def _memory(state: State) -> ShownMemory:
    context = state.conversation.context
    return ShownMemory(context.handoff, list(map(_shown, context.messages)), context.notes)


def _shown(message: Message) -> ShownMessage:
    if isinstance(message, Reply):
        # Thinking goes back only within a provider's own JSON.
        thinking = message.thinking if bytes(message.raw) != b"null" else ""
        parts = [ShownPart("thinking", thinking), ShownPart("text", message.text)]
        parts += [ShownPart("call", f"{call.name} {call.arguments}") for call in message.calls]
        return ShownMessage("model", [part for part in parts if part.text])
    if isinstance(message, ToolResult):
        return ShownMessage("result", [ShownPart("text", message.text)])
    return ShownMessage("user", list(map(_shown_part, message.parts)))


def _shown_part(part: str | Screenshot) -> ShownPart:
    return ShownPart("text", part) if isinstance(part, str) else ShownPart("screenshot", part.frame)
