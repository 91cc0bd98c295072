"""OpenAI-style Chat Completions, as Moonshot, Gemini, OpenRouter and local servers speak it."""

from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct

from harness.models import wire
from harness.models.failures import from_error
from harness.models.hosts import Host
from harness.models.interface import ModelSettings, Reply, Request, Screenshot, ToolResult, Usage, UserMessage
from harness.models.thinking import around_json_answer
from harness.models.wire import JsonObject

PATH = "/chat/completions"
MAX_REPORTED_COST = 10_000

# These come whole, and some servers repeat them in every delta. Other strings come in pieces.
_SENT_WHOLE = {"role", "id", "type", "name", "format", "signature", "thought_signature"}
# Kimi wants its reasoning back with each reply, and some of its models take "" for missing.
_NO_REASONING = "."


def encode(settings: ModelSettings, host: Host, request: Request) -> bytes:
    body: JsonObject = {
        "model": settings.model,
        "stream": True,
        "stream_options": {"include_usage": True},
        host.cap_field: settings.max_output_tokens,
    }
    system: object = request.system
    if host.router:
        body["plugins"] = [{"id": "context-compression", "enabled": False}]
        if settings.pinned:
            body["provider"] = {"order": [settings.pinned], "allow_fallbacks": False}
        if "anthropic/" in settings.model:
            body["cache_control"] = wire.EPHEMERAL
            system = [{"type": "text", "text": request.system, "cache_control": wire.EPHEMERAL}]
    if settings.effort and host.router:
        body["reasoning"] = {"effort": settings.effort}
    elif settings.effort:
        body["reasoning_effort"] = settings.effort
    if host.takes_cache_key:
        body["prompt_cache_key"] = wire.cache_key(request)
    if request.json_schema:
        schema = {"name": wire.SCHEMA_NAME, "strict": True, "schema": request.json_schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
    body["messages"] = [{"role": "system", "content": system}] if request.system.strip() else []
    body["messages"] += _messages(request)
    return msgspec.json.encode(body)


def _messages(request: Request) -> list[object]:
    messages: list[Any] = []
    for at, message in enumerate(request.messages):
        if isinstance(message, Reply):
            messages.append(message.raw)
        elif isinstance(message, ToolResult):
            messages.append({"role": "tool", "tool_call_id": message.call_id, "content": message.text})
        else:
            # Many chat templates refuse two user messages in a row.
            if not at or not isinstance(request.messages[at - 1], UserMessage):
                messages.append({"role": "user", "content": []})
            messages[-1]["content"] += wire.content(message, "text", _picture)
    return messages


def _picture(screenshot: Screenshot) -> JsonObject:
    return {"type": "image_url", "image_url": {"url": wire.data_url(screenshot)}}


def written_out(reply: Reply, host: Host) -> JsonObject:
    message: JsonObject = {"role": "assistant"}
    if reply.text.strip():
        message["content"] = reply.text
    calls: list[JsonObject] = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": call.arguments},
        }
        for call in reply.calls
    ]
    if calls and host.signature_stand_in:
        calls[0]["extra_content"] = {"google": {"thought_signature": host.signature_stand_in}}
    if host.needs_reasoning_content:
        message["reasoning_content"] = reply.thinking or _NO_REASONING
    if calls:
        message["tool_calls"] = calls
    return message


class _Choice(Struct):
    delta: JsonObject | None = None
    finish_reason: str | None = None
    usage: JsonObject | None = None
    error: Any = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: JsonObject | None = None
    model: str | None = None
    provider: Any = None
    service_tier: Any = None


@dataclass
class Reader(wire.StreamReader):
    """Builds an assistant message from deltas, fields that we do not know included."""

    _message: JsonObject = field(default_factory=dict)
    _details: list[JsonObject] = field(default_factory=list)
    _calls: list[JsonObject] = field(default_factory=list)
    _call_at: dict[int | None, JsonObject] = field(default_factory=dict)
    _model: str = ""
    _provider: str = ""

    def add(self, data: str) -> None:
        if data.strip() == "[DONE]":
            self.closed = True
            return
        chunk = wire.parse_event(data, _Chunk)
        choice = chunk.choices[0] if chunk.choices else _Choice()
        self.usage = chunk.usage or choice.usage or self.usage
        self.tier = chunk.service_tier or self.tier
        self._model = chunk.model or self._model
        self._provider = wire.whole_text(chunk.provider) or self._provider
        if choice.error or choice.finish_reason == "error":
            raise from_error(choice.error)
        delta = choice.delta or {}
        for name, add_piece in (("reasoning_details", self._add_detail), ("tool_calls", self._add_call)):
            for piece in msgspec.convert(delta.pop(name, None) or [], list[JsonObject]):
                add_piece(piece)
        _merge(self._message, delta)
        self.finish = choice.finish_reason or self.finish

    def _add_call(self, piece: JsonObject) -> None:
        """Gemini gives no index, and some servers give every call index 0, so a new id opens a call too."""
        index = msgspec.convert(piece.pop("index", None), int | None)
        function = msgspec.convert(piece.get("function") or {}, JsonObject)
        call = self._call_at.get(index)
        if call is None or _opens_another(call, piece.get("id"), function):
            call = {"id": "", "type": "function", "function": {"name": "", "arguments": ""}}
            self._calls.append(call)
        self._call_at[index] = self._call_at[None] = call
        if not isinstance(function.get("arguments"), str | None):
            function["arguments"] = msgspec.json.encode(function["arguments"]).decode()
        begun = wire.whole_text(call["function"]["name"])
        name = wire.whole_text(function.get("name"))
        _merge(call, piece | {"function": function | {"name": begun if name == begun else begun + name}})

    def _add_detail(self, piece: JsonObject) -> None:
        """OpenRouter streams a block of reasoning in pieces, and signs it in the last."""
        last = self._details[-1] if self._details else {}
        continues = (
            piece.get("type") in ("reasoning.text", "reasoning.summary")
            and all(piece.get(name) == last.get(name) for name in ("type", "index"))
            and not last.get("signature")
        )
        if continues:
            _merge(last, piece)
        else:
            self._details.append(piece)

    def reply(self) -> Reply:
        message: JsonObject = self.tidy(self._message) | {"role": "assistant"}
        pieced = {"reasoning_details": self._details, "tool_calls": self._calls}
        message |= {name: self.tidy(items) for name, items in pieced.items() if items}
        for sent in message.get("tool_calls", ()):
            call = self.take_call(sent["id"], sent["function"]["name"], sent["function"]["arguments"])
            sent["id"] = call.id
            sent["function"]["arguments"] = call.arguments
        thinking = _thinking(message)
        is_blank = not _text(message.get("content")).strip()
        if is_blank and self.calls:
            message.pop("content", None)
        elif is_blank and self.request.json_schema:
            # A schema keeps a model from closing its thinking, so a server files the answer there.
            message["content"] = around_json_answer(thinking, self.request)[1]
        if self.host.needs_reasoning_content:
            message["reasoning_content"] = message.get("reasoning_content") or _NO_REASONING
        self.served_by = " via ".join(filter(None, (self._model, self._provider)))
        return Reply(
            text=wire.joined([_text(message.get("content")), message.get("refusal")]),
            thinking=thinking,
            stop="refused" if message.get("refusal") else "done",
            usage=_usage(self.usage),
            cost_usd=_reported_cost(self.usage or {}),
            raw=wire.as_raw(message),
        )


def _opens_another(call: JsonObject, new_id: object, function: JsonObject) -> bool:
    """A name begins a call, unless the server is repeating or continuing the name of the open one."""
    if not function.get("name") or not call["function"]["name"]:
        return False
    if new_id and call["id"] and new_id != call["id"]:
        return True
    begun = call["function"]["arguments"]
    if function["name"] != call["function"]["name"]:
        return bool(wire.whole_text(begun))
    opens_an_object = wire.whole_text(function.get("arguments")).startswith("{")
    return opens_an_object and wire.is_object(wire.whole_text(begun))


def _merge(into: JsonObject, delta: JsonObject) -> None:
    for name, value in delta.items():
        held = into.get(name)
        if isinstance(value, str) and name not in _SENT_WHOLE:
            if value or held is None:
                wire.append_text(into, name, value)
        elif isinstance(value, dict) and isinstance(held, dict):
            _merge(held, value)
        elif isinstance(value, list) and isinstance(held, list):
            held += value
        elif value is not None and (value != "" or held is None):
            into[name] = value


def _text(content: object) -> str:
    if isinstance(content, list):
        return wire.joined(part.get("text") for part in content if isinstance(part, dict))
    return wire.whole_text(content)


def _thinking(message: JsonObject) -> str:
    plain = wire.whole_text(message.get("reasoning_content") or message.get("reasoning"))
    details = message.get("reasoning_details", ())
    return plain or wire.joined(each.get("text") or each.get("summary") for each in details)


def _usage(usage: JsonObject | None) -> Usage | None:
    counted = wire.tokens(usage, "prompt_tokens")
    total = wire.tokens(usage, "total_tokens")
    read = wire.tokens(usage, "prompt_tokens_details", "cached_tokens") or wire.tokens(usage, "cached_tokens")
    written = wire.tokens(usage, "prompt_tokens_details", "cache_write_tokens")
    if counted < read:  # This server counts only what it did not find in its cache.
        counted += read
    # Gemini bills its thinking but counts it only in the total.
    output = max(wire.tokens(usage, "completion_tokens"), total - counted)
    return wire.split_usage(counted, read, written, output)


def _reported_cost(usage: JsonObject) -> float | None:
    amounts = [usage.get("cost")]
    # With the user's own upstream key, `cost` is only OpenRouter's fee.
    if usage.get("is_byok") and isinstance(details := usage.get("cost_details"), dict):
        amounts.append(details.get("upstream_inference_cost"))
    known = [cost for cost in amounts if isinstance(cost, int | float) and 0 <= cost <= MAX_REPORTED_COST]
    return float(sum(known)) if len(known) == len(amounts) else None
