"""Chat Completions, as Moonshot, Gemini, OpenRouter and a local server each speak it."""

import itertools
import re
from functools import lru_cache

import msgspec

from tests.support.server import checks
from tests.support.server.view import Call, Canned, Message, Prompt, is_json_object, pieces, require

MESSAGES = "messages"
# OpenRouter reports this for each token, whatever the model, so a test can tell its cost from the list's.
ROUTER_USD_PER_TOKEN = 1e-6

_FIELDS = {
    "moonshot": ("max_completion_tokens", "reasoning_effort", "prompt_cache_key", "prompt_cache_options"),
    "openai": ("max_completion_tokens", "reasoning_effort", "prompt_cache_key"),
    "gemini": ("max_tokens", "max_completion_tokens", "reasoning_effort", "service_tier"),
    "openrouter": ("max_tokens", "reasoning", "plugins", "cache_control", "provider", "service_tier"),
    "local": ("max_tokens", "reasoning_effort"),
}
_THINKING_FIELD = {"moonshot": "reasoning_content", "openrouter": "reasoning", "local": "reasoning_content"}
_FINISH = {"cut_off": "length", "refused": "content_filter"}


def host_of(model):
    hosts = (("kimi-", "moonshot"), ("gemini-", "gemini"), ("gpt-", "openai"), ("[^/]+/", "openrouter"))
    return next((host for pattern, host in hosts if re.match(pattern, model)), "local")


def parse(options, raw_messages):
    host = host_of(options["model"])
    checks.known_fields(options, "stream_options", "tools", "tool_choice", "response_format", *_FIELDS[host])
    require(isinstance(options.get("tool_choice", "auto"), str), "tool_choice may not name a function")
    require(options.get("tools") != [], "tools must not be empty")
    require(host != "openai" or "tools" not in options, "function tools with reasoning need /v1/responses")
    if host == "moonshot":
        require(options.get("reasoning_effort", "max") in ("low", "high", "max"), "invalid reasoning_effort")

    messages = [_message(host, raw) for raw in raw_messages]
    system = messages.pop(0) if messages[0].role == "system" else Message("system")
    if options["model"].startswith("kimi-k2"):
        has_reasoning = all(message.thinking.strip() for message in messages if message.calls)
        require(has_reasoning, "reasoning_content is missing in assistant tool call message")
    if host == "local":
        for before, after in itertools.pairwise(messages):
            require(before.role != after.role or after.role == "tool", "conversation roles must alternate")
    schema = options.get("response_format", {}).get("json_schema", {}).get("schema")
    tools = [tool["function"] for tool in options.get("tools", ())]
    json_schema = schema and checks.strict_schema(schema)
    return Prompt(
        host, options["model"], system.text, tools, messages, json_schema, options, bool(system.marks)
    )


@lru_cache(maxsize=2048)
def _message(host, raw):
    message = msgspec.json.decode(raw)
    role, content = message["role"], message.get("content")
    if role == "assistant":
        return _assistant(host, message)
    if role == "tool":
        require(isinstance(content, str), "the content of a tool message must be a string")
        return Message(role, (content,), call_id=message["tool_call_id"])
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    parts = tuple(
        checks.text(block["text"])
        if block["type"] == "text"
        else checks.png_from_url(block["image_url"]["url"])
        for block in blocks
    )
    marks = tuple(index for index, block in enumerate(blocks) if "cache_control" in block)
    require(host == "openrouter" or not marks, "cache_control: extra inputs are not permitted")
    return Message(role, parts, marks=marks)


def _assistant(host, message):
    sent = message.get("tool_calls", [])
    calls = tuple(Call(call["function"]["name"], call["function"]["arguments"], call["id"]) for call in sent)
    require(all(is_json_object(call.arguments) for call in calls), "tool call arguments are not valid JSON")
    require(all(call["type"] == "function" for call in sent), "a tool call's type must be function")
    parts = (checks.text(message["content"]),) if message.get("content") is not None else ()
    thinking, signature = message.get(_THINKING_FIELD.get(host), ""), None
    if host == "moonshot":
        require("reasoning_content" in message, "reasoning_content is missing in an assistant message")
    elif host == "gemini" and sent:
        signature = sent[0].get("extra_content", {}).get("google", {}).get("thought_signature")
        require(signature, "function call is missing a thought_signature")
        signature = None if signature == "skip_thought_signature_validator" else signature
    elif host == "openrouter" and thinking:
        require(len(message.get("reasoning_details", ())) == 1, "reasoning_details must return unaltered")
        thinking, signature = (message["reasoning_details"][0].get(name) for name in ("text", "signature"))
    parsed = Message("assistant", parts, calls, thinking=thinking, signature=signature)
    if signature is not None or (host == "openrouter" and thinking):
        checks.signature(parsed)
    return parsed


def stream(prompt, answer, usage, size):
    host = prompt.host
    deltas = [{"role": "assistant", "content": ""}]
    if host == "openrouter" and answer.thinking:
        detail = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        for piece in pieces(answer.thinking, size):
            deltas.append({"reasoning": piece, "reasoning_details": [detail | {"text": piece}]})
        deltas.append({"reasoning_details": [detail | {"signature": checks.sign(answer.thinking)}]})
    elif host in _THINKING_FIELD:
        deltas += ({_THINKING_FIELD[host]: piece} for piece in pieces(answer.thinking, size))
    deltas += ({"content": piece} for piece in pieces(answer.text, size))
    for index, call in enumerate(answer.calls):
        deltas += ({"tool_calls": [piece]} for piece in _call_pieces(host, index, call, size))

    finish = _FINISH.get(answer.stop, "tool_calls" if answer.calls and host != "gemini" else "stop")
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": finish})
    chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "model": prompt.model}
    if tier := answer.tier or (host != "gemini" and prompt.options.get("service_tier")):
        chunk["service_tier"] = tier
    if routing := prompt.options.get("provider"):
        chunk["provider"] = routing["order"][0]
    events = [chunk | {"choices": [choice]} for choice in choices]
    report = _usage(host, usage)
    if host == "moonshot":
        choices[-1]["usage"] = report
    if prompt.options.get("stream_options", {}).get("include_usage"):
        events.append(chunk | {"choices": [], "usage": report})
    return [*events, "[DONE]"]


def _call_pieces(host, index, call, size):
    opening = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": ""}}
    if host != "gemini":
        arguments = (
            {"index": index, "function": {"arguments": text}} for text in pieces(call.arguments, size)
        )
        return [opening | {"index": index}, *arguments]
    opening["function"]["arguments"] = call.arguments
    signature = {"extra_content": {"google": {"thought_signature": checks.sign("")}}}
    return [opening, signature] if index == 0 else [opening]


def _usage(host, usage):
    report = {
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output // 2 if host == "gemini" else usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write},
    }
    if host == "moonshot":
        report["cached_tokens"] = usage.cache_read
    if host == "openrouter":
        report["cost"] = report["total_tokens"] * ROUTER_USD_PER_TOKEN
    return report


def error(host, status, code, message):
    if host == "gemini":
        return Canned(msgspec.json.encode([{"error": {"code": status, "message": message}}]), status)
    if host == "openrouter":
        return Canned({"error": {"code": status, "message": message}}, status)
    return Canned({"error": {"type": code, "message": message}}, status)


def stream_error(host):
    if host == "openrouter":
        choices = [{"delta": {"content": ""}, "finish_reason": "error"}]
        return {"error": {"code": 502, "message": "Provider disconnected"}, "choices": choices}
    return {"error": {"type": "server_error", "message": "The server failed while generating"}}
