from harness.cli.options import Json, RunName, new_app
from harness.cli.run_options import takes
from harness.options import Options
from harness.record.events import FINISHED
from harness.record.locate import find_run
from harness.state import load

app = new_app()


@app.command()
@takes(("turns", "max_cost", "rom", "core", "base_url", "sculptor_base_url"))
def resume(name: RunName, options: Options, as_json: Json = False) -> None:
    """Continue a run exactly where it stopped. --turns and --max-cost extend a finished one."""
    from harness import launch
    from harness.cli.sitting import conclude, sit

    run = find_run(name)
    if run.ending and run.ending.outcome in FINISHED and options.turns is None and options.max_cost is None:
        conclude(load(run)[0], run.ending, as_json)
        return
    with launch.resume(run, options) as session:
        sit(session, as_json)
