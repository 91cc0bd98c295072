from harness.cli.options import Json, RunName
from harness.cli.run_options import takes
from harness.record.locate import find_run
from harness.session.options import Options
from harness.state import load


@takes("resume")
def resume(name: RunName, options: Options, as_json: Json = False) -> None:
    """Continue a run exactly where it stopped. --turns and --max-cost extend a finished one."""
    from harness.cli.playing import conclude, play_here
    from harness.session import launch

    run = find_run(name)
    if ending := launch.standing_ending(run, options):
        conclude(load(run), ending, as_json)
    else:
        play_here(launch.resume(run, options), as_json)
