"""Which plots a comparison has, as SVG for a page, and as PDF and PNG for a column of a paper."""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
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
from harness.record.run import Run

_DOTS_PER_INCH = 300
# No date, so that the same runs give the same files.
_METADATA = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}, "png": {}}
# Matplotlib's settings are global.
_drawing = threading.Lock()


def draw(comparison: Comparison) -> dict[str, str]:
    """SVG text by name, for each plot that has something to show."""
    with _styled(PAGE):
        drawn = {name: _saved(figure, "svg").decode() for name, figure in _figures(Canvas(comparison, PAGE))}
    return {name: "<svg" + text.partition("<svg")[2] for name, text in drawn.items()}


def refuse_folder(folder: Path, runs: Sequence[Run]) -> None:
    if any(folder.resolve().is_relative_to(run.path.resolve()) for run in runs):
        raise InputError("--plots must be outside the runs, which a comparison never alters.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and --plots names a folder.")


def write_plots(comparison: Comparison, folder: Path) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    pages = draw(comparison)
    for name, svg in pages.items():
        write_whole(folder / f"{name}.svg", svg.encode())
    with _styled(COLUMN), matplotlib.rc_context({"font.family": ["DejaVu Sans", _cjk_family()]}):
        for name, figure in _figures(Canvas(comparison, COLUMN)):
            for kind in ("pdf", "png"):
                write_whole(folder / f"{name}.{kind}", _saved(figure, kind))
    return list(pages)


def _figures(canvas: Canvas) -> Iterator[tuple[str, Figure]]:
    for axis in canvas.comparison.axes:
        yield axis.field, curves.along(canvas, axis)
    for make in (curves.forgetting, courses.progress, summaries.milestones, summaries.figures, courses.notes):
        if figure := make(canvas):
            yield make.__name__, figure


@contextmanager
def _styled(look: Look) -> Iterator[None]:
    with _drawing, matplotlib.rc_context(look.style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _saved(figure: Figure, kind: str) -> bytes:
    data = io.BytesIO()
    figure.savefig(data, format=kind, transparent=kind == "svg", dpi=_DOTS_PER_INCH, metadata=_METADATA[kind])
    return data.getvalue()


@cache
def _cjk_family() -> str:
    font_manager.fontManager.addfont(CJK_FONT)
    return font_manager.FontProperties(fname=CJK_FONT).get_name()
