import contextlib
import sys
from socket import socket
from typing import Annotated

import typer

from harness.cli.options import new_app
from harness.common.terminal import say, show
from harness.errors import InputError
from harness.record.locate import LOGS, find_folder, run_folders
from harness.record.run import EVENTS, HEADER, Run

app = new_app()

USUAL_PORT = 8642


@app.command()
def view(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[RUN...]", help="Runs or sweeps. Default: all of logs/.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help=f"Default: {USUAL_PORT}, or any that is free."),
    ] = None,
    browser: Annotated[
        bool | None, typer.Option("--open/--no-open", help="Open a browser. Default: in a terminal.")
    ] = None,
) -> None:
    """Watch runs live, scrub through them, and put two side by side. Only this machine can connect."""
    from harness.viewer.web import LOOPBACK, open_browser

    roots = [find_folder(name) for name in names or ()]
    for root in roots:
        if len(roots) == 1 and any((root / name).exists() for name in (HEADER, EVENTS)):
            Run(root)
        elif not run_folders(root) and any(root.iterdir()):
            raise InputError(f"{root} is not a run, and holds none.")
    with _listen(port) as listener, contextlib.suppress(KeyboardInterrupt):
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        show(address)
        say("The viewer is at this address until you press Ctrl-C.")
        if sys.stdout.isatty() if browser is None else browser:
            open_browser(address)
        # They load while the browser starts.
        from harness.viewer.library import Library
        from harness.viewer.server import serve

        serve(Library(roots or [LOGS]), listener)


def _listen(port: int | None) -> socket:
    from harness.viewer.web import listen

    try:
        return listen(USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None:
            return listen(0)
        raise InputError(f"Port {port} is in use or not allowed. Choose another --port.") from error
