"""Parting an answer from the thinking that a server without a reasoning parser leaves before it.

This only saves asking again. Where it fails, `screening.py` still keeps the text out of memory.
"""

import re

from msgspec.structs import replace

from harness.models import wire
from harness.models.control_tokens import has_brackets, holds_control_token, unframed
from harness.models.interface import Reply, Request

_THINKING = r"(?:\w+:)?(?:think(?:ing)?|thought|reasoning)"
_START = rf"[<◁\[]\|?(?:start_|open\|>)?{_THINKING}(?:<\|sep)?\|?[>▷\]]|<\|channel>(?:thought)?"
_STARTS = re.compile(rf"\A\s*(?:{_START})", re.IGNORECASE)
_END = rf"(?:[<◁\[]\|?(?:/|end_|close\|>){_THINKING}(?:<\|sep)?\|?[>▷\]]|</?channel\|>)"
# A tag in quotes, or between two spaces, may be only talked about.
_ENDS = re.compile(rf"""(?<![`"' ]){_END}|(?<= ){_END}(?![ `"',.])""", re.IGNORECASE)
_MOST_OBJECTS_TRIED = 20


def with_thinking_apart(reply: Reply, request: Request) -> Reply:
    text = wire.encoded_once(reply.text) if request.json_schema else reply.text
    if wire.is_object(text):
        return replace(reply, text=text)
    before, answer = around_json_answer(text, request)
    if answer and not before.startswith("{"):
        thinking = _ENDS.split(before)[0]
    else:
        thinking, answer = _parted(text, reply.thinking)
    thinking = wire.joined([reply.thinking, _STARTS.sub("", thinking).strip()])
    return replace(reply, text=unframed(answer), thinking=thinking)


def _parted(text: str, reasoning: str) -> tuple[str, str]:
    """Thinking and answer. Where any of the answer might be taken for thinking, the text stays whole."""
    if not has_brackets(text):
        return "", text
    rest, opened = _STARTS.subn("", text)
    parts = [part.strip() for part in re.split(_END, rest, flags=re.IGNORECASE)]
    if len(parts) != 2 or re.search(_START, rest, re.IGNORECASE) or not (opened or _ENDS.search(rest)):
        return "", text
    if reasoning.strip():  # It came in its own field, so only a copy of it is thinking.
        return "", parts[1] if parts[0] in ("", reasoning.strip()) else text
    return parts[0], parts[1]


def around_json_answer(text: str, request: Request) -> tuple[str, str]:
    """What precedes the object that was asked for, and that object, if the text ends with one."""
    fields = "|".join(map(re.escape, (request.json_schema or {}).get("properties", ())))
    end = text.rfind("}") + 1
    after = text[end:].strip().removeprefix("```")
    if fields and (not after or holds_control_token(after)):
        starts = [brace.start() for brace in re.finditer(rf'\{{\s*"(?:{fields})"', text)]
        for start in starts[-_MOST_OBJECTS_TRIED:]:
            if wire.is_object(text[start:end]):
                return text[:start].strip().removesuffix("json").removesuffix("```"), text[start:end]
    return text, ""
