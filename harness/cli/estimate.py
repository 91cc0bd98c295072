from typing import Annotated

import typer

from harness.analysis import estimate as model
from harness.cli.options import Json
from harness.cli.run_options import takes
from harness.common.terminal import say, show, show_json
from harness.emulator.bundled import likely_last_turn
from harness.emulator.rom import default_rom, load_rom
from harness.record.locate import find_run
from harness.session.limits import tier_notice
from harness.session.options import DEFAULT_TURNS, Options
from harness.session.setups import choose_setup


@takes("play")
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
    rom = load_rom(options.rom or default_rom(setup.model.name)).info
    turns = likely_last_turn(rom, options.turns or DEFAULT_TURNS)
    basis = find_run(like) if like else None
    found = model.estimate(setup, rom.console, turns, basis, options.tier)
    if as_json:
        show_json(found)
        return
    say(tier_notice(setup, options.tier))
    show(found.describe())
    usage = found.usage
    show(f"Tokens: {usage.input:,} in, {usage.cache_read:,} of them cached, and {usage.output:,} out.")
