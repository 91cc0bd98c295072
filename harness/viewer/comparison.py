"""`harness compare` for a group of runs, with its plots."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from harness.analysis.compare.comparison import compare_measured
from harness.analysis.compare.report import report
from harness.analysis.plots.drawing import draw
from harness.common.paths import without_folders
from harness.errors import InputError
from harness.viewer.run_view import RunView


def compare_views(views: Sequence[RunView], unread: Sequence[dict[str, str]] = ()) -> dict[str, Any]:
    """A run that cannot be measured is named, and does not stop the rest."""
    measured = []
    left_out = list(unread)
    keys = {}
    for view in views:
        try:
            measured.append(view.measured())
            keys[measured[-1].figures.path] = view.key
        except (InputError, OSError) as error:
            left_out.append({"name": view.name, "problem": without_folders(str(error))})
    comparison = compare_measured(measured)
    tables = [replace(table, runs=[keys[path] for path in table.runs]) for table in report(comparison)]
    return {
        "tables": tables,
        "verdict": comparison.verdict,
        "conclusion": comparison.conclusion,
        "caveats": comparison.caveats,
        "plots": draw(comparison),
        "compared": len(measured),
        "left_out": left_out,
    }
