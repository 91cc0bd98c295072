"""OpenAI's Responses API, used without state: each request carries the encrypted reasoning back."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import msgspec
from msgspec import Raw, Struct

from harness.errors import InputError
from harness.models import wire
from harness.models.failures import from_error
from harness.models.hosts import Host
from harness.models.interface import Message, ModelSettings, Reply, Request, Screenshot, ToolResult
from harness.models.wire import JsonObject

PATH = "/responses"

_split_items = msgspec.json.Decoder(list[Raw]).decode


def encode(settings: ModelSettings, host: Host, request: Request) -> bytes:
    body: JsonObject = {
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
    return [{"role": "user", "content": wire.content(message, "input_text", _picture)}]


def _picture(screenshot: Screenshot) -> JsonObject:
    return {"type": "input_image", "image_url": wire.data_url(screenshot), "detail": "auto"}


def written_out(reply: Reply, host: Host) -> list[JsonObject]:
    said = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": reply.text}],
    }
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in reply.calls
    ]
    return [said, *calls] if reply.text.strip() else [*calls]


class _Response(Struct):
    output: list[JsonObject] | None = None
    model: str | None = None
    service_tier: Any = None
    usage: Any = None
    error: Any = None
    incomplete_details: JsonObject | None = None


class _Event(Struct):
    type: str
    delta: Any = None
    item: JsonObject | None = None
    response: _Response | None = None


@dataclass
class Reader(wire.StreamReader):
    """Whole items are sent after their deltas, so the deltas matter only if the stream breaks off."""

    parses_old_calls: ClassVar = False

    _items: list[JsonObject] = field(default_factory=list)
    _unfinished: list[str] = field(default_factory=list)

    def add(self, data: str) -> None:
        event = wire.parse_event(data, _Event)
        self._unfinished.append(wire.whole_text(event.delta))
        if event.type == "response.output_item.done" and event.item:
            self._items.append(event.item)
            self._unfinished.clear()
        if response := event.response:
            self.usage = response.usage
            self.tier = response.service_tier
            self.served_by = response.model or ""
        if event.type == "response.failed":
            raise from_error(response and response.error)
        if response and event.type in ("response.completed", "response.incomplete"):
            reason = wire.whole_text((response.incomplete_details or {}).get("reason"))
            self.finish = f"{event.type.removeprefix('response.')} {reason}"
            self.closed = True
            self._items = self._items or response.output or []
            self._unfinished = []

    def reply(self) -> Reply:
        items: list[JsonObject] = self.tidy(self._items)
        for item in items:
            if item.get("type") == "function_call":
                call = self.take_call(item.get("call_id"), item.get("name"), item.get("arguments"))
                item |= {"call_id": call.id, "arguments": call.arguments}
        text, refusal = (_texts(items, "message", "content", name) for name in ("text", "refusal"))
        summary, reasoning = (_texts(items, "reasoning", name, "text") for name in ("summary", "content"))
        # Reasoning is refused without the item that it led to.
        self.malformed |= bool(text or self.calls) and items[-1].get("type") == "reasoning"
        return Reply(
            text=wire.joined([text, refusal]) + self.tidy("".join(self._unfinished)),
            thinking=summary or reasoning,
            stop="refused" if refusal else "done",
            usage=wire.split_usage(
                wire.tokens(self.usage, "input_tokens"),
                wire.tokens(self.usage, "input_tokens_details", "cached_tokens"),
                wire.tokens(self.usage, "input_tokens_details", "cache_write_tokens"),
                wire.tokens(self.usage, "output_tokens"),
            ),
            raw=wire.as_raw(items),
        )


def _texts(items: list[JsonObject], kind: str, parts: str, name: str) -> str:
    lists = [item.get(parts) or [] for item in items if item.get("type") == kind]
    checked = msgspec.convert(lists, list[list[JsonObject]])
    return wire.joined(part.get(name) for some in checked for part in some)
