from harness.cli.options import Json, new_app
from harness.cli.run_options import takes
from harness.session.options import Options

app = new_app()


@app.command()
@takes("play")
def play(options: Options, as_json: Json = False) -> None:
    """Play a new run. The word `play` may be left out. With --model human, you play in a browser."""
    from harness.cli.outside import play_here
    from harness.session import launch
    from harness.session.outsiders import with_outsider

    play_here(launch.start(with_outsider(options)), as_json)
