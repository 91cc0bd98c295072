"""What `harness probe` has found in a run. Its file may come from anyone, so the page gets only so much."""

from msgspec import Struct
from msgspec.structs import replace

from harness.common.paths import without_folders
from harness.errors import InputError
from harness.probes.store import Lapse, Report, path_of, reports_on
from harness.record.run import Run

_MOST_REPORTS = 20
_MOST_LAPSES = 200
_MOST_CHARS = 1000


class Probe(Struct, kw_only=True):
    """One report. `left_out` counts the lapses that are too many, or lie outside the run."""

    reader: str
    questions: str
    right: int
    wrong: int
    lapses: list[Lapse]
    left_out: int
    stopped: str | None


class Probes(Struct):
    reports: list[Probe] = []
    problem: str | None = None


def probes_stamp(run: Run) -> str:
    """It changes whenever the file does."""
    try:
        file = path_of(run).stat()
    except (InputError, OSError) as error:
        return type(error).__name__
    return f"{file.st_size}.{file.st_mtime_ns}"


def read_probes(run: Run, turns: int) -> Probes:
    """A question that was asked with no truth to check it against is no finding."""
    try:
        reports = reports_on(run)
    except (InputError, OSError) as error:
        return Probes(problem=without_folders(str(error)))
    checked = [each for each in reports if each.findings or any(answer.truth for answer in each.answers)]
    return Probes([_shown(report, turns) for report in checked[-_MOST_REPORTS:]])


def _shown(report: Report, turns: int) -> Probe:
    lapses = [
        replace(
            lapse,
            question="",
            until=None,
            text=_cut(lapse.text),
            lasted=min(lapse.lasted, turns - lapse.turn),
        )
        for lapse in report.findings
        if 0 <= (lapse.rewrite or 0) <= lapse.turn <= turns and lapse.lasted >= 0
    ][:_MOST_LAPSES]
    return Probe(
        reader=_cut(report.reader),
        questions=_cut(report.questions),
        right=sum(answer.right is True for answer in report.answers),
        wrong=sum(answer.right is False for answer in report.answers),
        lapses=lapses,
        left_out=len(report.findings) - len(lapses),
        stopped=report.stopped and without_folders(_cut(report.stopped)),
    )


def _cut(text: str) -> str:
    return text if len(text) <= _MOST_CHARS else f"{text[:_MOST_CHARS]}…"
