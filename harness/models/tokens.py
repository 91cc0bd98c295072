"""Guessing counts of tokens, where no server has given them."""

import base64
import math
import re
import string
import struct
from collections.abc import Iterable

import msgspec

from harness.models.interface import Message, ModelSettings, Reply, Request, Screenshot, ToolResult

# Tokens for a character, rounded up from a fit to the published Fable 5 run. docs/measurements.md has it.
_LOWER_CASE = 0.4
_CAPITAL = 0.8
_SYMBOL = 1.5
_NON_ASCII = 1.8
_CALL_TOKENS = 55
_MESSAGE_TOKENS = 10
TOOL_USE_TOKENS = 300
_JSON_SYNTAX = str.maketrans("", "", '{}[]"')
_PATCH_SIDE = 28
# Gemini counts the same for a small picture as for a large one.
_FLAT_RATES = ((r"gemini-[12]\b", 258), (r"gemini-", 1120))


def picture_tokens(model: ModelSettings, width: int, height: int) -> int:
    flat = next((tokens for pattern, tokens in _FLAT_RATES if re.search(pattern, model.model)), None)
    return flat or math.ceil(width / _PATCH_SIDE) * math.ceil(height / _PATCH_SIDE)


def text_tokens(text: str) -> int:
    plain = text.encode("ascii", "ignore")
    unspaced = plain.replace(b" ", b"")
    not_lower = unspaced.translate(None, string.ascii_lowercase.encode())
    symbols = not_lower.translate(None, string.ascii_uppercase.encode())
    return math.ceil(
        (len(unspaced) - len(not_lower)) * _LOWER_CASE
        + (len(not_lower) - len(symbols)) * _CAPITAL
        + len(symbols) * _SYMBOL
        + (len(text) - len(plain)) * _NON_ASCII
    )


def written_tokens(reply: Reply) -> int:
    """What can be seen of a reply. Hidden reasoning comes on top."""
    calls = sum(_CALL_TOKENS + text_tokens(call.arguments.translate(_JSON_SYNTAX)) for call in reply.calls)
    return text_tokens(reply.thinking) + text_tokens(reply.text) + calls


def preamble_tokens(request: Request) -> int:
    """The system prompt and the tools."""
    tools = msgspec.json.encode(request.tools).decode().translate(_JSON_SYNTAX)
    return text_tokens(request.system + tools) + TOOL_USE_TOKENS * bool(request.tools)


def message_tokens(model: ModelSettings, messages: Iterable[Message]) -> int:
    return sum(_MESSAGE_TOKENS + _content_tokens(model, message) for message in messages)


def _content_tokens(model: ModelSettings, message: Message) -> int:
    if isinstance(message, Reply):
        return (message.usage and message.usage.output) or written_tokens(message)
    if isinstance(message, ToolResult):
        return text_tokens(message.text)
    return sum(
        text_tokens(part) if isinstance(part, str) else picture_tokens(model, *_size(part))
        for part in message.parts
    )


def _size(screenshot: Screenshot) -> tuple[int, int]:
    """From the PNG's header. The base64 form is at hand, where the file would be read again."""
    width, height = struct.unpack(">II", base64.b64decode(screenshot.base64[:32])[16:24])
    return width, height
