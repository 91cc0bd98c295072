from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import Json, RunName
from harness.cli.run_options import takes
from harness.common.terminal import show, show_columns, show_json
from harness.record.locate import find_run, refuse_inside_a_run
from harness.session.options import Options


@takes("replay")
def replay(
    name: RunName,
    options: Options,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Emulators at once. Default: one a core.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where a mismatch is written. Default: a temporary folder."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Emulate a run again and rebuild its requests. It needs no key, and exits 1 if anything differs.

    With --milestones it also scores the run by that file. The run is not altered.
    """
    from harness.replays.side_by_side import write_side_by_side
    from harness.replays.verdict import replay_run

    run = find_run(name)
    if out:
        refuse_inside_a_run(out)
    verdict = replay_run(run, options, jobs)
    mismatch = verdict.mismatch
    scores = {"milestones": verdict.milestones, "numbers": verdict.numbers}
    score = {kind: found for kind, found in scores.items() if found}
    evidence = write_side_by_side(mismatch, out) if mismatch else None
    counts = {"turns": verdict.turns, "requests": verdict.requests, "checkpoints": verdict.checkpoints}
    if as_json:
        found = {"turn": mismatch.turn, "what": mismatch.what, "evidence": evidence} if mismatch else None
        show_json({"ok": not mismatch, **counts, "assisted": run.assisted, "mismatch": found, **score})
    elif mismatch:
        show(f"Mismatch at turn {mismatch.turn}: {mismatch.what}.")
        if evidence:
            show(f"Side by side: {evidence}")
    else:
        figures = ", ".join(
            f"{count:,} {what[:-1] if count == 1 else what}" for what, count in counts.items()
        )
        show(f"{run.name}{' (assisted)' if run.assisted else ''} replays exactly: {figures}.")
        if verdict.milestones:
            rows = [[each.name, each.describe()] for each in verdict.milestones]
            show_columns(["milestone", "reached"], rows)
        if verdict.numbers:
            rows = [[name, "never read" if n is None else f"{n:,}"] for name, n in verdict.numbers.items()]
            show_columns(["number", "last value"], rows)
    if mismatch:
        raise typer.Exit(1)
