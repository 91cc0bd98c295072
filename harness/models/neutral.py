"""The form in which a request is hashed when it goes to a player in this process, over no wire."""

import msgspec

from harness.models.interface import Message, Reply, Request, ToolResult


def encode(request: Request) -> bytes:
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
