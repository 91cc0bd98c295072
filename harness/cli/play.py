from harness.cli.options import Json, new_app
from harness.cli.run_options import takes
from harness.session.options import PLAY, Options

app = new_app()


@app.command()
@takes(PLAY)
def play(options: Options, as_json: Json = False) -> None:
    """Play a new run. The word `play` may be left out."""
    from harness.session import launch
    from harness.cli.playing import sit

    with launch.start(options) as session:
        sit(session, as_json)
