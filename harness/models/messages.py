"""Anthropic's Messages API."""

import msgspec
from msgspec import Struct

from harness.models import wire
from harness.models.hosts import Host
from harness.models.interface import ModelSettings, Reply, Request, ToolCall, ToolResult, Usage
from harness.models.wire import EPHEMERAL, Draft, Json, Reading

PATH = "/v1/messages"

# A breakpoint looks 20 blocks back for the one before. More calls than this could put it out of reach.
_CALLS_WITHIN_LOOKBACK = 4
_THINKING = ("thinking", "redacted_thinking")


def encode(settings: ModelSettings, host: Host, request: Request) -> bytes:
    # The top-level breakpoint follows the conversation's end, and the system prompt's outlives a handoff.
    body: Json = {
        "model": settings.model,
        "stream": True,
        "max_tokens": settings.max_output_tokens,
        "cache_control": EPHEMERAL,
    }
    if settings.ask_for_thinking:
        body["thinking"] = {"type": "adaptive", "display": "summarized"}
    output: Json = {"effort": settings.effort} if settings.effort else {}
    if request.json_schema:
        output["format"] = {"type": "json_schema", "schema": request.json_schema}
    if output:
        body["output_config"] = output
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    if request.system.strip():
        body["system"] = [{"type": "text", "text": request.system, "cache_control": EPHEMERAL}]
    body["messages"] = _messages(request)
    return msgspec.json.encode(body)


def _messages(request: Request) -> list[object]:
    messages: list[object] = []
    blocks: list[Json] = []
    before_long_reply: list[Json] = []
    for message in request.messages:
        if isinstance(message, Reply):
            messages.append(_without_thinking(message.raw) if message.uprooted else message.raw)
            before_long_reply = blocks if len(message.calls) > _CALLS_WITHIN_LOOKBACK else []
            blocks = []
            continue
        if not blocks:
            messages.append({"role": "user", "content": blocks})
        if isinstance(message, ToolResult):
            result = {"type": "tool_result", "tool_use_id": message.call_id, "content": message.text}
            blocks.append(result | {"is_error": True} if message.is_error else result)
        else:
            blocks += (
                {"type": "text", "text": part}
                if isinstance(part, str)
                else {
                    "type": "image",
                    "source": {"type": "base64", "media_type": "image/png", "data": part.base64},
                }
                for part in wire.shown_parts(message)
            )
    if before_long_reply:
        before_long_reply[-1]["cache_control"] = EPHEMERAL
    return messages


def _without_thinking(raw: msgspec.Raw) -> Json:
    """A signature covers all that came before it. Leaving out a leading run of them is allowed."""
    message = msgspec.json.decode(raw, type=Json)
    return message | {
        "content": [block for block in message["content"] if block.get("type") not in _THINKING]
    }


def is_own(raw: msgspec.Raw) -> bool:
    message = msgspec.json.decode(raw)
    return isinstance(message, dict) and isinstance(message.get("content"), list)


def written_out(reply: Reply, host: Host) -> Json:
    content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text.strip() else []
    content += (
        {
            "type": "tool_use",
            "id": call.id,
            "name": call.name,
            "input": wire.parse_arguments(call.arguments) or {},
        }
        for call in reply.calls
    )
    return {"role": "assistant", "content": content}


class _Start(Struct):
    model: str = ""
    usage: Json | None = None


class _Event(Struct):
    type: str
    index: int = 0
    message: _Start | None = None
    content_block: Json = {}
    delta: Json = {}
    usage: Json | None = None


class _Reader:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._blocks: dict[int, Json] = {}
        self._usage: Json = {}
        self._model = self._stop_reason = ""
        self._closed = False

    def add(self, data: str) -> bool:
        event = wire.parse_event(data, _Event)
        if event.type == "content_block_delta":
            if event.index not in self._blocks:
                raise ValueError("a delta came before its block")
            for name, text in event.delta.items():
                if name == "signature":
                    self._blocks[event.index][name] = text
                elif name != "type" and isinstance(text, str):
                    wire.append_text(self._blocks[event.index], name, text)
        elif event.type == "content_block_start":
            self._blocks[event.index] = event.content_block
        elif event.type == "message_start" and event.message:
            # The count of output is only a placeholder here.
            self._model, self._usage = event.message.model, (event.message.usage or {}) | {"output_tokens": 0}
        elif event.type == "message_delta":
            self._stop_reason = wire.whole_text(event.delta.get("stop_reason")) or self._stop_reason
            self._usage |= {name: count for name, count in (event.usage or {}).items() if count}
        self._closed = event.type == "message_stop"
        return self._closed

    def draft(self) -> Draft:
        reply = _reply(list(self._blocks.values()), self._usage, self._model, self._reading)
        return Draft(reply, self._stop_reason or None, self._closed)


reader = _Reader


def _reply(blocks: list[Json], usage: Json, model: str, reading: Reading) -> Reply:
    content: list[Json] = []
    calls: list[ToolCall] = []
    acceptable = True
    for sent in blocks:
        block = reading.tidy(sent)
        if block.get("type") == "tool_use":
            streamed = wire.whole_text(block.pop("partial_json", ""))
            arguments = wire.encoded_once(streamed or msgspec.json.encode(block.get("input", {})).decode())
            call = ToolCall(reading.call_id(block.get("id")), wire.whole_text(block.get("name")), arguments)
            parsed = wire.parse_arguments(arguments)
            block |= {"id": call.id, "input": parsed or {}}
            calls.append(call)
            acceptable &= parsed is not None and bool(call.name)
        elif block.get("type") == "thinking":
            # Hiding a key in it breaks its signature.
            acceptable &= wire.whole_text(sent.get("thinking")) == wire.whole_text(block.get("thinking"))
        elif block.get("type") == "text" and not wire.whole_text(block.get("text")).strip():
            continue  # The API sends blank text blocks, but refuses them.
        content.append(block)

    text = _texts(content, "text")
    if (text or calls) and content[-1].get("type") in _THINKING:
        acceptable = False
    counts = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
    spent = Usage(*(wire.tokens(usage, name) for name in counts))
    return Reply(
        text=text,
        thinking=_texts(content, "thinking"),
        calls=tuple(calls),
        stop="done" if acceptable else "malformed",
        usage=spent if spent != Usage() else None,
        served_by=reading.tidy(model),
        raw=wire.as_raw({"role": "assistant", "content": content}),
    )


def _texts(content: list[Json], kind: str) -> str:
    return wire.joined([wire.whole_text(block.get(kind)) for block in content if block.get("type") == kind])
