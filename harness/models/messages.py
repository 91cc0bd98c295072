"""Anthropic's Messages API."""

from dataclasses import dataclass, field

import msgspec
from msgspec import Struct

from harness.models import wire
from harness.models.hosts import Host
from harness.models.interface import ModelSettings, Reply, Request, Screenshot, ToolResult, Usage
from harness.models.wire import EPHEMERAL, JsonObject

PATH = "/v1/messages"

# A breakpoint looks 20 blocks back for the one before. More calls than this could put it out of reach.
_CALLS_WITHIN_LOOKBACK = 4
_THINKING = ("thinking", "redacted_thinking")


def encode(settings: ModelSettings, host: Host, request: Request) -> bytes:
    # The top-level breakpoint follows the conversation's end, and the system prompt's outlives a handoff.
    body: JsonObject = {
        "model": settings.model,
        "stream": True,
        "max_tokens": settings.max_output_tokens,
        "cache_control": EPHEMERAL,
    }
    if settings.ask_for_thinking:
        body["thinking"] = {"type": "adaptive", "display": "summarized"}
    output: JsonObject = {"effort": settings.effort} if settings.effort else {}
    if request.json_schema:
        output["format"] = {"type": "json_schema", "schema": request.json_schema}
    if output:
        body["output_config"] = output
    if request.compacts:
        body["compaction"] = {"type": "summarize"}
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
    blocks: list[JsonObject] = []
    before_long_reply: list[JsonObject] = []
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
            blocks += wire.content(message, "text", _picture)
    if before_long_reply:
        before_long_reply[-1]["cache_control"] = EPHEMERAL
    return messages


def _picture(screenshot: Screenshot) -> JsonObject:
    source = {"type": "base64", "media_type": "image/png", "data": screenshot.base64}
    return {"type": "image", "source": source}


def _without_thinking(raw: msgspec.Raw) -> JsonObject:
    """A signature covers all that came before it. Leaving out a leading run of them is allowed."""
    message = msgspec.json.decode(raw, type=JsonObject)
    kept = [block for block in message["content"] if block.get("type") not in _THINKING]
    return message | {"content": kept}


def written_out(reply: Reply, host: Host) -> JsonObject:
    content: list[JsonObject] = [{"type": "text", "text": reply.text}] if reply.text.strip() else []
    for call in reply.calls:
        arguments = wire.parse_arguments(call.arguments) or {}
        content.append({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments})
    return {"role": "assistant", "content": content}


class _Start(Struct):
    model: str = ""
    usage: JsonObject | None = None


class _Event(Struct):
    type: str
    index: int = 0
    message: _Start | None = None
    content_block: JsonObject = {}
    delta: JsonObject = {}
    usage: JsonObject | None = None


@dataclass
class Reader(wire.StreamReader):
    usage: JsonObject = field(default_factory=dict)
    _blocks: dict[int, JsonObject] = field(default_factory=dict)

    def add(self, data: str) -> None:
        event = wire.parse_event(data, _Event)
        if event.type == "content_block_delta":
            if event.index not in self._blocks:
                raise ValueError("a delta came before its block")
            for name, text in event.delta.items():
                if name == "signature" or (name != "type" and event.delta.get("type") == "compaction_delta"):
                    self._blocks[event.index][name] = text
                elif name != "type" and isinstance(text, str):
                    wire.append_text(self._blocks[event.index], name, text)
        elif event.type == "content_block_start":
            self._blocks[event.index] = event.content_block
        elif event.type == "message_start" and event.message:
            self.served_by = event.message.model
            # The count of output is only a placeholder here.
            self.usage = (event.message.usage or {}) | {"output_tokens": 0}
        elif event.type == "message_delta":
            self.finish = wire.whole_text(event.delta.get("stop_reason")) or self.finish
            self.usage |= {name: count for name, count in (event.usage or {}).items() if count}
        self.closed = event.type == "message_stop"

    def reply(self) -> Reply:
        content: list[JsonObject] = []
        for block in map(self.tidy, self._blocks.values()):
            if block.get("type") == "tool_use":
                whole = msgspec.json.encode(block.get("input", {})).decode()
                arguments = block.pop("partial_json", "") or whole
                call = self.take_call(block.get("id"), block.get("name"), arguments)
                block |= {"id": call.id, "input": wire.parse_arguments(call.arguments) or {}}
            # The API sends blank text blocks, but refuses them.
            if block.get("type") != "text" or wire.whole_text(block.get("text")).strip():
                content.append(block)
        summaries = (block.get("content") for block in content if block.get("type") == "compaction")
        text = wire.joined(summaries) if self.request.compacts else _texts(content, "text")
        self.malformed |= bool(text or self.calls) and content[-1].get("type") in _THINKING
        counts = (
            "input_tokens",
            "cache_creation_input_tokens",
            "cache_read_input_tokens",
            "output_tokens",
        )
        # The tokens of a compaction are not among the reply's own.
        steps = self.usage.get("iterations")
        besides = (each for each in steps if isinstance(each, dict)) if isinstance(steps, list) else ()
        reports = [self.usage, *(each for each in besides if each.get("type") == "compaction")]
        spent = Usage(*(sum(wire.tokens(report, name) for report in reports) for name in counts))
        return Reply(
            text=text,
            thinking=_texts(content, "thinking"),
            usage=spent if spent != Usage() else None,
            raw=wire.as_raw({"role": "assistant", "content": content}),
        )


def _texts(content: list[JsonObject], kind: str) -> str:
    return wire.joined(block.get(kind) for block in content if block.get("type") == kind)
