"""Recognising a tool call that a server left in the text, in the model's own markup."""

import re

from msgspec.structs import replace

from harness.models.interface import Reply, Request

_FENCE = re.compile(r"\A```\w*|```\Z")
# <tool_call>, <|tool_call_begin|>, <function=x>, <invoke name="x">, [TOOL_CALLS], to=functions.x and kin.
_MARKUP = re.compile(
    r"<[|｜]?[\w:｜]{0,16}(?:tool[_▁]?(?:call|use|code)|function|invoke|python_tag)"
    r"|\[TOOL_(?:CALLS|REQUEST)\]|```tool_c|to=functions\.|<\|channel\|>commentary",
    re.IGNORECASE,
)
_CALL_ENDINGS = (">", "}", "]", "```")


def mark_stray_call(request: Request, reply: Reply) -> Reply:
    """A handoff that is a call in disguise must not become the player's memory."""
    if request.is_handoff and reply.stop == "done" and not reply.calls and _is_call(reply.text, request):
        return replace(reply, stop="stray_call")
    return reply


def _is_call(text: str, request: Request) -> bool:
    """As with a real call, text before it is only a remark. Prose that goes on after it is a handoff."""
    text = text.strip()
    if _MARKUP.match(text) or (_MARKUP.search(text) and text.endswith(_CALL_ENDINGS)):
        return True
    if not request.tools:
        return False
    name = rf"(?:\w+\.)?(?:{'|'.join(re.escape(tool.name) for tool in request.tools)})"
    bare = _FENCE.sub("", text).strip()
    if bare.startswith(("{", "[")) and bare.endswith(("}", "]")):
        names_a_tool = rf'"(?:name|tool|function|action)"\s*:\s*"{name}"|\A{{\s*"(?:buttons|{name})"\s*:'
        if re.search(names_a_tool, bare):
            return True
    return bool(re.match(rf"(?:\[|print\()?{name}(?::\d+)?\s*[({{]", bare)) and bare.endswith((")", "]", "}"))
