"""Terminal output in which a model's or a user's text stays text."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import msgspec
from rich.cells import cell_len
from rich.console import Console

# Control codes move the cursor or set the title, and bidirectional overrides reorder a line.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

results = Console(markup=False, emoji=False, highlight=False)
progress = Console(markup=False, emoji=False, highlight=False, stderr=True, force_jupyter=False)


def inert(text: object) -> str:
    """Pass all text from a run, a file or a server through this before it is shown."""
    return _ACTIVE.sub("\ufffd", str(text))


def one_line(text: str, width: int) -> str:
    line = inert(" ".join(text.split()))
    return line if len(line) <= width else line[: width - 1] + "…"


def say(text: object) -> None:
    """One message on standard error, never wrapped, so that paths and commands can be copied."""
    with suppress(OSError):  # A closed terminal must not keep a run from recording its end.
        if text != "":
            progress.print(inert(text), soft_wrap=True)


def show(text: object) -> None:
    """One result on standard output."""
    results.print(inert(text), soft_wrap=True)


def show_document(text: str) -> None:
    """Text that users save and edit. Unless it goes to a terminal it is UTF-8, so that nothing is lost."""
    if results.is_terminal:
        show(text)
    else:
        show_data(inert(text) + "\n")


def show_columns(heads: list[str], rows: list[list[str]], right: Collection[str] = ()) -> None:
    """A table with one line to a row, never cut or wrapped, so that it suits grep as well as the eye."""
    cells = [[inert(" ".join(cell.split())) for cell in row] for row in [heads, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def line(row: list[str]) -> str:
        padded = []
        for head, cell, width in zip(heads, row, widths, strict=True):
            gap = " " * (width - cell_len(cell))
            padded.append(gap + cell if head in right else cell + gap)
        return "  ".join(padded).rstrip()

    results.print(line(cells[0]), style="bold", soft_wrap=True)
    results.file.writelines(line(row) + "\n" for row in cells[1:])


def show_json(value: Any, *, indent: int = 2) -> None:
    """JSON is UTF-8 whatever the terminal's encoding. An indent of 0 gives one line."""
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    show_data(text + "\n")


def show_data(text: str) -> None:
    """JSON or TOML, in which a control code can be written as an escape and keep its meaning."""
    escaped = _ACTIVE.sub(lambda code: f"\\u{ord(code[0]):04x}", text)
    results.file.flush()
    results.file.buffer.write(escaped.encode())  # type: ignore[attr-defined]


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.2f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"
