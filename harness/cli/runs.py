from pathlib import Path
from typing import Annotated

import typer

from harness.analysis.summary import Summary, summarise
from harness.cli.options import Json
from harness.common.terminal import dollars, say, show, show_columns, show_json
from harness.errors import InputError
from harness.record.locate import LOGS, find_folder, run_folders
from harness.record.run import Run


def runs(
    folder: Annotated[
        str | None, typer.Argument(metavar="[DIR]", help="A folder of runs. Default: logs/.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List runs, oldest first."""
    root = find_folder(folder) if folder else LOGS
    found = []
    for path in run_folders(root):
        try:
            found.append(summarise(Run(path)))
        except InputError as error:
            say(f"Left out: {error}")
    found.sort(key=lambda run: run.created)
    if as_json:
        show_json(found)
    elif found:
        heads = ["run", "model", "rule", "game", "turns", score_head(found), "cost", "status"]
        show_columns(heads, [_row(run, root) for run in found], right=heads[4:7])
    else:
        show(f"There are no runs under {root}/ yet. Try: harness --model explorer --turns 200")


def score_head(runs: list[Summary]) -> str:
    heads = {"retention (right)" if run.trials_due else "milestones" for run in runs}
    return " or ".join(sorted(heads)) or "milestones"


def score_cell(run: Summary) -> str:
    if run.trials_due:
        retention = "-" if run.retention is None else f"{run.retention:z.2f}"
        return f"{retention} ({run.trials_right}/{run.trials_due})"
    return "-" if run.milestones is None else str(run.milestones)


def _row(run: Summary, root: Path) -> list[str]:
    labels = [run.status]
    if run.assisted:
        labels.append(f"assisted (sculptor {dollars(run.sculptor_cost_usd)})")
    if run.external:
        labels.append("external")
    if run.parent:
        labels.append(f"fork of {run.parent}@{run.parent_turn}")
    if run.failed_handoffs:
        labels.append(f"failed handoffs: {run.failed_handoffs:,}")
    if run.unknown_tool_calls:
        labels.append(f"calls of unknown tools: {run.unknown_tool_calls:,}")
    turns = f"{run.turns}/{run.turn_limit}" if run.turn_limit and run.status != "won" else str(run.turns)
    name = Path(run.path).relative_to(root).as_posix() if Path(run.path) != root else run.name
    return [
        name,
        run.model,
        run.rule,
        run.game,
        turns,
        score_cell(run),
        dollars(run.cost_usd),
        ", ".join(labels),
    ]
