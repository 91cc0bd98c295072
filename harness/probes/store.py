"""RUN.probes.jsonl, beside the run: each reply that a probe has paid for, and each report."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from harness.errors import InputError
from harness.record.run import MAX_LINE_BYTES, UNREADABLE, Run


class ProbeAnswer(Struct, frozen=True):
    """`right` is None if the reader gave no one answer or could not tell, or if no `truth` is known."""

    turn: int
    question: str
    answer: str | None
    truth: str | None
    right: bool | None


LapseKind = Literal["forgotten", "claimed", "wrong"]
LapseCause = Literal["notes", "handoff", "never right", "unknown"]


class Lapse(Struct, frozen=True, kw_only=True):
    """From the end of the window at `turn`, memory gave a wrong answer, until that at `until` or for good.

    Where later windows were not read, `lasted` runs only to the last that was.
    `rewrite` is the turn of the version of the notes that did it, if the `cause` is the notes.
    """

    kind: LapseKind
    question: str
    turn: int
    until: int | None
    lasted: int
    cause: LapseCause
    rewrite: int | None
    text: str


class Report(Struct, frozen=True, kw_only=True, tag="report"):
    """`cost_usd` is what this command spent. If it is not complete, `stopped` says why.

    It was `capped` if that was the cap on its cost.
    """

    run_id: str
    reader: str
    questions: str
    answers: list[ProbeAnswer]
    findings: list[Lapse]
    estimate_usd: float | None
    cost_usd: float | None
    stopped: str | None = None
    capped: bool = False


class Paid(Struct, frozen=True, tag="reply"):
    """`key` hashes the request. Without `text`, the attempt gave nothing to keep."""

    key: str
    text: str | None
    cost_usd: float | None


_decode = msgspec.json.Decoder(Report | Paid).decode


def path_of(run: Run) -> Path:
    folder = run.path.resolve()
    path = folder.with_name(f"{folder.name}.probes.jsonl")
    if path.is_symlink():
        raise InputError(f"{path} is a link, and nothing of a run may point elsewhere.")
    return path


def read(run: Run) -> Iterator[Report | Paid]:
    """A line that a kill has torn is passed over. Its question is simply asked again."""
    path = path_of(run)
    if path.is_file():
        with path.open("rb") as file:
            while line := file.readline(MAX_LINE_BYTES):
                with suppress(*UNREADABLE):
                    yield _decode(line)


def add(run: Run, *entries: Report | Paid) -> None:
    try:
        with path_of(run).open("ab") as file:
            file.write(b"".join(b"\n" + msgspec.json.encode(entry) for entry in entries))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"Cannot write {path_of(run)}: {error.strerror}.") from error


def reports_on(run: Run) -> list[Report]:
    """The latest of each reader and set of questions."""
    found = (entry for entry in read(run) if isinstance(entry, Report) and entry.run_id == run.header.id)
    return list({(report.reader, report.questions): report for report in found}.values())
