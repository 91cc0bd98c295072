from typing import Annotated

import typer

from harness.cli.options import Json, new_app
from harness.cli.run_options import takes
from harness.session.options import PLAY, Options

app = new_app()

PersonName = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="With --model human: who plays, for reports.")
]


@app.command()
@takes(PLAY)
def play(options: Options, name: PersonName = None, as_json: Json = False) -> None:
    """Play a new run. The word `play` may be left out. With --model human, you play in a browser."""
    from harness.cli.outside import outsider, play_outside
    from harness.cli.playing import play_in_terminal
    from harness.drivers.players import NOBODY, setup_for
    from harness.session import launch

    if player := outsider(options, name):
        with launch.start(options, NOBODY, setup_for(player, options)) as session:
            play_outside(session, options, as_json)
        return
    with launch.start(options) as session:
        play_in_terminal(session, as_json)
