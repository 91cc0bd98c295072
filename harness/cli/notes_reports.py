"""The reports of `harness notes` as text. Lines are plain, because thousands must print at once."""

import textwrap
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from rich.table import Table

from harness.analysis.habits import habits
from harness.analysis.notes.causes import Miss, by_cause
from harness.analysis.notes.findings import Finding, counted, quoted
from harness.analysis.notes.history import Origin
from harness.analysis.notes.stats import NotesStats
from harness.analysis.notes.trace import Mention
from harness.analysis.refusals import Refusal, RefusalLog
from harness.common.terminal import inert, one_line, results, say, show_json
from harness.record.events import Played
from harness.record.held import Version
from harness.record.run import Run

_RUNS_PER_TABLE = 3
_SHOWN_EVIDENCE = 2


def _labelled(name: str, assisted: bool, imported: bool, external: bool) -> str:
    labels = ["assisted"] * assisted + ["imported"] * imported + ["external"] * external
    return f"{name} ({', '.join(labels)})" if labels else name


def title(run: Run) -> str:
    return _labelled(run.name, run.assisted, run.header.imported, run.external)


def label(*runs: Run) -> None:
    """JSON that is a bare list has no place to say that a run was assisted or imported."""
    for run in runs:
        if title(run) != run.name:
            say(title(run))


def on_refusals(refused: int | None) -> list[str]:
    return [f"The rule refused {counted(refused, 'write')} of the notes."] if refused else []


def refused_by(run: Run, turn: int) -> int | None:
    log = RefusalLog(run.header, run.events)
    return sum(refusal.turn <= turn for refusal in log.refusals) if log.known else None


def on_audit(run: Run, misses: list[Miss]) -> Iterator[str]:
    if blind := sum(isinstance(event, Played) and not event.frame for event in run.events):
        yield f"Most stalls cannot be seen in the {counted(blind, 'turn')} with no screenshot."
    if misses:
        counts = (f"{count} {cause.replace('_', ' ')}" for cause, count in by_cause(misses).items() if count)
        yield f"Wrong answers: {', '.join(counts)}. The viewer lists each."


def present(run: Run, result: object, json: bool, lines: Iterator[str], notices: Iterable[str]) -> None:
    """`notices` say what the result leaves out. Beside JSON they go to standard error."""
    if json:
        label(run)
        for notice in notices:
            say(notice)
        show_json(result)
    else:
        print(inert("\n".join([title(run), *notices, *lines])))


def describe(version: Version, turn: int, refused: int | None) -> str:
    lost = f"; {counted(refused, 'write')} of the notes refused by turn {turn}" if refused else ""
    if not version.number:
        return f"no {version.kind} by turn {turn}{lost}"
    name = "version" if version.kind == "notes" else "handoff"
    size = f"{version.chars:,} characters"
    return f"{name} {version.number}, turn {version.turn}, {size}{_author(version.by)}{lost}"


def _author(by: str) -> str:
    return "" if by == "player" else f" [{by}]"


def _hanging(prefix: str, text: str) -> str:
    """Wrapped under its prefix on a terminal, and one line for `grep` otherwise."""
    line = " ".join(text.split())
    if not results.is_terminal or len(prefix) + len(line) <= results.width:
        return prefix + line
    return textwrap.fill(
        line, max(results.width, 60), initial_indent=prefix, subsequent_indent=" " * len(prefix)
    )


def log_lines(versions: list[Version], refusals: list[Refusal], full: bool) -> Iterator[str]:
    if not versions and not refusals:
        yield "No notes were written."
        return
    yield f"{'Version':<12}{'Turn':>6}  {'Time':<19}{'Size':>7}{'Change':>8}  What is new"
    previous, width = "", max(30, results.width - 56)
    entries: list[Refusal | Version] = [*refusals, *versions]
    for version in sorted(entries, key=lambda entry: (entry.turn, entry.at)):
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(version.at))
        if isinstance(version, Refusal):
            yield f"{'refused':<12}{version.turn:>6}  {when}{'':>15}  {one_line(version.answer, width)}"
            continue
        name, change, new = f"handoff {version.number}", "", version.text
        if version.kind == "notes":
            name, change = str(version.number), f"{version.chars - len(previous):+,}"
            new, previous = _first_change(previous, version.text), version.text
        summary = one_line(f"{_author(version.by)} {'' if full else new[: 2 * width]}", width)
        yield f"{name:<12}{version.turn:>6}  {when}{version.chars:>7,}{change:>8}  {summary}".rstrip()
        if full:
            yield textwrap.indent(version.text.replace("\r\n", "\n"), "    ") + "\n"


def _first_change(old: str, new: str) -> str:
    """The new page from its first sentence that the old one lacks."""
    parts = new.replace("\n", ". ").split(". ")
    return ". ".join(part.rstrip(".") for part in parts if part not in old)


def blame_lines(origins: list[Origin], screenshots: list[str | None]) -> Iterator[str]:
    if not origins:
        yield "The notes are empty."
        return
    for part, facts in groupby(origins, lambda origin: origin.part):
        yield f"{'Since':>6}  {'Survived':>8}  In the {part}"
        for origin in facts:
            said = origin.says + _author(origin.by)
            said += f" [first in the {origin.written_in}]" if origin.written_in != part else ""
            said += f" [back at turn {origin.returned}]" if origin.returned else ""
            said += "" if origin.exact else f" [unsure: these words are from turn {origin.reworded}]"
            yield _hanging(f"{origin.turn:>6}  {origin.survived:>8}  ", said)
    paths = {origin.turn: path for origin, path in zip(origins, screenshots, strict=True) if path}
    if paths:
        yield f"\n{'Turn':>6}  Screenshot"
        yield from (f"{turn:>6}  {path}" for turn, path in sorted(paths.items()))


def trace_lines(mentions: list[Mention], full: bool) -> Iterator[str]:
    if not mentions:
        yield "Nothing in the notes, handoffs or thoughts matches. Try fewer words."
        return
    for repeated, group in groupby(mentions, lambda mention: mention.stage == "repeated"):
        span = list(group)
        if repeated and len(span) > 2 and not full:
            sources = Counter(mention.source for mention in span)
            counts = ", ".join(f"{source} {count:,}" for source, count in sources.items())
            times = f"{len(span):,} times until turn {span[-1].turn}"
            yield f"{span[0].turn:>6}  {'repeated':<9} {times} ({counts})"
            continue
        for each in span:
            author = "" if each.source == "sculptor" else _author(each.by)
            yield _hanging(f"{each.turn:>6}  {each.stage:<9} {each.source:<9}", each.text + author)


def audit_lines(findings: list[Finding], top: int | None, full: bool, hidden: int) -> Iterator[str]:
    rest = f" --all adds {counted(hidden, 'lead')} with no consequence in the record." if hidden else ""
    if not findings:
        yield f"No findings.{rest}"
        return
    yield f"{counted(len(findings), 'finding')}, most important first.{rest}\n"
    for rank, finding in enumerate(findings[:top], 1):
        yield _hanging(f"{rank:>3}. ", f"{finding.kind.upper()} @{finding.turn}: {finding.text}")
        evidence = [each for each in finding.evidence if full or quoted(each.quote) not in finding.text]
        for each in evidence if full else evidence[:_SHOWN_EVIDENCE]:
            yield _hanging(" " * 7, f"{each.what} @{each.turn}: {each.quote if full else quoted(each.quote)}")


def print_stats(figures: list[NotesStats]) -> None:
    for start in range(0, len(figures), _RUNS_PER_TABLE):
        runs = figures[start : start + _RUNS_PER_TABLE]
        table = Table(box=None, pad_edge=False)
        table.add_column(no_wrap=True, style="bold")
        for stats in runs:
            name = _labelled(stats.run, stats.assisted, stats.imported, stats.external)
            table.add_column(inert(name), overflow="fold")
        columns = list(map(habits, runs))
        for name in columns[0]:
            if any(cells := [column[name] for column in columns]):
                table.add_row(name, *(inert(cell or "-") for cell in cells))
        results.print(*[""] * bool(start), table)
