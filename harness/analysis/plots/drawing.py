"""Which plots a comparison has, as SVG for a page, and as PDF and PNG for a column of a paper."""

import io
import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

from harness.analysis.compare.comparison import Comparison
from harness.analysis.plots import courses, curves, summaries
from harness.analysis.plots.canvas import COLUMN, PAGE, Canvas, Look
from harness.common.files import write_whole
from harness.common.fonts import CJK_FONT
from harness.errors import InputError
from harness.record.locate import refuse_inside_a_run

# By the names of their files.
_PLOTS: dict[str, Callable[[Canvas], Figure | None]] = {
    "forgetting": curves.forgetting,
    "stored_bytes": partial(curves.against, column="stored_bytes", label="Bytes stored"),
    "cost": partial(curves.against, column="cost_usd", label="Cost of a run, USD"),
    "causes": summaries.causes,
    "progress": courses.progress,
    "milestones": summaries.milestones,
    "figures": summaries.panels,
    "notes": courses.notes,
}
_DOTS_PER_INCH = 300
# No date, so that the same runs give the same files.
_METADATA = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}, "png": {}}
# Matplotlib's settings are global.
_drawing = threading.Lock()


def draw(comparison: Comparison) -> dict[str, str]:
    """SVG text by name, for each plot that has something to show."""
    with styled(PAGE):
        return {name: saved(plot, "svg").decode() for name, plot in _plots(Canvas(comparison, PAGE))}


def refuse_folder(folder: Path) -> None:
    refuse_inside_a_run(folder)
    for place in filter(Path.is_file, (folder, *folder.parents)):
        raise InputError(f"{place} is a file, and --plots names a folder.")


def write_plots(comparison: Comparison, folder: Path) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    pages = draw(comparison)
    for name, svg in pages.items():
        write_whole(folder / f"{name}.svg", svg.encode())
    with styled(COLUMN):
        for name, plot in _plots(Canvas(comparison, COLUMN)):
            for kind in ("pdf", "png"):
                write_whole(folder / f"{name}.{kind}", saved(plot, kind))
    return list(pages)


def _plots(canvas: Canvas) -> Iterator[tuple[str, Figure]]:
    for axis in canvas.axes:
        yield axis.field, curves.along(canvas, axis)
    for name, make in _PLOTS.items():
        if plot := make(canvas):
            yield name, plot


@contextmanager
def styled(look: Look) -> Iterator[None]:
    with _drawing, matplotlib.rc_context(look.style), warnings.catch_warnings():  # type: ignore[arg-type]
        matplotlib.rcParams["font.family"] = ["DejaVu Sans", _cjk_family(), "sans-serif"]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def saved(plot: Figure, kind: str) -> bytes:
    data = io.BytesIO()
    plot.savefig(data, format=kind, transparent=kind == "svg", dpi=_DOTS_PER_INCH, metadata=_METADATA[kind])
    return data.getvalue()


@cache
def _cjk_family() -> str:
    logging.getLogger(font_manager.__name__).setLevel(logging.ERROR)  # It would report the lack of a bold.
    font_manager.fontManager.addfont(CJK_FONT)
    return font_manager.FontProperties(fname=CJK_FONT).get_name()
