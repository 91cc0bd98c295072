import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.options import Json, RunName, new_app
from harness.cli.run_options import takes
from harness.common.terminal import progress, say, show, show_columns, show_json
from harness.errors import InputError
from harness.record.locate import find_run
from harness.session.options import Options

if TYPE_CHECKING:
    from harness.replays.proof import Mismatch, Replay

app = new_app()


@app.command()
@takes(("rom", "core", "milestones"))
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
    from harness.referee.files import choose_file
    from harness.referee.judge import Referee
    from harness.replays.proof import Replay
    from harness.replays.rescore import Scorecard
    from harness.session.launch import game_of

    run = find_run(name)
    if out and out.resolve().is_relative_to(run.path.resolve()):
        raise InputError("--out must be outside the run, which a replay never alters.")
    rom, core, save = game_of(run, options)
    if (recorded := run.header.core) and core.info != recorded:
        say(
            f"The run was played on {recorded.name} {recorded.version}, and this core is another build: "
            f"{core.info.name} {core.info.version}. Pixels may differ, and stored checkpoints go unchecked."
        )
    file = choose_file(options.milestones, rom) if options.milestones else None
    referee = Referee.of(run.header, file) if file or not options.milestones else None
    card = Scorecard(referee) if referee else None
    proof = Replay(run, rom, core, save, card.observe if card else None)
    mismatch = _check(proof, jobs) or (card.mismatch(run) if card and not file else None)
    score = {"milestones": card.score()} if card and file and not mismatch else {}
    evidence = _write_evidence(mismatch, out) if mismatch else None
    counts = {"turns": proof.turns, "requests": proof.requests, "checkpoints": proof.checkpoints}
    if as_json:
        found = {"turn": mismatch.turn, "what": mismatch.what, "evidence": evidence} if mismatch else None
        show_json({"ok": not mismatch, **counts, "assisted": run.assisted, "mismatch": found, **score})
    elif mismatch:
        show(f"Mismatch at turn {mismatch.turn}: {mismatch.what}.")
        if evidence:
            show(f"Side by side: {evidence}")
    else:
        figures = ", ".join(f"{count:,} {what}" for what, count in counts.items())
        show(f"{run.name}{' (assisted)' if run.assisted else ''} replays exactly: {figures}.")
        if score:
            rows = [[each.name, each.describe()] for each in score["milestones"]]
            show_columns(["milestone", "reached"], rows)
    if mismatch:
        raise typer.Exit(1)


def _check(proof: "Replay", jobs: int | None) -> "Mismatch | None":
    if not progress.is_terminal:
        return proof.check(jobs)
    from rich.live import Live

    total = proof.run.totals.turns
    with Live(
        console=progress,
        transient=True,
        get_renderable=lambda: f"Replayed {proof.turns:,} of {total:,} turns",
    ):
        return proof.check(jobs)


def _write_evidence(mismatch: "Mismatch", out: Path | None) -> str | None:
    from harness.replays.side_by_side import write_side_by_side

    if mismatch.recorded is None and mismatch.replayed is None:
        return None
    return str(
        write_side_by_side(mismatch, out or Path(tempfile.mkdtemp(prefix=f"replay-turn-{mismatch.turn}-")))
    )
