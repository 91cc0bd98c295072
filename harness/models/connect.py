"""From a run's settings to the bytes of its requests, and to a model that answers them."""

import msgspec

from harness.errors import InputError
from harness.models import chat, messages, responses
from harness.models.hosts import BUILTIN, PYTHON, has_flex, host_of
from harness.models.interface import Message, Model, ModelSettings, Reply, Request, Tier, ToolResult
from harness.models.players import builtin_player
from harness.models.wire import Wire

WIRES: dict[str, Wire] = {"chat": chat, "messages": messages, "responses": responses}


def encode(settings: ModelSettings, request: Request) -> bytes:
    """The exact body of a request. Replay compares its hash, so a release may never change it."""
    if settings.provider in (BUILTIN, PYTHON):
        return _in_process(request)
    host = host_of(settings.provider)
    return WIRES[host.wire].encode(settings, host, request)


def _in_process(request: Request) -> bytes:
    """The form in which a request is hashed when it goes over no wire."""
    return msgspec.json.encode(
        {
            "system": request.system,
            "tools": [[tool.name, tool.description, tool.parameters] for tool in request.tools],
            "json_schema": request.json_schema,
            "messages": [_message(message) for message in request.messages],
        }
    )


def _message(message: Message) -> object:
    if isinstance(message, Reply):
        calls = [[call.id, call.name, call.arguments] for call in message.calls]
        return {"assistant": message.text, "calls": calls}
    if isinstance(message, ToolResult):
        return {"result": message.text, "call": message.call_id, "error": message.is_error}
    return {"user": [part if isinstance(part, str) else {"frame": part.frame} for part in message.parts]}


def connect(settings: ModelSettings, *, base_url: str | None, seed: int, tier: Tier | None = None) -> Model:
    """Check the key and the address, and send nothing yet."""
    if settings.provider == PYTHON:
        raise InputError(
            f"{settings.name} is a player written in Python. Give that function again, from Python."
        )
    if settings.provider == BUILTIN:
        return builtin_player(settings.model, seed)
    from harness.models.remote import RemoteModel

    host = host_of(settings.provider)
    return RemoteModel(settings, WIRES[host.wire], base_url, has_flex(settings.provider, tier))
