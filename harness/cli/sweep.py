import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from harness.analysis.summary import summarise
from harness.cli.options import Json
from harness.cli.run_options import takes
from harness.cli.runs import score_cell, score_head
from harness.common.terminal import dollars, say, show, show_columns, show_json
from harness.record.events import FINISHED
from harness.record.run import Run
from harness.session.endings import cause
from harness.session.interrupts import Interrupts
from harness.sweeps.arms import choose_arms
from harness.sweeps.commands import single_commands
from harness.sweeps.display import advice_for_outsiders, introduce, play_sweep
from harness.sweeps.plan import Plan, make_plan
from harness.sweeps.study import study_from


@takes(
    "sweep",
    seed="The first seed. Default: 1.",
    max_cost="One cap for all the runs in the sweep's folder, earlier ones included. inf lifts it.",
    out="The sweep's folder. Default: one under logs/ that the same command finds again.",
)
def sweep(
    options: dict[str, Any],
    file: Annotated[
        Path | None, typer.Argument(metavar="[STUDY.toml]", help="These options in a file, by their names.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print a command for each missing run, and play nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Play every combination, on each seed. The same command again finishes what is missing."""
    study = study_from(options, file)
    if dry_run:
        introduce(plan := make_plan(study, choose_arms(study)), study.at_once)
        _show_commands(plan, as_json)
        return
    with Interrupts() as interrupted:
        plan = play_sweep(study, interrupted)
    _conclude(plan, as_json)


def _conclude(plan: Plan, as_json: bool) -> None:
    played = {job.folder: job for job in plan.missing}
    runs = [summarise(Run(folder)) for folder in plan.run_folders]
    unfinished = {
        folder.name: {"status": each.status, "detail": each.detail}
        for folder, each in played.items()
        if each.status not in FINISHED or each.status == "cost_limit"
    }
    spent = plan.spent
    if as_json:
        show_json({"path": str(plan.folder), "cost_usd": spent, "runs": runs, "unfinished": unfinished})
    else:
        rows = [[r.name, str(r.turns), score_cell(r), dollars(r.cost_usd), r.status] for r in runs]
        heads = ["run", "turns", score_head(runs), "cost", "status"]
        show_columns(heads, rows, right=heads[1:4])
        done = len(plan.jobs) - len(unfinished)
        show(f"{done} of {len(plan.jobs)} runs finished, for {dollars(spent)} in all: {plan.folder}")
    tell_what_is_left(plan)
    say(f"To compare: harness compare {shlex.quote(str(plan.folder))}")


def tell_what_is_left(plan: Plan) -> None:
    """A cap that is reached and a run that waits for its player are no failures."""
    say(advice_for_outsiders(plan))
    if any(each.status not in FINISHED and not each.awaits_player for each in plan.missing):
        say("The same command again finishes what is missing.")
        raise typer.Exit(1)
    if details := {each.detail for each in plan.missing if each.status == "cost_limit"}:
        say(f"{cause('cost_limit', max(details))} To go on, raise it in the same command.")


def _show_commands(plan: Plan, as_json: bool) -> None:
    commands = single_commands(plan)
    if plan.cap is not None:
        say("Each paid run has an equal part of --max-cost.")
    if as_json:
        show_json({"path": str(plan.folder), "commands": commands})
        return
    for command in commands:
        show(shlex.join(command))
