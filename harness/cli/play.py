from harness.cli.options import Json
from harness.cli.run_options import takes
from harness.session.options import Options


@takes("play")
def play(options: Options, as_json: Json = False) -> None:
    """Play a new run. The word `play` may be left out. With --model human, you play in a browser."""
    from harness.cli.playing import play_here
    from harness.session import launch

    play_here(launch.start(options), as_json)
