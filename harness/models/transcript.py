"""Requests as text, for a person or a sculptor to read."""

from collections.abc import Iterable, Iterator

import msgspec

from harness.models.interface import Message, Reply, Request, Screenshot, ToolResult

# Shorter notes could match other text by chance, and cost little to repeat.
_LONG_NOTES = 80


def spell_out(messages: Iterable[Message]) -> Iterator[str | Screenshot]:
    for message in messages:
        if isinstance(message, Reply):
            lines = [f"[thinking] {message.thinking}"] if message.thinking else []
            lines += [f"[model] {message.text}"] if message.text else []
            yield "\n".join(lines + [f"[call] {call.name} {call.arguments}" for call in message.calls])
        elif isinstance(message, ToolResult):
            yield f"[result] {message.text}"
        else:
            yield from (f"[user] {part}" if isinstance(part, str) else part for part in message.parts)


def what_is_new(request: Request, notes: str) -> str:
    """What a request adds after its last reply, or all of it at the start of a window.

    Screenshots and the notes are in the record already. With marks in their place, most turns share one text.
    """
    new = request.new_messages
    lines = [part if isinstance(part, str) else "[screenshot]" for part in spell_out(new)]
    if len(new) == len(request.messages):
        tools = msgspec.json.encode(request.json_schema or request.tools).decode()
        lines = [f"[system] {request.system}", f"[tools] {tools}", *lines]
    text = "\n".join(lines) + "\n"
    if len(notes) > _LONG_NOTES:
        text = text.replace(notes, "[the notes]")
    return with_plain_line_ends(text)


def in_terms_of(known: Request, request: Request) -> str:
    """All of a side call's request. What it takes from the player's own, which is `known`, is only named."""
    tools = msgspec.json.encode(request.json_schema or request.tools).decode()
    has_its_tools = (request.tools, request.json_schema) == (known.tools, known.json_schema)
    lines = [
        "[the player's system prompt]" if request.system == known.system else f"[system] {request.system}",
        "[the player's tools]" if has_its_tools else f"[tools] {tools}",
    ]
    numbers = {id(message): number for number, message in enumerate(known.messages, 1)}
    for message in request.messages:
        if number := numbers.get(id(message)):
            lines.append(f"[the player's message {number}]")
        else:
            parts = spell_out([message])
            lines += (part if isinstance(part, str) else f"[screenshot {part.frame}]" for part in parts)
    return with_plain_line_ends("\n".join(lines) + "\n")


def with_plain_line_ends(text: str) -> str:
    """Git may convert line ends, which can be undone only in a file with no carriage return of its own."""
    return text.replace("\r", "␍")
