"""The last look at any player's or sculptor's reply before it is recorded: markup must not become memory."""

import json
import re

import msgspec
from msgspec.structs import replace

from harness.models.control_tokens import holds_control_token
from harness.models.interface import Reply, Request
from harness.models.wire import joined

MAX_REPLY_BYTES = 4 << 20

_FENCE = re.compile(r"\A```\w*|```\Z")
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+)"?')


def screened(request: Request, reply: Reply) -> Reply:
    """A reply that would write control tokens is not acted on, and so is asked for again.

    Beside a sound call they are only in a remark, which is then kept as thinking, where no search finds it.
    """
    reply = within_size(reply)
    if reply.stop != "done":
        return reply
    if any(_is_marked_up(call.arguments) for call in reply.calls):
        return replace(reply, stop="malformed")
    has_markup = _is_marked_up(reply.text)
    if reply.calls and has_markup:
        return replace(reply, text="", thinking=joined([reply.thinking, reply.text]))
    if request.is_handoff and not reply.calls and (has_markup or _is_call(reply.text, request)):
        return replace(reply, stop="stray_call")
    return replace(reply, stop="malformed") if has_markup else reply


def within_size(reply: Reply) -> Reply:
    """A reply that is too large for the log counts as cut off, and keeps only its cost."""
    words = replace(reply, raw=Reply().raw)
    if max(len(reply.raw), len(msgspec.json.encode(words))) <= MAX_REPLY_BYTES:
        return reply
    return replace(words, stop="cut_off", text="", thinking="", calls=(), served_by="")


def was_markup(reply: Reply) -> bool:
    """Whether that is why a recorded reply was not used. The rule's words to the model do not say so."""
    texts = (reply.text, *(call.arguments for call in reply.calls))
    return reply.stop == "stray_call" or (reply.stop == "malformed" and any(map(_is_marked_up, texts)))


def _is_marked_up(text: str) -> bool:
    """JSON is also read as its strings, since its escapes could hide a token and its quotes excuse one."""
    if not _unfenced(text).startswith("{"):
        return holds_control_token(text)
    strings = (json.loads(f'"{string}"', strict=False) for string in _JSON_STRING.findall(text))
    return holds_control_token(text) or holds_control_token("\n".join(strings))


def _is_call(text: str, request: Request) -> bool:
    """Whether it ends in a call of one of the tools, from which a server has stripped the control tokens."""
    name = f"(?:{'|'.join(re.escape(tool.name) for tool in request.tools)})"
    forms = (
        rf'{name}",\s*"(?:arg|param|\w*input)|}},\s*"name":\s*"{name}"',
        rf'{name}(?::\d+|":)?\s*{{|to=(?:\w+\.)?{name}|```tool_c',
        rf'^{{\s*(?:"\w+":\s*"{name}",\s*)?"buttons":\s*\[[^][]*\]\s*}}',
        rf"""(?:^|^\[|^print\(|\), )(?:\w+[.:])?{name}\((?:"[^"]*"|'[^']*'|[^()])*+\)[\])]*\Z""",
    )
    bare = _unfenced(text)
    may_be = request.tools and bare.endswith((")", "]", "}"))
    return bool(may_be and re.search("|".join(forms), bare, re.MULTILINE))


def _unfenced(text: str) -> str:
    return _FENCE.sub("", text.strip()).strip()
