from typing import Annotated

import typer

from harness.analysis import estimate as model
from harness.cli.options import Json, new_app
from harness.cli.run_options import takes
from harness.emulator.rom import default_rom, load_rom
from harness.session.options import DEFAULT_TURNS, PLAY, Options, choose_setup
from harness.record.locate import find_run
from harness.common.terminal import dollars, duration, show, show_json

app = new_app()


@app.command()
@takes(PLAY)
def estimate(
    options: Options,
    like: Annotated[
        str | None,
        typer.Option(
            "--like", "--from", metavar="RUN", help="Take reply sizes and pace from this run of yours."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Give a range for the cost and time of a run. It needs no key."""
    setup = choose_setup(options)
    console = load_rom(options.rom or default_rom()).info.console
    found = model.estimate(setup, console, options.turns or DEFAULT_TURNS, find_run(like) if like else None)
    if as_json:
        show_json(found)
        return
    show(describe(found))
    usage = found.usage
    show(f"Tokens: {usage.input:,} in, {usage.cache_read:,} of them cached, and {usage.output:,} out.")


def describe(found: model.Estimate) -> str:
    cost, seconds = found.cost_usd, found.seconds
    price = (
        f"about {dollars(cost.likely)} ({dollars(cost.low)} to {dollars(cost.high)})"
        if cost
        else "cost unknown"
    )
    if found.sculptor_usd:
        price += f", of which the sculptor {dollars(found.sculptor_usd.likely)}"
    time = f"{duration(seconds.likely)} ({duration(seconds.low)} to {duration(seconds.high)})"
    return f"Estimate for {found.turns:,} turns: {price}, and {time}, going by {found.basis}."
