from typing import Annotated

import typer

from harness.cli.run_options import takes
from harness.common.terminal import say
from harness.drivers import joining
from harness.drivers.seat import Seat
from harness.errors import InputError
from harness.session.options import Options


@takes("agent")
def mcp(
    options: Options,
    run: Annotated[
        str | None,
        typer.Argument(
            metavar="[RUN]", help="The run, or the folder in which to begin it. The same as --out."
        ),
    ] = None,
) -> None:
    """Serve a run to an MCP client over stdio. Without RUN, each start begins a new one under logs/."""
    if run is not None and options.out:
        raise InputError("RUN and --out each name the run. Give one of them.")
    found = joining.join(str(options.out) if options.out else run, options)
    from harness.drivers.mcp_server import serve

    say(f"Recording to {found.path}")
    with Seat(found, options) as seat:
        serve(seat)
