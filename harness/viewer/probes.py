"""What `harness probe` has found in a run."""

from typing import Any

from msgspec.structs import replace

from harness.common.paths import without_folders
from harness.errors import InputError
from harness.probes.store import Report, path_of, reports_on
from harness.record.run import Run

_MOST_LAPSES = 200


def probes_stamp(run: Run) -> str:
    """It changes whenever the file does."""
    try:
        file = path_of(run).stat()
    except (InputError, OSError) as error:
        return type(error).__name__
    return f"{file.st_size}.{file.st_mtime_ns}"


def read_probes(run: Run, turns: int) -> dict[str, Any]:
    """A question that was asked with no truth to check it against is no finding."""
    try:
        reports = reports_on(run)
    except (InputError, OSError) as error:
        return {"reports": [], "problem": without_folders(str(error))}
    checked = [each for each in reports if each.findings or any(answer.truth for answer in each.answers)]
    return {"reports": [_shown(report, turns) for report in checked], "problem": None}


def _shown(report: Report, turns: int) -> dict[str, Any]:
    """`left_out` counts the lapses that are too many, or lie outside the run."""
    lapses = [
        replace(lapse, question="", until=None, lasted=min(lapse.lasted, turns - lapse.turn))
        for lapse in report.findings
        if 0 <= (lapse.rewrite or 0) <= lapse.turn <= turns and lapse.lasted >= 0
    ][:_MOST_LAPSES]
    return {
        "reader": report.reader,
        "questions": report.questions,
        "right": sum(answer.right is True for answer in report.answers),
        "wrong": sum(answer.right is False for answer in report.answers),
        "lapses": lapses,
        "left_out": len(report.findings) - len(lapses),
        "stopped": report.stopped and without_folders(report.stopped),
    }
