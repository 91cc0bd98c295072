"""OpenAI's Responses API, used without state: each request carries the encrypted reasoning back."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from harness.errors import InputError
from harness.models import wire
from harness.models.failures import cut_stream, from_error
from harness.models.hosts import Host
from harness.models.interface import Message, ModelSettings, Reply, Request, Stop, ToolCall, ToolResult
from harness.models.wire import Json, Reading

PATH = "/responses"

_split_items = msgspec.json.Decoder(list[Raw]).decode


def encode(settings: ModelSettings, host: Host, request: Request) -> bytes:
    body: Json = {
        "model": settings.model,
        "stream": True,
        "store": False,
        "max_output_tokens": settings.max_output_tokens,
        "prompt_cache_key": wire.cache_key(request),
    }
    reasoning = {"effort": settings.effort} if settings.effort else {}
    if settings.ask_for_thinking:
        reasoning["summary"] = "auto"
    if reasoning:
        body |= {"reasoning": reasoning, "include": ["reasoning.encrypted_content"]}
    if request.json_schema:
        schema = {"name": wire.SCHEMA_NAME, "strict": True, "schema": request.json_schema}
        body["text"] = {"format": {"type": "json_schema", **schema}}
    if request.tools:
        # Strict, the default here alone, would rewrite the rule's schema and constrain the model to it.
        body["tools"] = [
            {"type": "function", **msgspec.structs.asdict(tool), "strict": False} for tool in request.tools
        ]
    body["instructions"] = request.system
    body["input"] = [item for message in request.messages for item in _items(message)]
    return msgspec.json.encode(body)


def _items(message: Message) -> list[Any]:
    if isinstance(message, Reply):
        try:
            return _split_items(message.raw)
        except msgspec.DecodeError:
            raise InputError("The run holds a reply that did not come from the Responses API.") from None
    if isinstance(message, ToolResult):
        return [{"type": "function_call_output", "call_id": message.call_id, "output": message.text}]
    content = [
        {"type": "input_text", "text": part}
        if isinstance(part, str)
        else {"type": "input_image", "image_url": wire.data_url(part), "detail": "auto"}
        for part in wire.shown_parts(message)
    ]
    return [{"role": "user", "content": content}]


class _Response(Struct):
    output: list[Json] | None = None
    model: str | None = None
    usage: Any = None
    error: Any = None
    incomplete_details: Json | None = None


class _Event(Struct):
    type: str
    item: Json | None = None
    response: _Response | None = None


def read(events: Iterator[str], reading: Reading) -> Reply:
    """Whole items are sent after their deltas, so the deltas only show that the stream is alive."""
    items: list[Json] = []
    for data in events:
        event = wire.parse_event(data, _Event)
        if event.type == "response.output_item.done" and event.item:
            items.append(event.item)
        elif event.type == "response.failed" and event.response:
            raise from_error(event.response.error)
        elif event.type in ("response.completed", "response.incomplete") and event.response:
            output = reading.tidy(items or event.response.output or [])
            return _reply(output, event.response, event.type == "response.completed", reading)
    raise cut_stream()


def _reply(items: list[Json], response: _Response, completed: bool, reading: Reading) -> Reply:
    calls: list[ToolCall] = []
    for item in items:
        if item.get("type") == "function_call":
            item["call_id"] = reading.call_id(item.get("call_id"))
            name, arguments = wire.whole_text(item.get("name")), wire.whole_text(item.get("arguments"))
            calls.append(ToolCall(item["call_id"], name, arguments))
    text = _texts(items, "message", "content", "text")
    refusal = _texts(items, "message", "content", "refusal")

    stop: Stop = "done"
    if refusal or (response.incomplete_details or {}).get("reason") == "content_filter":
        stop = "refused"
    elif not completed:
        stop = "cut_off"
    elif (text or calls) and (items[-1].get("type") == "reasoning" or not all(call.name for call in calls)):
        stop = "malformed"  # Reasoning is refused without the item that it led to.
    return Reply(
        text=wire.joined([text, refusal]),
        thinking=_texts(items, "reasoning", "summary", "text")
        or _texts(items, "reasoning", "content", "text"),
        calls=tuple(calls),
        stop=stop,
        usage=wire.split_usage(
            wire.tokens(response.usage, "input_tokens"),
            wire.tokens(response.usage, "input_tokens_details", "cached_tokens"),
            wire.tokens(response.usage, "input_tokens_details", "cache_write_tokens"),
            wire.tokens(response.usage, "output_tokens"),
        ),
        served_by=reading.tidy(response.model or ""),
        raw=wire.as_raw(items),
    )


def _texts(items: list[Json], kind: str, parts: str, field: str) -> str:
    return wire.joined(
        [
            wire.whole_text(part.get(field))
            for item in items
            if item.get("type") == kind
            for part in msgspec.convert(item.get(parts) or [], list[Json])
        ]
    )
