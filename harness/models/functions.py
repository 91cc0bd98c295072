"""A user's function as a player: calling it, and telling it from another of the same name."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import CodeType
from weakref import WeakKeyDictionary

import msgspec

from harness.errors import InputError
from harness.models.hosts import PYTHON
from harness.models.interface import ModelSettings, Reply, Request, Supervisor

Player = Callable[[Request], Reply]

_MAX_NAME_CHARS = 100
_MAX_DEPTH = 6
_MAX_ITEMS = 100
# A player may change its own state as it plays, so it keeps the variant with which it was first seen.
_variants: WeakKeyDictionary[object, str] = WeakKeyDictionary()


class FunctionModel:
    def __init__(self, player: Player) -> None:
        self._player = player

    def ask(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        reply = self._player(request)
        try:
            # What is acted on must be what the log will give back.
            return msgspec.json.decode(msgspec.json.encode(reply), type=Reply)
        except (TypeError, ValueError) as error:
            raise InputError(f"A player must return a harness.Reply, as harness.act does: {error}.") from None

    def close(self) -> None:
        pass


def settings_of(player: Player, name: str | None) -> ModelSettings:
    if not callable(player):
        raise InputError(f"A player is a model's name or a function, not {player!r}.")
    if name is None:
        return ModelSettings(
            name=_name(player), provider=PYTHON, model=_name(player), variant=_variant(player)
        )
    if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > _MAX_NAME_CHARS:
        raise InputError(f"name must be one line of at most {_MAX_NAME_CHARS} characters, not {name!r}.")
    return ModelSettings(name=name, provider=PYTHON, model=name)


def refuse_another(recorded: ModelSettings, player: Player, name: str | None) -> None:
    """A run names whoever really played it, so only that player may resume it."""
    if recorded.provider != PYTHON:
        raise InputError(f"This run is {recorded.name}'s, so a function cannot resume it. Fork it instead.")
    given = settings_of(player, name)
    if name is None and recorded.variant is None:  # Format 1 knew a player by its name alone.
        same = recorded.name in (given.name, type(player).__name__)
    else:
        same = given.name == recorded.name and given.variant in (None, recorded.variant)
    if not same:
        raise InputError(
            f"This is not the function that played the run as {recorded.name!r}: its name, code or values "
            f"differ. Fork the run, or give name={recorded.name!r} if it is the same player."
        )


def _name(player: object) -> str:
    if isinstance(player, partial):
        return _name(player.func)
    return getattr(player, "__name__", type(player).__name__)


def _variant(player: Player) -> str:
    holder = getattr(player, "__self__", player)  # A bound method is made anew each time.
    state = _digest(holder)
    with suppress(TypeError):  # Not every object can be referred to weakly.
        state = _variants.setdefault(holder, state)
    return state if holder is player else _digest((state, getattr(player, "__func__", None)))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(_outline(value, _MAX_DEPTH)).encode()).hexdigest()[:8]


def _outline(value: object, depth: int) -> object:
    """Code and the plain values that it holds, without the addresses that differ in each process."""
    if value is None or isinstance(value, str | bytes | int | float | PurePath):
        return value
    if isinstance(value, set | frozenset):
        return sorted(repr(_outline(item, 0)) for item in value)
    if isinstance(value, list | tuple):
        return [_outline(item, depth - 1) for item in value[:_MAX_ITEMS]] if depth else len(value)
    return type(value).__qualname__, [_outline(part, depth - 1) for part in _parts(value)] if depth else None


def _parts(value: object) -> list[object]:
    if isinstance(value, dict):
        return [*value, *value.values()][: 2 * _MAX_ITEMS]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, *value.co_consts]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords, *value.keywords.values()]
    if inspect.isfunction(value):
        held = []
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # The variable is not yet assigned.
                held.append(cell.cell_contents)
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *held]
    if inspect.ismodule(value) or inspect.isclass(value):
        return [value.__name__]
    if isinstance(value, Number):
        return [str(value)]
    return [*getattr(value, "__dict__", {}).values()]
