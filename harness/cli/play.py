from harness.cli.options import Json, new_app
from harness.cli.run_options import takes
from harness.session.options import PLAY, Options

app = new_app()


@app.command()
@takes(PLAY)
def play(options: Options, as_json: Json = False) -> None:
    """Play a new run. The word `play` may be left out."""
    from harness.cli.playing import play_in_terminal
    from harness.session import launch

    with launch.start(options) as session:
        play_in_terminal(session, as_json)
