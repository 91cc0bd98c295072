from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import Json, new_app
from harness.common.terminal import dollars, say, show, show_columns, show_json
from harness.errors import InputError
from harness.record.locate import LOGS, find_folder, run_folders
from harness.record.run import HEADER, Run
from harness.record.summary import Summary, summarise

app = new_app()


@app.command()
def runs(
    folder: Annotated[
        str | None, typer.Argument(metavar="[DIR]", help="A folder of runs. Default: logs/.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List runs, oldest first."""
    root = find_folder(folder) if folder else LOGS
    found = []
    for path in [root] if (root / HEADER).exists() else run_folders(root):
        try:
            found.append(summarise(Run(path)))
        except InputError as error:
            say(f"Left out: {error}")
    found.sort(key=lambda run: run.created)
    if as_json:
        show_json(found)
    elif found:
        heads = ["run", "model", "rule", "game", "turns", progress_head(found), "cost", "status"]
        show_columns(heads, [_row(run, root) for run in found], right=heads[4:7])
    else:
        show(f"There are no runs under {root}/ yet. Try: harness --model explorer --turns 200")


def progress_head(runs: list[Summary]) -> str:
    return (
        " or ".join(sorted({"trials right" if run.trials else "milestones" for run in runs})) or "milestones"
    )


def progress_cell(run: Summary) -> str:
    if run.trials:
        return f"{run.trials_right}/{run.trials}"
    return "-" if run.milestones is None else str(run.milestones)


def _row(run: Summary, root: Path) -> list[str]:
    labels = [run.status]
    if run.assisted:
        labels.append(f"assisted (sculptor {dollars(run.sculptor_cost_usd)})")
    if run.external:
        labels.append("external")
    if run.parent:
        labels.append(f"fork of {run.parent}@{run.parent_turn}")
    turns = f"{run.turns}/{run.turn_limit}" if run.turn_limit else str(run.turns)
    name = Path(run.path).relative_to(root).as_posix() if Path(run.path) != root else run.name
    return [
        name,
        run.model,
        run.rule,
        run.game,
        turns,
        progress_cell(run),
        dollars(run.cost_usd),
        ", ".join(labels),
    ]
