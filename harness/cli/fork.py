from typing import Annotated

import typer

from harness.cli.options import Json, new_app
from harness.cli.run_options import takes
from harness.record.locate import find_moment
from harness.session.options import Options

app = new_app()


@app.command()
@takes("fork")
def fork(
    moment: Annotated[str, typer.Argument(metavar="RUN@TURN", help="The fork continues after this turn.")],
    options: Options,
    as_json: Json = False,
) -> None:
    """Start a new run from any turn of another. What is not given stays as in the parent.

    A change of model, rule, notes or handoff opens a fresh window from the last handoff and the notes.
    --fresh-window does that alone, and so gives the matched control.
    """
    from harness.cli.outside import play_here
    from harness.session import launch
    from harness.session.outsiders import with_outsider

    parent, turn = find_moment(moment)
    before = next((each.setup for each in parent.header.lineage if turn < each.turn), parent.header.setup)
    options = with_outsider(options, None if options.fresh_setup else before.model)
    play_here(launch.fork(parent, turn, options), as_json)
