from typing import Annotated

import typer

from harness.cli.options import Json
from harness.cli.run_options import takes
from harness.record.locate import find_moment
from harness.session.options import Options


@takes("fork")
def fork(
    moment: Annotated[str, typer.Argument(metavar="RUN@TURN", help="The fork continues after this turn.")],
    options: Options,
    as_json: Json = False,
) -> None:
    """Start a new run from any turn of another. What is not given stays as in the parent.

    A change of model, rule, notes or handoff opens a fresh window from the last handoff and the notes.
    --fresh-window opens one and changes nothing else, so use it as the control.
    """
    from harness.cli.playing import play_here
    from harness.session import launch

    play_here(launch.fork(*find_moment(moment), options), as_json)
