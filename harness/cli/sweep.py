import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import replace

from harness.cli.options import Json, new_app
from harness.cli.run_options import takes, without
from harness.session.options import PLAY, Options
from harness.common.terminal import say, show, show_json

if TYPE_CHECKING:
    from harness.sweeps.folder import Survey
    from harness.sweeps.plan import Plan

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
    jobs: Annotated[int, typer.Option(min=1, max=256, metavar="J", help="Runs at once.")] = 4,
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
    from harness.sweeps.display import SweepDisplay, conclude, introduce
    from harness.session.interrupts import Interrupts
    from harness.sweeps.folder import claim, survey
    from harness.sweeps.plan import make_plan
    from harness.sweeps.runner import Runner, check_ready

    plan = make_plan(
        models, rules or [], seeds, replace(options, seed=seed, max_cost=max_cost, out=out), moment
    )
    found = survey(plan, max_cost)
    if plan.format == 1:
        say("This sweep began under old-1, new-1 and lean-1, so here the bare names mean those rules.")
    if dry_run:
        introduce(plan, found, jobs)
        _show_commands(plan, found, as_json)
        return
    check_ready(plan, found)
    with claim(plan, max_cost) as found, Interrupts() as should_stop:
        introduce(plan, found, jobs)
        runner = Runner(plan, found, should_stop)
        with suppress(KeyboardInterrupt), SweepDisplay(plan, runner, should_stop) as display:
            runner.play(jobs, display.tick)
    conclude(plan, runner, as_json)


def _show_commands(plan: "Plan", found: "Survey", as_json: bool) -> None:
    from harness.sweeps.commands import single_commands

    commands = single_commands(plan, found)
    if found.manifest.max_cost is not None:
        say("Each paid run has an equal part of --max-cost.")
    if as_json:
        show_json({"path": str(plan.folder), "commands": commands})
        return
    for command in commands:
        show(shlex.join(command))
