from harness.cli.options import Json, RunName, new_app
from harness.cli.run_options import takes
from harness.record.locate import find_run
from harness.session.options import RESUME, Options
from harness.state import load

app = new_app()


@app.command()
@takes(RESUME)
def resume(name: RunName, options: Options, as_json: Json = False) -> None:
    """Continue a run exactly where it stopped. --turns and --max-cost extend a finished one."""
    from harness.cli.outside import play_outside
    from harness.cli.playing import conclude, play_in_terminal
    from harness.drivers.players import NOBODY
    from harness.session import launch

    run = find_run(name)
    if ending := launch.standing_ending(run, options):
        conclude(load(run), ending, as_json)
        return
    if run.header.setup.model.external:
        with launch.resume(run, options, NOBODY) as session:
            play_outside(session, options, as_json)
        return
    with launch.resume(run, options) as session:
        play_in_terminal(session, as_json)
