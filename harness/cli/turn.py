from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from harness.cli.options import Json, new_app
from harness.cli.run_options import takes
from harness.common.terminal import show_document, show_json
from harness.drivers import joining
from harness.drivers.shell import TurnCommand, take_turn
from harness.errors import InputError
from harness.session.options import Options

app = new_app()


class _WithPairedCalls(TyperCommand):
    """Typer has no way to declare an option that takes two values and may be repeated."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        next(option for option in self.params if option.name == "call").nargs = 2
        ctx.meta["calls"] = self.make_parser(ctx).parse_args(list(args))[0].get("call")
        return super().parse_args(ctx, args)


@app.command(cls=_WithPairedCalls)
@takes("agent", out=None)
def turn(
    run: Annotated[str, typer.Argument(metavar="RUN", help="The run, or the folder in which to begin it.")],
    options: Options,
    context: typer.Context,
    press: Annotated[
        list[str] | None, typer.Option(metavar="BUTTONS", help='Press these, as in "up a". "" waits.')
    ] = None,
    say: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A thought, or the handoff when it is asked for.")
    ] = None,
    page: Annotated[str | None, typer.Option("--notes", metavar="PAGE", help="Write the notes.")] = None,
    call: Annotated[
        list[str] | None, typer.Option(metavar="TOOL JSON", help="Call a tool of the rule. May be repeated.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Play from a shell. Each command is one reply of the player.

    Without --press, --say, --notes or --call, begin the run or show where it stands.
    """
    answer = TurnCommand(press or (), say, page, context.meta["calls"] or ())
    if answer and not joining.exists(run):
        raise InputError(f"There is no run {run!r} to answer. To begin one, leave the answer out.")
    shown = take_turn(joining.join(run, options), options, answer)
    if as_json:
        show_json(shown)
    else:
        show_document(shown.text)
