"""Anthropic's Messages API."""

import json
import re
from functools import lru_cache

import msgspec

from tests.support.server import checks
from tests.support.server.view import Answer, Call, Canned, Message, Prompt, pieces, require

MESSAGES = "messages"
MAX_BREAKPOINTS = 4
MAX_IMAGES = 600

_BOUND = re.compile(r"claude-[a-z]+-(5-\d|[6-9])")
_WITHOUT_ADAPTIVE = re.compile(r"claude-(3|[a-z]+-4-[0-5])")
_STOPS = {"cut_off": "max_tokens", "refused": "refusal", "compaction": "compaction"}
_OPAQUE = "b3BhcXVl"


def host_of(model):
    return "anthropic"


def parse(options, raw_messages):
    allowed = ("max_tokens", "system", "tools", "tool_choice", "thinking", "output_config", "cache_control")
    checks.known_fields(options, *allowed, "compaction")
    require(isinstance(options.get("max_tokens"), int), "max_tokens: field required")
    model, thinking = options["model"], options.get("thinking", {}).get("type")
    require(
        not (thinking == "adaptive" and _WITHOUT_ADAPTIVE.match(model)), "adaptive thinking is unsupported"
    )
    if _BOUND.match(model):
        require(thinking != "enabled", "thinking.type enabled is not supported for this model")
        forced = options.get("tool_choice", {}).get("type") in ("any", "tool")
        require(not forced or "haiku" in model, "tool_choice may not force a tool on this model")

    system = options.get("system", [])
    system = [{"text": system}] if isinstance(system, str) else system
    tools = [
        {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
        for tool in options.get("tools", ())
    ]
    schema = options.get("output_config", {}).get("format", {}).get("schema")
    prompt = Prompt(
        "anthropic",
        model,
        "\n".join(checks.text(block["text"]) for block in system),
        tools,
        [message for raw in raw_messages for message in _messages(raw)],
        schema and checks.strict_schema(schema),
        options,
        system_marked=any("cache_control" in block for block in system),
    )
    if "compaction" in options:
        require(options["compaction"].get("type") == "summarize", "compaction.type must be summarize")
        require(not schema, "compaction cannot be combined with output_config.format")
    summaries = [at for at, message in enumerate(prompt.messages) if message.is_summary]
    require(summaries in ([], [0]), "a signed compaction block must come first in messages")
    ids = [call.id for message in prompt.messages for call in message.calls]
    require(len(ids) == len(set(ids)), "tool_use ids must be unique")
    marks = sum(len(message.marks) for message in prompt.messages)
    require(
        marks + prompt.system_marked + ("cache_control" in options) <= MAX_BREAKPOINTS, "too many breakpoints"
    )
    require(sum(len(message.pngs) for message in prompt.messages) <= MAX_IMAGES, "too many images")
    for message, history in zip(prompt.messages, prompt.history, strict=False):
        if message.signature is not None:
            checks.signature(message, history if _BOUND.match(model) else "")
    return prompt


@lru_cache(maxsize=2048)
def _messages(raw):
    message = msgspec.json.decode(raw)
    require(message.keys() == {"role", "content"}, "messages: extra inputs are not permitted")
    blocks = message["content"]
    blocks = [{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks
    require(blocks, "messages must have non-empty content")
    if message["role"] == "assistant":
        return [_assistant(blocks)]
    results = [block for block in blocks if block["type"] == "tool_result"]
    require(blocks[: len(results)] == results, "tool_result blocks must come first")
    found = [
        Message("tool", _texts(block["content"]), call_id=block["tool_use_id"], marks=_marks([block]))
        for block in results
    ]
    if rest := blocks[len(results) :]:
        parts = (
            checks.text(b["text"]) if b["type"] == "text" else checks.png(b["source"]["data"]) for b in rest
        )
        found.append(Message("user", tuple(parts), marks=_marks(rest)))
    return found


def _texts(content):
    return (content,) if isinstance(content, str) else tuple(checks.text(block["text"]) for block in content)


def _marks(blocks):
    return tuple(index for index, block in enumerate(blocks) if "cache_control" in block)


def _summary(block):
    require(block.keys() <= {"type", "content", "encrypted_content", "signature"}, "compaction: extra inputs")
    signed = checks.sign(checks.text(block["content"]), block.get("encrypted_content"))
    require(block.get("signature") == signed, "invalid signature: the compaction block was modified")
    return Message("assistant", (block["content"],), is_summary=True)


def _assistant(blocks):
    if blocks[0]["type"] == "compaction":
        require(len(blocks) == 1, "a compaction block stands alone")
        return _summary(blocks[0])
    require(blocks[-1]["type"] != "thinking", "the final block in an assistant message cannot be thinking")
    parts, calls, thinking = [], [], {}
    for block in blocks:
        if block["type"] == "text":
            parts.append(checks.text(block["text"]))
        elif block["type"] == "tool_use":
            require(
                block.keys() == {"type", "id", "name", "input"}, "tool_use: extra inputs are not permitted"
            )
            require(isinstance(block["input"], dict), "tool_use.input must be a dictionary")
            calls.append(Call(block["name"], json.dumps(block["input"], ensure_ascii=False), block["id"]))
        else:
            thinking = {"thinking": block["thinking"], "signature": block["signature"]}
    return Message("assistant", tuple(parts), tuple(calls), marks=_marks(blocks), **thinking)


def stream(prompt, answer, usage, size):
    def deltas(kind, field, text):
        return [{"type": kind, field: piece} for piece in pieces(text, size)]

    blocks = []
    compacts = "compaction" in prompt.options
    if compacts:
        summary = {"content": answer.text or None, "encrypted_content": _OPAQUE}
        start = {
            "type": "compaction",
            **dict.fromkeys(summary),
            "signature": checks.sign(answer.text, _OPAQUE),
        }
        blocks.append((start, [{"type": "compaction_delta", **summary}]))
        answer = Answer(stop="compaction" if answer.stop == "done" else answer.stop)
    if answer.thinking and not _WITHOUT_ADAPTIVE.match(prompt.model):
        shown = answer.thinking if prompt.options.get("thinking", {}).get("display") == "summarized" else ""
        signed = {"type": "signature_delta", "signature": checks.sign(shown, prompt.history[-1])}
        start = {"type": "thinking", "thinking": "", "signature": ""}
        blocks.append((start, [*deltas("thinking_delta", "thinking", shown), signed]))
    if answer.text:
        blocks.append(({"type": "text", "text": ""}, deltas("text_delta", "text", answer.text)))
    for call in answer.calls:
        start = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        blocks.append((start, deltas("input_json_delta", "partial_json", call.arguments)))

    counts = {
        "input_tokens": usage.fresh_input,
        "cache_creation_input_tokens": usage.cache_write,
        "cache_read_input_tokens": usage.cache_read,
        "output_tokens": 1,
    }
    totals = {"output_tokens": usage.output}
    if compacts:  # Its tokens are reported apart.
        totals = {"output_tokens": 0, "iterations": [{"type": "compaction", **counts, **totals}]}
        counts = dict.fromkeys(counts, 0)
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": prompt.model, "content": []}
    events = [{"type": "message_start", "message": message | {"usage": counts}}, {"type": "ping"}]
    for index, (start, block_deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += ({"type": "content_block_delta", "index": index, "delta": delta} for delta in block_deltas)
        events.append({"type": "content_block_stop", "index": index})
    ending = {"stop_reason": _STOPS.get(answer.stop, "tool_use" if answer.calls else "end_turn")}
    events.append({"type": "message_delta", "delta": ending, "usage": totals})
    return [*events, {"type": "message_stop"}]


def error(host, status, code, message):
    return Canned({"type": "error", "error": {"type": code, "message": message}}, status)


def stream_error(host):
    return error(host, 529, "overloaded_error", "Overloaded").body
