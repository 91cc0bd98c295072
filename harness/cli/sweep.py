import shlex
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec.structs import asdict

from harness.cli.options import Json, new_app
from harness.cli.run_options import takes, without
from harness.cli.runs import progress_cell, progress_head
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
from harness.sweeps.plan import Plan, make_plan
from harness.sweeps.runner import Runner
from harness.sweeps.study import study_from

app = new_app()

_OWN_HELP = {
    "seed": "The first seed. Default: 1.",
    "max_cost": "One cap for the whole sweep, what it has spent before included. inf lifts it.",
    "out": "The sweep's folder. Default: one under logs/ that the same command finds again.",
}


def _each(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{text} Give it once for each.")


@app.command()
@takes(without(PLAY, "model", "rule", "rom", "effort", "sculptor", "sweep_max_cost"), **_OWN_HELP)
def sweep(
    options: Options,
    file: Annotated[
        Path | None, typer.Argument(metavar="[STUDY.toml]", help="These options in a file, by their names.")
    ] = None,
    model: Annotated[list[str] | None, _each("--model", "M", "A player.")] = None,
    rule: Annotated[list[str] | None, _each("--rule", "R", "A rule; new by default.")] = None,
    vary: Annotated[
        list[str] | None, _each("--vary", "FIELD=V1,V2", "A field of the rule, and its values.")
    ] = None,
    rom: Annotated[list[str] | None, _each("--rom", "FILE", "A game.")] = None,
    effort: Annotated[list[str] | None, _each("--effort", "LEVEL", "A reasoning effort.")] = None,
    sculptor: Annotated[list[str] | None, _each("--sculptor", "M", "A sculptor, or none.")] = None,
    moment: Annotated[
        list[str] | None, _each("--from", "RUN@TURN", "A moment to start from, with blank memory.")
    ] = None,
    keep_memory: Annotated[
        bool, typer.Option("--keep-memory", help="With --from, keep the notes and the last handoff.")
    ] = False,
    plant: Annotated[
        list[str] | None, _each("--plant", "LINE", "Add an arm whose kept memory gains this line.")
    ] = None,
    strike: Annotated[
        list[str] | None,
        _each("--strike", "TEXT", "Add an arm whose kept memory loses the lines with this text."),
    ] = None,
    seeds: Annotated[
        int | None,
        typer.Option(metavar="N", help="Runs in each arm; 1 by default. A seed is one start for all."),
    ] = None,
    jobs: Annotated[int | None, typer.Option(metavar="J", help="Runs at once; 4 by default.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print a command for each missing run, and play nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Play every combination, on each seed. The same command again finishes what is missing."""
    given = asdict(options) | {"model": model, "rule": rule, "vary": vary, "rom": rom, "effort": effort}
    given |= {
        "sculptor": sculptor,
        "from": moment,
        "keep_memory": keep_memory,
        "plant": plant,
        "strike": strike,
    }
    given |= {"seeds": seeds, "jobs": jobs}
    study = study_from(
        [], {name: each for name, each in given.items() if each is not None and each is not False}, file
    )
    plan, max_cost = make_plan(study), study.options.max_cost
    if dry_run:
        introduce(plan, found := survey(plan, max_cost), study.jobs)
        _show_commands(plan, found, as_json)
        return
    with Interrupts() as interrupted:
        runner = play_sweep(plan, max_cost, study.jobs, interrupted)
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
        rows = [[r.name, str(r.turns), progress_cell(r), dollars(r.cost_usd), r.status] for r in runs]
        heads = ["run", "turns", progress_head(runs), "cost", "status"]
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
