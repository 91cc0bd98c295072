"""`harness notes diff`. Without colour, changed words are marked [-so-] and {+so+}."""

from collections import Counter

from msgspec.structs import asdict
from rich.table import Table
from rich.text import Text

from harness.analysis.habits import knowledge
from harness.analysis.notes.diff import FactDiff, MemoryDiff, Piece, diff_memories
from harness.analysis.notes.stats import notes_stats
from harness.cli import notes_reports as reports
from harness.common.terminal import inert, one_line, results, show, show_json
from harness.record.held import MemoryLog
from harness.record.run import Run

RunAtTurn = tuple[Run, int]

_MARKS = {"same": " ", "changed": "~", "added": "+", "removed": "-"}
_OLD = ("red", "[-", "-]")
_NEW = ("green", "{+", "+}")
_SHOWN_SUBJECTS = 8


def show_diff(old: RunAtTurn, new: RunAtTurn, *, side_by_side: bool, full: bool, as_json: bool) -> None:
    one_run = old[0].path.resolve() == new[0].path.resolve()
    moments = {"old": old, "new": (old[0], new[1]) if one_run else new}  # Its log is then read once.
    a, b = (MemoryLog(run.events).after(turn) for run, turn in moments.values())
    diff = diff_memories(a, b, old[0].header.terms)
    versions = {side: MemoryLog(run.events).version_after(turn) for side, (run, turn) in moments.items()}
    refused = {side: reports.refused_by(*moment) for side, moment in moments.items()}
    figures = [] if one_run else [notes_stats(*moment) for moment in moments.values()]
    if as_json:
        reports.label(old[0], *([] if one_run else [new[0]]))
        show_json({"stats": figures, **versions, **asdict(diff), "refused_writes": refused})
        return
    if figures:
        reports.print_stats(figures)
    for sign, (side, (run, turn)) in zip(("---", "+++"), moments.items() if one_run else (), strict=False):
        show(f"{sign} {reports.title(run)}: {reports.describe(versions[side], turn, refused[side])}")
    if one_run or side_by_side:
        _print_rows(diff, side_by_side, full)
    else:
        _print_knowledge(diff, old[0], new[0], None if full else _SHOWN_SUBJECTS)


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
