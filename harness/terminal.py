"""Terminal output in which a model's or a user's text stays text."""

import re
from typing import Any

import msgspec
from rich.console import Console

# Control codes move the cursor or set the title, and bidirectional overrides reorder a line.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

results = Console(markup=False, emoji=False, highlight=False)
progress = Console(markup=False, emoji=False, highlight=False, stderr=True)


def inert(text: object) -> str:
    """Pass all text from a run, a file or a server through this before it is shown."""
    return _ACTIVE.sub("\ufffd", str(text))


def one_line(text: str, width: int) -> str:
    line = inert(" ".join(text.split()))
    return line if len(line) <= width else line[: width - 1] + "…"


def say(text: object) -> None:
    """One message on standard error, never wrapped, so that paths and commands can be copied."""
    progress.print(inert(text), soft_wrap=True)


def show(text: object) -> None:
    """One result on standard output."""
    results.print(inert(text), soft_wrap=True)


def show_json(value: Any, *, indent: int = 2) -> None:
    """JSON is UTF-8 whatever the terminal's encoding. An indent of 0 gives one line."""
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    escaped = _ACTIVE.sub(lambda code: f"\\u{ord(code[0]):04x}", text)
    results.file.flush()
    results.file.buffer.write(escaped.encode() + b"\n")  # type: ignore[attr-defined]


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.2f}"
