"""OpenAI's Responses API, with nothing stored between requests."""

import re
from functools import lru_cache

import msgspec

from tests.support.server import checks
from tests.support.server.view import Call, Canned, Message, Prompt, Refusal, pieces, require

MESSAGES = "input"

_REASONS = re.compile(r"gpt-[5-9]|o\d")
_ENCRYPTED = "gAAAAABsealed"
_INCOMPLETE = {"reason": "max_output_tokens"}


def host_of(model):
    return "openai"


def parse(options, raw_items):
    allowed = (
        "instructions",
        "tools",
        "tool_choice",
        "text",
        "reasoning",
        "include",
        "store",
        "service_tier",
    )
    checks.known_fields(options, "max_output_tokens", "prompt_cache_key", *allowed)
    if not _REASONS.match(options["model"]):
        require(not options.keys() & {"reasoning", "include"}, "reasoning is not supported with this model")
    messages = []
    for message in map(_item, raw_items):
        if messages and message.role == messages[-1].role == "assistant":
            first = messages.pop()
            parts, calls = first.parts + message.parts, first.calls + message.calls
            message = Message("assistant", parts, calls, thinking=first.thinking, signature=first.signature)
        messages.append(message)
    tools = [
        {name: tool[name] for name in ("name", "description", "parameters")}
        for tool in options.get("tools", ())
    ]
    schema = options.get("text", {}).get("format", {}).get("schema")
    json_schema = schema and checks.strict_schema(schema)
    return Prompt("openai", options["model"], options["instructions"], tools, messages, json_schema, options)


@lru_cache(maxsize=2048)
def _item(raw):
    item = msgspec.json.decode(raw)
    match item.get("type", "message"):
        case "reasoning":
            if not item.get("encrypted_content"):
                raise Refusal(f"Item with id {item['id']!r} not found: items are not stored", 404)
            thinking = "".join(part["text"] for part in item["summary"])
            require(item["encrypted_content"] == _ENCRYPTED, "the encrypted content could not be verified")
            return Message("assistant", thinking=thinking, signature=_ENCRYPTED)
        case "function_call":
            return Message("assistant", calls=(Call(item["name"], item["arguments"], item["call_id"]),))
        case "function_call_output":
            return Message("tool", (item["output"],), call_id=item["call_id"])
    text_type = "output_text" if item["role"] == "assistant" else "input_text"
    parts = (
        p["text"] if p["type"] == text_type else checks.png_from_url(p["image_url"]) for p in item["content"]
    )
    return Message(item["role"], tuple(parts))


def stream(prompt, answer, usage, size):
    options, items = prompt.options, []
    if answer.thinking and _REASONS.match(prompt.model):
        shown = answer.thinking if options.get("reasoning", {}).get("summary") else ""
        item = {
            "type": "reasoning",
            "id": "rs_1",
            "summary": [{"type": "summary_text", "text": shown}] * bool(shown),
        }
        if "reasoning.encrypted_content" in options.get("include", ()):
            item["encrypted_content"] = _ENCRYPTED
        items.append((item, "reasoning_summary_text", shown))
    message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    if answer.stop == "refused":
        items.append((message | {"content": [{"type": "refusal", "refusal": "No."}]}, "refusal", "No."))
    elif answer.text:
        content = [{"type": "output_text", "text": answer.text, "annotations": []}]
        items.append((message | {"content": content}, "output_text", answer.text))
    for number, call in enumerate(answer.calls):
        item = {"type": "function_call", "id": f"fc_{number}", "call_id": call.id, "name": call.name}
        items.append((item | {"arguments": call.arguments}, "function_call_arguments", call.arguments))

    response = {"id": "resp_1", "model": prompt.model, "status": "in_progress", "output": [], "error": None}
    events = [{"type": "response.created", "response": response}]
    for index, (item, kind, text) in enumerate(items):
        place = {"output_index": index}
        events.append({"type": "response.output_item.added", "item": {"type": item["type"]}, **place})
        events += (
            {"type": f"response.{kind}.delta", "delta": piece, **place} for piece in pieces(text, size)
        )
        events.append({"type": "response.output_item.done", "item": item, **place})
    details = {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write}
    ending = {
        "status": "incomplete" if answer.stop == "cut_off" else "completed",
        "incomplete_details": _INCOMPLETE if answer.stop == "cut_off" else None,
        "service_tier": answer.tier or options.get("service_tier", "default"),
        "output": [item for item, _, _ in items],
        "usage": {
            "input_tokens": usage.input,
            "input_tokens_details": details,
            "output_tokens": usage.output,
        },
    }
    return [*events, {"type": f"response.{ending['status']}", "response": response | ending}]


def error(host, status, code, message):
    return Canned({"error": {"type": code, "code": code, "message": message}}, status)


def stream_error(host):
    failure = {"code": "server_error", "message": "The server failed while generating"}
    return {"type": "response.failed", "response": {"status": "failed", "error": failure}}
