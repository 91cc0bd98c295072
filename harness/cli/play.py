from typing import Annotated

import typer

from harness.cli.options import Json, new_app
from harness.cli.run_options import takes
from harness.session.options import Options

app = new_app()

PersonName = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="With --model human: who plays, for reports.")
]


@app.command()
@takes("play")
def play(options: Options, name: PersonName = None, as_json: Json = False) -> None:
    """Play a new run. The word `play` may be left out. With --model human, you play in a browser."""
    from harness.cli.outside import play_here, with_outsider
    from harness.session import launch

    play_here(launch.start(with_outsider(options, name)), as_json)
