"""`harness notes`"""

import gc
from typing import Annotated

import typer
from msgspec import to_builtins

from harness.analysis.notes.audit import Audit
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.stats import notes_stats
from harness.analysis.notes.trace import trace
from harness.analysis.refusals import RefusalLog
from harness.cli import notes_reports as reports
from harness.cli.notes_diff import diff
from harness.cli.options import Json, RunName, new_app
from harness.common.terminal import say, show_document, show_json
from harness.record.held import MemoryLog
from harness.record.locate import find_moment, find_run, find_runs

app = new_app()

Moment = Annotated[str, typer.Argument(metavar="RUN[@TURN]", help="A run as it ended, or after a turn.")]


@app.callback()
def notes() -> None:
    """Read, compare and audit a model's notes. All of it reads the record only, and calls no model."""
    gc.set_threshold(200_000)  # A history's facts all stay alive, so collections would only cost time.


@app.command("show")
def show_version(
    moment: Moment,
    handoff: Annotated[
        bool, typer.Option("--handoff", "--handoffs", help="The handoff that stood, instead.")
    ] = False,
    json: Json = False,
) -> None:
    """Print the notes as they stood."""
    run, turn = find_moment(moment)
    version = MemoryLog(run.events).version_after(turn, "handoff" if handoff else "notes")
    say(f"{reports.title(run)}: {reports.describe(version, turn, reports.refused_by(run, turn))}")
    if json:
        show_json(version)
    elif version.number:
        show_document(version.text.replace("\r\n", "\n"))


@app.command()
def log(
    name: RunName,
    handoffs: Annotated[bool, typer.Option("--handoffs", help="List the handoffs too.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Print each version whole.")] = False,
    json: Json = False,
) -> None:
    """List every version, with its turn, time and size."""
    run = find_run(name)
    memory = MemoryLog(run.events)
    versions = memory.versions("notes") + (memory.versions("handoff") if handoffs else [])
    versions.sort(key=lambda version: (version.turn, version.at))
    refusals = RefusalLog(run.header, run.events).refusals
    notices = reports.on_refusals(len(refusals))
    reports.present(run, versions, json, reports.log_lines(versions, refusals, full), notices)


app.command()(diff)


@app.command()
def stats(
    names: Annotated[list[str], typer.Argument(metavar="RUN...", help="Runs, or a sweep.")],
    json: Json = False,
) -> None:
    """Give the figures of each run's note-keeping. With --json, a list with one object a run."""
    runs = find_runs(names)
    figures = [notes_stats(runs.pop(0)) for _ in range(len(runs))]  # One run's events in memory at a time.
    if json:
        show_json(figures)
    else:
        reports.print_stats(figures)


@app.command()
def blame(moment: Moment, json: Json = False) -> None:
    """For each fact in memory: its first turn, that turn's screenshot, and the rewrites it has survived."""
    run, turn = find_moment(moment)
    history = NotesHistory((event for event in run.events if event.turn <= turn), run.header.terms)
    origins = history.blame()
    paths = [str(run.stored_path("frames", each.frame)) if each.frame else None for each in origins]
    result = [{**to_builtins(each), "screenshot": path} for each, path in zip(origins, paths, strict=True)]
    notices = reports.on_refusals(reports.refused_by(run, turn))
    reports.present(run, result, json, reports.blame_lines(origins, paths), notices)


@app.command("trace")
def trace_belief(
    name: RunName,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A belief, or a few of its words.")],
    full: Annotated[bool, typer.Option("--full", help="Print every repetition.")] = False,
    json: Json = False,
) -> None:
    """Follow one belief through notes, handoffs and thoughts."""
    run = find_run(name)
    mentions = trace(run.events, text, run.header.terms)
    notices = reports.on_refusals(reports.refused_by(run, run.totals.turns))
    reports.present(run, mentions, json, reports.trace_lines(mentions, full), notices)


@app.command()
def audit(
    name: RunName,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the first N findings.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Print all the evidence for each.")] = False,
    every: Annotated[bool, typer.Option("--all", help="Add the leads that had no consequence.")] = False,
    json: Json = False,
) -> None:
    """Find where memory failed and something came of it, most important first."""
    run = find_run(name)
    audited = Audit(run, run.events)
    leads = audited.findings(all=True)
    findings = [lead for lead in leads if every or lead.consequence]
    lines = reports.audit_lines(findings, top, full, hidden=len(leads) - len(findings))
    reports.present(run, findings[:top], json, lines, reports.on_audit(run, audited.answers.misses))
