"""Giving a command the options of a run."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from harness.session.keywords import options_from
from harness.session.options import OPTIONS, Command, Options, flag_of, options_of

_Callback = Callable[..., None]


def takes(command: Command, **own_help: str | None) -> Callable[[_Callback], _Callback]:
    """It receives them together, as its parameter `options`. One whose help is None is left out.

    A sweep gets a table of what was given, since some of its options have several values.
    """
    names = [name for name in options_of(command) if own_help.get(name, "") is not None]

    def parameter(name: str) -> inspect.Parameter:
        option = OPTIONS[name]
        kind = Options.__annotations__[name]
        is_axis = command == "sweep" and option.axis
        text = f"{option.axis} Give it once for each." if is_axis else own_help.get(name, option.help)
        typed_as = list[str] | None if is_axis or option.read else str | None if kind is Any else kind
        return inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                typed_as, typer.Option(flag_of(name), metavar=option.placeholder, help=text)
            ],
        )

    def decorate(callback: _Callback) -> _Callback:
        @functools.wraps(callback)
        def gather(**given: Any) -> None:
            chosen = {name: given.pop(name) for name in names}
            callback(options=chosen if command == "sweep" else options_from(chosen, command), **given)

        own = [entry for entry in inspect.signature(callback).parameters.values() if entry.name != "options"]
        every = [*(entry.replace(kind=entry.KEYWORD_ONLY) for entry in own), *map(parameter, names)]
        gather.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        gather.__annotations__ = {entry.name: entry.annotation for entry in every}
        return gather

    return decorate
