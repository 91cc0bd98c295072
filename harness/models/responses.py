"""OpenAI's Responses API, used without state: each request carries the encrypted reasoning back."""

from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from harness.errors import InputError
from harness.models import wire
from harness.models.failures import from_error
from harness.models.hosts import Host
from harness.models.interface import Completion, Message, ModelSettings, Reply, Request, ToolCall, ToolResult
from harness.models.wire import Draft, Json, Reading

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


def is_own(raw: Raw) -> bool:
    return bytes(raw).startswith(b"[")


def written_out(reply: Reply, host: Host) -> list[Json]:
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply.text}]}
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in reply.calls
    ]
    return [*[said] * bool(reply.text.strip()), *calls]


class _Response(Struct):
    output: list[Json] | None = None
    model: str | None = None
    service_tier: Any = None
    usage: Any = None
    error: Any = None
    incomplete_details: Json | None = None


class _Event(Struct):
    type: str
    delta: Any = None
    item: Json | None = None
    response: _Response | None = None


class _Reader:
    """Whole items are sent after their deltas, so the deltas matter only if the stream breaks off."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._items: list[Json] = []
        self._unfinished: list[str] = []
        self._response = _Response()
        self._finish: str | None = None

    def add(self, data: str) -> bool:
        event = wire.parse_event(data, _Event)
        self._response = event.response or self._response
        self._unfinished.append(wire.whole_text(event.delta))
        if event.type == "response.output_item.done" and event.item:
            self._items.append(event.item)
            self._unfinished.clear()
        elif event.type == "response.failed":
            raise from_error(self._response.error)
        elif event.type == "response.completed" and event.response:
            self._finish = "completed"
        elif event.type == "response.incomplete" and event.response:
            reason = (event.response.incomplete_details or {}).get("reason")
            self._finish = f"incomplete {wire.whole_text(reason)}"
        return self._finish is not None

    def draft(self) -> Draft:
        tidy = self._reading.tidy
        reply = _reply(tidy(self._items or self._response.output or []), self._response, self._reading)
        if self._finish is None:
            reply = replace(reply, text=reply.text + tidy("".join(self._unfinished)))
        return Draft(reply, self._finish, tier=self._response.service_tier)


reader = _Reader


def _reply(items: list[Json], response: _Response, reading: Reading) -> Reply:
    calls: list[ToolCall] = []
    for item in items:
        if item.get("type") == "function_call":
            item["call_id"] = reading.call_id(item.get("call_id"))
            item["arguments"] = wire.encoded_once(wire.whole_text(item.get("arguments")))
            calls.append(ToolCall(item["call_id"], wire.whole_text(item.get("name")), item["arguments"]))
    text = _texts(items, "message", "content", "text")
    refusal = _texts(items, "message", "content", "refusal")

    stop: Completion = "done"
    if refusal:
        stop = "refused"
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
