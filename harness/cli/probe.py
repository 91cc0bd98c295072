from pathlib import Path
from typing import Annotated

import typer

from harness.analysis.notes.findings import counted
from harness.cli.options import Json
from harness.cli.run_options import takes
from harness.common.terminal import dollars, say, show, show_json
from harness.probes import probe as probing
from harness.probes.store import Report
from harness.record.locate import find_run_or_moment
from harness.session.interrupts import Interrupts
from harness.session.options import Options


@takes(
    "probe",
    model="The reader of the memory. Default: the run's player.",
    max_cost="A cap on what this command spends.",
)
def probe(
    name: Annotated[str, typer.Argument(metavar="RUN[@TURN]", help="A run, or one moment of it.")],
    options: Options,
    ask: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Ask this, given the player's conversation at TURN."),
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own questions and their answers, as TOML.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Give the estimate, and ask nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Ask a model what the notes and handoff say after each window, and check it against the truth."""
    with Interrupts() as interrupted:
        report = probing.probe(
            *find_run_or_moment(name),
            options,
            ask=ask,
            file=questions,
            dry_run=dry_run,
            interrupted=interrupted,
        )
    if as_json:
        show_json(report)
    elif ask:
        for answer in report.answers:
            show(answer.answer or "The model gave no answer in text.")
    elif report.answers:
        _show(report)
    if not dry_run:
        say(f"This cost {dollars(report.cost_usd)}.")
    if report.stopped:
        say(f"{report.stopped} The same command goes on from here.")
        raise typer.Exit(0 if report.capped else 1)


def _show(report: Report) -> None:
    known = [answer for answer in report.answers if answer.truth is not None]
    right, wrong = (sum(answer.right is verdict for answer in known) for verdict in (True, False))
    silent = sum(answer.answer is None for answer in known)
    counts = f"{right:,} right, {wrong:,} wrong, {len(known) - right - wrong - silent:,} cannot tell"
    windows = counted(len({answer.turn for answer in report.answers}), "window")
    show(f"{windows}: {counts}" + f", {silent:,} not answered" * bool(silent) + ".")
    for finding in report.findings:
        show(f"{finding.kind}: {finding.text}")
    if not report.findings and right:
        show("No lapse was found.")
