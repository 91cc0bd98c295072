"""What the models were sent, rebuilt from the log by the code that sent it."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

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


class _Rebuilt(NamedTuple):
    """`body` is the hash that the run recorded for the request's bytes."""

    role: ev.Role
    model: ModelSettings
    request: Request
    body: str


def conversations_in(state: State, block: int) -> dict[str, Any]:
    """A block's requests, and the player's memory around each change that a sculptor made to it.

    A window is a series of requests of which each extends the last, so only its longest is given.
    """
    requests: list[dict[str, Any]] = []
    windows: dict[int, _Rebuilt] = {}
    interventions = {}
    before = None
    for event in chain(_walk(state, block), [None]):
        if before and not state.owed:  # The decision has been applied.
            after = _memory(state)
            old, new = (replace(BLANK, notes=memory["notes"]) for memory in (before, after))
            diff = diff_memories(old, new, state.run.header.terms).rows
            interventions[state.turn] = {"before": before, "after": after, "diff": diff}
            before = None
        if isinstance(event, ev.Sculpted) and event.action in ("rewrite_context", "rollback"):
            before = _memory(state)
        elif event and (sent := _rebuilt(state, event)):
            extended = (number for number in reversed(windows) if _extends(sent, windows[number]))
            window = next(extended, len(windows))
            windows[window] = sent
            place = {"window": window, "length": len(sent.request.messages)}
            requests.append({"turn": event.turn, "role": sent.role, "body": sent.body} | place)
    return {
        "requests": requests,
        "windows": list(map(_window, windows.values())),
        "interventions": interventions,
    }


def request_bytes(run: Run, block: int, number: int) -> bytes:
    state = State(run)
    requests = (_rebuilt(state, event) for event in _walk(state, block))
    for place, sent in enumerate(filter(None, requests)):
        if place == number and digest(body := encode(sent.model, sent.request)) == sent.body:
            return body
    raise InputError("No such request can be rebuilt with the hash that the run recorded.")


def _walk(state: State, block: int) -> Iterator[ev.Event]:
    """`state` must not have gone past the block's start."""
    start = block * BLOCK_TURNS
    return (event for event in state.walk(start + BLOCK_TURNS) if event.turn > start)


def _rebuilt(state: State, event: ev.Event) -> _Rebuilt | None:
    if isinstance(event, ev.Call) and event.sent and (role := event.role) != "side":
        return _Rebuilt(role, state.model(role), state.request(role), event.sent.body)
    return None


def _extends(sent: _Rebuilt, earlier: _Rebuilt) -> bool:
    new, old = sent.request, earlier.request
    return (
        (sent.model, new.system, new.tools) == (earlier.model, old.system, old.tools)
        and new.json_schema == old.json_schema
        and len(new.messages) >= len(old.messages)
        and all(a is b or _shown(a) == _shown(b) for a, b in zip(new.messages, old.messages, strict=False))
    )


def _window(longest: _Rebuilt) -> dict[str, Any]:
    _, model, request, body = longest
    return {
        "model": model.name,
        "system": request.system,
        "tools": request.tools,
        "json_schema": request.json_schema,
        "messages": list(map(_shown, request.messages)),
        "verified": digest(encode(model, request)) == body,
    }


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
