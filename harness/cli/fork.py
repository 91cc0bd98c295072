from functools import partial
from typing import Annotated

import typer

from harness.cli.options import Json, new_app
from harness.cli.play import PersonName
from harness.cli.run_options import takes
from harness.record.locate import find_moment
from harness.session.options import FORK, Options

app = new_app()


@app.command()
@takes(FORK)
def fork(
    moment: Annotated[str, typer.Argument(metavar="RUN@TURN", help="The fork continues after this turn.")],
    options: Options,
    name: PersonName = None,
    as_json: Json = False,
) -> None:
    """Start a new run from any turn of another. What is not given stays as in the parent.

    A change of model, rule, notes or handoff opens a fresh window from the last handoff and the notes.
    --fresh-window does that alone, and so gives the matched control.
    """
    from harness.cli.outside import outsider, play_outside
    from harness.cli.playing import play_in_terminal
    from harness.drivers.players import NOBODY, setup_for, setup_for_model
    from harness.session import launch

    parent, turn = find_moment(moment)
    header = parent.header
    before = next((each.setup for each in header.lineage if turn < each.turn), header.setup)
    if player := outsider(options, name, None if options.fresh_setup else before.model):
        with launch.fork(parent, turn, options, NOBODY, partial(setup_for, player)) as session:
            play_outside(session, options, as_json)
        return
    with launch.fork(parent, turn, options, choose=setup_for_model) as session:
        play_in_terminal(session, as_json)
