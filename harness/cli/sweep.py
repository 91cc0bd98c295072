import shlex
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from harness.cli.options import Json, new_app
from harness.cli.run_options import takes, without
from harness.cli.runs import milestones_cell
from harness.common.terminal import dollars, say, show, show_columns, show_json
from harness.record.events import FINISHED
from harness.record.run import Run
from harness.record.summary import summarise
from harness.session.display import WHY
from harness.session.interrupts import Interrupts
from harness.session.options import PLAY, Options
from harness.sweeps.commands import single_commands
from harness.sweeps.display import introduce, play_sweep
from harness.sweeps.folder import Survey, survey
from harness.sweeps.plan import MAX_JOBS, Entrant, Plan, make_plan
from harness.sweeps.runner import Runner

app = new_app()

_OWN_HELP = {
    "seed": "The first seed. Default: 1.",
    "max_cost": "One cap for the whole sweep, what it has spent before included. inf lifts it.",
    "out": "The sweep's folder. Default: one under logs/ that the same command finds again.",
}


@app.command()
@takes(without(PLAY, "model", "rule", "sweep_max_cost", *_OWN_HELP))
def sweep(
    options: Options,
    models: Annotated[
        list[str], typer.Option("--model", metavar="M", help="A player. Give it once for each.")
    ],
    rules: Annotated[
        list[str] | None, typer.Option("--rule", metavar="R", help="A rule, once for each. Default: new.")
    ] = None,
    seeds: Annotated[
        int, typer.Option(metavar="N", help="Runs in each arm. A seed is one start for all.")
    ] = 1,
    seed: Annotated[int | None, typer.Option(metavar="N", help=_OWN_HELP["seed"])] = None,
    jobs: Annotated[int, typer.Option(min=1, max=MAX_JOBS, metavar="J", help="Runs at once.")] = 4,
    moment: Annotated[
        str | None,
        typer.Option("--from", metavar="RUN@TURN", help="Start every run from this game, with blank memory."),
    ] = None,
    max_cost: Annotated[float | None, typer.Option(metavar="USD", help=_OWN_HELP["max_cost"])] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help=_OWN_HELP["out"])] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print a command for each missing run, and play nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Play models x rules x seeds. The same command again finishes what is missing."""

    chosen = replace(options, seed=seed, max_cost=max_cost, out=out)
    plan = make_plan([Entrant(model) for model in models], rules or [], seeds, chosen, moment)
    if dry_run:
        introduce(plan, found := survey(plan, max_cost), jobs)
        _show_commands(plan, found, as_json)
        return
    with Interrupts() as interrupted:
        runner = play_sweep(plan, max_cost, jobs, interrupted)
    _conclude(plan, runner, as_json)


def _conclude(plan: Plan, runner: Runner, as_json: bool) -> None:
    standings = {each.job.folder: each for each in runner.standings}
    runs = [summarise(Run(folder)) for folder in plan.run_folders]
    unfinished = {
        folder.name: {"status": each.status, "detail": each.detail}
        for folder, each in standings.items()
        if each.status not in FINISHED or each.status == "cost_limit"
    }
    spent = runner.spent
    if as_json:
        show_json({"path": str(plan.folder), "cost_usd": spent, "runs": runs, "unfinished": unfinished})
    else:
        rows = [[r.name, str(r.turns), milestones_cell(r), dollars(r.cost_usd), r.status] for r in runs]
        heads = ["run", "turns", "milestones", "cost", "status"]
        show_columns(heads, rows, right=heads[1:4])
        done = len(plan.jobs) - len(unfinished)
        show(f"{done} of {len(plan.jobs)} runs finished, for {dollars(spent)} in all: {plan.folder}")
    if any(each.status not in FINISHED for each in standings.values()):
        say("The same command again finishes what is missing.")
        raise typer.Exit(1)
    if unfinished:
        details = {each.detail for each in standings.values() if each.status == "cost_limit"}
        say(f"{max(details) or WHY['cost_limit']} To go on, raise it in the same command.")
    say(f"To compare: harness compare {shlex.quote(str(plan.folder))}")


def _show_commands(plan: Plan, found: Survey, as_json: bool) -> None:
    commands = single_commands(plan, found)
    if found.manifest.max_cost is not None:
        say("Each paid run has an equal part of --max-cost.")
    if as_json:
        show_json({"path": str(plan.folder), "commands": commands})
        return
    for command in commands:
        show(shlex.join(command))
