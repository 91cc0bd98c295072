"""`harness notes diff`. Without colour, changed words are marked [-so-] and {+so+}."""

from collections import Counter
from typing import Annotated

import typer
from msgspec.structs import asdict
from rich.table import Table
from rich.text import Text

from harness.analysis.habits import knowledge
from harness.analysis.notes.diff import FactDiff, MemoryDiff, Piece, diff_memories
from harness.analysis.notes.stats import notes_stats
from harness.cli import notes_reports as reports
from harness.cli.options import Json
from harness.common.terminal import inert, one_line, results, show, show_json
from harness.record.held import MemoryLog
from harness.record.locate import find_moment
from harness.record.run import Run

_MARKS = {"same": " ", "changed": "~", "added": "+", "removed": "-"}
_OLD = ("red", "[-", "-]")
_NEW = ("green", "{+", "+}")
_SHOWN_SUBJECTS = 8


def diff(
    old: Annotated[str, typer.Argument(metavar="A", help="RUN or RUN@TURN.")],
    new: Annotated[str, typer.Argument(metavar="B", help="The same run at another turn, or another run.")],
    side_by_side: Annotated[bool, typer.Option("--side-by-side", "-y", help="Two columns.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Print every fact.")] = False,
    json: Json = False,
) -> None:
    """Compare the memory at two moments. For two runs: how each keeps it, and what only one knows."""
    (a, a_turn), (b, b_turn) = find_moment(old), find_moment(new)
    one_run = a.path.resolve() == b.path.resolve()
    moments = {"old": (a, a_turn), "new": (a if one_run else b, b_turn)}  # One log is read once.
    before, after = (MemoryLog(run.events).after(turn) for run, turn in moments.values())
    found = diff_memories(before, after, a.header.terms)
    versions = {side: MemoryLog(run.events).version_after(turn) for side, (run, turn) in moments.items()}
    refused = {side: reports.refused_by(*moment) for side, moment in moments.items()}
    figures = [] if one_run else [notes_stats(*moment) for moment in moments.values()]
    if json:
        reports.label(a, *([] if one_run else [b]))
        show_json({"stats": figures, **versions, **asdict(found), "refused_writes": refused})
        return
    reports.print_stats(figures)
    if one_run:
        for sign, side, turn in ("---", "old", a_turn), ("+++", "new", b_turn):
            show(f"{sign} {reports.title(a)}: {reports.describe(versions[side], turn, refused[side])}")
    if one_run or side_by_side:
        _print_rows(found, side_by_side, full)
    else:
        _print_knowledge(found, a, b, None if full else _SHOWN_SUBJECTS)


def _print_knowledge(diff: MemoryDiff, a: Run, b: Run, most: int | None) -> None:
    lists = knowledge(diff, *((a.name, b.name) if a.name != b.name else ("A", "B")))
    show("\n" + " ".join(f"{title}." for title in lists))
    if (a.header.rom.sha256, a.header.seed) != (b.header.rom.sha256, b.header.seed):
        show("They played different games or seeds, so both may be right.")
    for title, lines in lists.items():
        if lines:
            results.print(inert(f"\n{title}"), style="bold")
        for line in lines[:most]:
            show("  " + one_line(line, results.width - 2 if most else len(line)))
        if most and len(lines) > most:
            show(f"  … and {len(lines) - most:,} more; --full shows all")


def _print_rows(diff: MemoryDiff, side_by_side: bool, full: bool) -> None:
    rows = [row for row in diff.rows if full or row.change != "same"]
    if side_by_side:
        table = Table(box=None, show_header=False, pad_edge=False, expand=True)
        for ratio in (1, None, 1):
            table.add_column(ratio=ratio, overflow="fold")
        for row in rows:
            table.add_row(_text(row, row.old, _OLD), _MARKS[row.change], _text(row, row.new, _NEW))
        results.print(table)
    else:
        for row in rows:
            sides = (_text(row, *side) for side in ((row.old, _OLD), (row.new, _NEW)) if side[0])
            shown = next(sides) if row.change == "same" else Text("  →  ").join(sides)
            results.print(Text(f"{_MARKS[row.change]}  ") + shown, soft_wrap=True)
    counts = Counter(row.change for row in diff.rows)
    changes = ", ".join(f"{counts[change]:,} {change}" for change in ("added", "removed", "changed"))
    show(f"\nFacts: {changes}, {counts['same']:,} kept.")


def _text(row: FactDiff, pieces: list[Piece], marks: tuple[str, str, str]) -> Text:
    colour, opening, closing = marks
    text = Text(style="dim" if row.change == "same" else "")
    for piece in pieces:
        if not piece.changed or row.change != "changed":
            text.append(inert(piece.text), colour if piece.changed else None)
        elif results.color_system and not results.no_color:
            text.append(inert(piece.text), f"reverse {colour}")
        else:
            text.append(opening + inert(piece.text) + closing)
    return text
