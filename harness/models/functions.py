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
from msgspec.structs import replace

from harness.errors import InputError
from harness.models.hosted import HostedPlayer, Tab
from harness.models.hosts import PYTHON
from harness.models.interface import ModelSettings, Reply, Request, Supervisor

Player = Callable[[Request], Reply]

MAX_COST_USD = 10_000
_MAX_NAME_CHARS = 100
_MAX_DEPTH = 6
_MODEL_DEPTH = 3
_MAX_ITEMS = 100
# A player may change its own state as it plays, so it keeps the variant with which it was first seen.
_variants: WeakKeyDictionary[object, str] = WeakKeyDictionary()


class FunctionModel:
    """If the function wraps a `harness.model`, the replies that it makes without one are free."""

    def __init__(self, player: Player) -> None:
        self._player, self._is_metered = player, _holds_a_model(player, _MODEL_DEPTH)

    def ask(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        with Tab(supervisor) as tab:
            reply = checked_reply(self._player(request))
        self._is_metered |= tab.latest is not None
        return tab.settle(reply) if self._is_metered else reply

    def close(self) -> None:
        pass


def checked_reply(reply: object) -> Reply:
    """What is acted on must be what the log will give back."""
    try:
        plain = msgspec.json.decode(msgspec.json.encode(reply), type=Reply)
    except (TypeError, ValueError) as error:
        raise InputError(f"A player must give a harness.Reply, as harness.act does: {error}.") from None
    if not isinstance(reply, Reply) or not 0 <= (plain.cost_usd or 0) <= MAX_COST_USD:
        raise InputError(
            f"A player must give a harness.Reply, with a cost from 0 to {MAX_COST_USD:,} if any."
        )
    calls = (call if call.id else replace(call, id=f"call_{at}") for at, call in enumerate(plain.calls))
    return replace(plain, calls=tuple(calls))


def settings_of(player: Player, name: str | None) -> ModelSettings:
    if not callable(player):
        raise InputError(f"A player is a model's name or a function, not {player!r}.")
    if name is None:
        return ModelSettings(
            name=_name(player), provider=PYTHON, model=_name(player), variant=variant_of(player)
        )
    return named(name)


def named(name: str) -> ModelSettings:
    if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > _MAX_NAME_CHARS:
        raise InputError(f"name must be one line of at most {_MAX_NAME_CHARS} characters, not {name!r}.")
    return ModelSettings(name=name, provider=PYTHON, model=name)


def is_same_player(recorded: ModelSettings, player: Player, name: str | None) -> bool:
    given = settings_of(player, name)
    if recorded.provider != PYTHON:
        return False
    if name is None and recorded.variant is None:  # Format 1 knew a player by its name alone.
        return recorded.name in (given.name, type(player).__name__)
    return given.name == recorded.name and given.variant in (None, recorded.variant)


def refuse_another(recorded: ModelSettings, player: Player, name: str | None) -> None:
    """A run names whoever really played it, so only that player may resume it."""
    if recorded.provider != PYTHON:
        raise InputError(f"This run is {recorded.name}'s, so a function cannot resume it. Fork it instead.")
    if not is_same_player(recorded, player, name):
        raise InputError(
            f"This is not the function that played the run as {recorded.name!r}: its name, code or values "
            f"differ. Fork the run, or give name={recorded.name!r} if it is the same player."
        )


def refuse_stepping(recorded: ModelSettings, name: str | None) -> None:
    """A function's run can be stepped only by someone who gives its name, and so vouches for the label."""
    if recorded.provider != PYTHON:
        raise InputError(f"This run is {recorded.name}'s, so nobody else can answer in it. Fork it instead.")
    if name != recorded.name and (name is not None or recorded.variant):
        raise InputError(f"This run was played by {recorded.name!r}. Give that name, or fork it.")


def _name(player: object) -> str:
    if isinstance(player, partial):
        return _name(player.func)
    return getattr(player, "__name__", type(player).__name__)


def variant_of(player: object) -> str:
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


def _holds_a_model(value: object, depth: int) -> bool:
    parts = _parts(value) if depth else []
    if depth and inspect.isfunction(value):
        parts += (value.__globals__.get(name) for name in value.__code__.co_names)
    return isinstance(value, HostedPlayer) or any(_holds_a_model(part, depth - 1) for part in parts)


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
    if isinstance(value, HostedPlayer):
        return [repr(value.settings)]
    if isinstance(value, Number):
        return [str(value)]
    return [*getattr(value, "__dict__", {}).values()]
