"""A diff of two pages on a terminal. Without colour, changed words are marked [-so-] and {+so+}."""

from collections.abc import Iterator
from itertools import groupby

from rich.table import Table
from rich.text import Text

from harness.analysis.notes.diff import Side, StatementDiff
from harness.analysis.notes.findings import counted
from harness.common.terminal import inert, results, show

_MARKS = {"same": " ", "changed": "~", "added": "+", "removed": "-"}
_OLD = ("red", "[-", "-]")
_NEW = ("green", "{+", "+}")
_CONTEXT = 1


def print_diff(rows: list[StatementDiff], *, side_by_side: bool, full: bool) -> None:
    if not full and all(map(_is_untouched, rows)):
        show("No statement differs.")
        return
    shown = list(rows if full else _abridged(rows))
    if side_by_side:
        results.print(_two_columns(shown))
    else:
        results.print(Text("\n").join(line for row in shown for line in _unified(row)), soft_wrap=True)
    counts = [
        f"{sum(row.change == change for row in rows)} {change}" for change in ("added", "removed", "changed")
    ]
    show(f"\nStatements: {', '.join(counts)}, {sum(row.moved for row in rows)} moved (>).")


def _is_untouched(row: StatementDiff) -> bool:
    return row.change == "same" and not row.moved


def _abridged(rows: list[StatementDiff]) -> Iterator[StatementDiff | Text]:
    for untouched, group in groupby(rows, _is_untouched):
        span = list(group)
        if untouched and (hidden := len(span) - 2 * _CONTEXT) > 1:
            yield from span[:_CONTEXT]
            yield Text(f"… {counted(hidden, 'unchanged statement')}", "dim")
            yield from span[-_CONTEXT:]
        else:
            yield from span


def _text(row: StatementDiff, side: Side | None, marks: tuple[str, str, str]) -> Text:
    colour, opening, closing = marks
    text = Text(style="cyan" if row.moved else "dim" if row.change == "same" else "")
    coloured = results.color_system and not results.no_color
    for piece in side.pieces if side else ():
        if not piece.changed or row.change != "changed":
            text.append(inert(piece.text), colour if piece.changed else None)
        elif coloured:
            text.append(inert(piece.text), f"reverse {colour}")
        else:
            text.append(opening + inert(piece.text) + closing)
    return text


def _unified(row: StatementDiff | Text) -> Iterator[Text]:
    if isinstance(row, Text):
        yield Text("   ") + row
        return
    moved = ">" if row.moved else " "
    if row.change == "same":
        yield Text(f"{moved}  ") + _text(row, row.new, _NEW)
        return
    for sign, side, marks in ("-", row.old, _OLD), ("+", row.new, _NEW):
        if side:
            yield Text.assemble((f"{sign}{moved} ", marks[0]), _text(row, side, marks))


def _two_columns(rows: list[StatementDiff | Text]) -> Table:
    table = Table(box=None, show_header=False, pad_edge=False, expand=True)
    table.add_column(ratio=1, overflow="fold")
    table.add_column(width=1)
    table.add_column(ratio=1, overflow="fold")
    for row in rows:
        if isinstance(row, Text):
            table.add_row(row, "", row)
        else:
            mark = ">" if row.moved else _MARKS[row.change]
            table.add_row(_text(row, row.old, _OLD), mark, _text(row, row.new, _NEW))
    return table
