"""Options as a user gives them, by name: checking their values, and showing them in a signature."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, get_args

import msgspec

from harness.common.files import suggestion
from harness.errors import InputError
from harness.rules import Rule
from harness.session.options import OPTIONS, Command, Options, flag_of, options_of
from harness.session.settings import plain

_Function = TypeVar("_Function", bound=Callable[..., Any])


def options_from(given: Mapping[str, object], command: Command) -> Options:
    """The command line, Python and a study's file all pass here."""
    refuse_unknown(given, options_of(command), command)
    return Options(**{name: checked(name, value) for name, value in given.items() if value is not None})


def refuse_unknown(given: Iterable[str], known: list[str], source: object) -> None:
    for name in given:
        if name not in known:
            hint = "" if name in OPTIONS else suggestion(name, known)
            if name in Rule.__struct_fields__ and "vary" in known:
                hint = " A field of the rule goes under `set` or `vary`."
            raise InputError(f"{source} has no option {name!r}.{hint} It takes {', '.join(known)}.")


def checked(name: str, given: object) -> Any:
    option = OPTIONS[name]
    kind = Options.__annotations__[name]
    if option.read:
        return option.read(given)
    given = os.fspath(given) if isinstance(given, os.PathLike) else given
    try:
        value = msgspec.convert(plain(given), kind, dec_hook=lambda path, text: path(text))
    except msgspec.ValidationError as error:
        wanted = next(iter(get_args(kind)), kind)
        hint = " It is a whole number." if wanted is int else ""
        if choices := get_args(wanted):
            hint = f" It is one of {', '.join(choices)}."
        raise InputError(f"{name}={given!r} is not allowed: {error}.{hint}") from None
    if fault := option.check(value):
        raise InputError(f"{flag_of(name)} {fault}.")
    return value


def with_keywords(command: Command) -> Callable[[_Function], _Function]:
    """Spell out a function's `**options` in its signature, for `help` and for a notebook to complete."""

    def spell_out(function: _Function) -> _Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
            for name in options_of(command)
            if name != "model" and name not in signature.parameters
        ]
        function.__signature__ = signature.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
        return function

    return spell_out
