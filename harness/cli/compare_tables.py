"""A comparison as text: its tables, and last what may be concluded."""

from harness.analysis.compare.comparison import Comparison
from harness.analysis.compare.report import report
from harness.common.terminal import inert, results, show, show_columns


def show_comparison(comparison: Comparison, brief: bool) -> None:
    shown = report(comparison, brief)
    for table in shown.tables:
        if not table.runs:
            _heading(table.title)
        show_columns(table.heads, table.rows, right=table.figures)
        if table.footnote:
            show(table.footnote)
    _heading("Conclusion")
    for sentence in [*shown.conclusion, *(f"Note: {caveat}" for caveat in shown.caveats)]:
        if results.is_terminal:
            results.print(inert(sentence))
        else:
            show(sentence)


def _heading(text: str) -> None:
    results.print(f"\n{inert(text)}", style="bold cyan", soft_wrap=True)
