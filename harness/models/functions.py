"""A user's function as a player: calling it, and naming it."""

import gc
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from secrets import token_hex

import msgspec
from msgspec.structs import replace

from harness.errors import InputError
from harness.models.hosted import HostedPlayer
from harness.models.hosts import PYTHON
from harness.models.interface import ModelSettings, Reply, Request, Supervisor
from harness.models.side_calls import SideCalls

Player = Callable[[Request], Reply]

MAX_COST_USD = 10_000
_MAX_NAME_CHARS = 100
_MODEL_DEPTH = 4


@dataclass(frozen=True)
class OwnPlayer:
    """A player that the user brings. Without a `function`, its answers come from whoever drives the run."""

    settings: ModelSettings
    function: Player = lambda _: Reply(stop="quit")


class FunctionModel:
    def __init__(self, player: Player, side_calls: SideCalls) -> None:
        self._player = player
        self._side_calls = side_calls
        side_calls.expected = _holds_a_model(player, _MODEL_DEPTH)

    def ask(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        with self._side_calls.during(request, supervisor):
            given = self._player(request)
        return self._side_calls.left_out_of(checked_reply(given))

    def close(self) -> None:
        self._side_calls.close()


def checked_reply(reply: object) -> Reply:
    """What is acted on must be what the log will give back."""
    if isinstance(reply, Reply) and isinstance(reply.cost_usd, float):
        reply = replace(reply, cost_usd=float(reply.cost_usd))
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


def own_player(function: Player, name: str | None) -> OwnPlayer:
    """Nothing shows that a function is unchanged, so without a `name` it is unlike any other."""
    if not callable(function):
        raise InputError(f"A player is a model's name or a function, not {function!r}.")
    if name is None:
        label = _name(function)
        return OwnPlayer(
            ModelSettings(name=label, provider=PYTHON, model=label, variant=token_hex(4)), function
        )
    return OwnPlayer(named(name), function)


def named(name: str) -> ModelSettings:
    if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > _MAX_NAME_CHARS:
        raise InputError(f"name must be one line of at most {_MAX_NAME_CHARS} characters, not {name!r}.")
    return ModelSettings(name=name, provider=PYTHON, model=name)


def refuse_another(recorded: ModelSettings, name: str | None) -> None:
    """A run names whoever really played it. Who goes on with it vouches for that by giving its name."""
    if recorded.provider != PYTHON:
        raise InputError(f"This run is {recorded.name}'s, so nobody else can answer in it. Fork it instead.")
    if name != recorded.name and (name is not None or recorded.variant):
        raise InputError(
            f"This run was played by {recorded.name!r}. "
            f"Fork it, or give name={recorded.name!r} if this is the same player."
        )


def _name(player: object) -> str:
    if isinstance(player, partial):
        return _name(player.func)
    return getattr(player, "__name__", type(player).__name__)


def _holds_a_model(value: object, depth: int) -> bool:
    if isinstance(value, HostedPlayer) or not depth or inspect.ismodule(value) or inspect.isclass(value):
        return isinstance(value, HostedPlayer)
    if inspect.isfunction(value):
        used = map(value.__globals__.get, value.__code__.co_names)
        parts = [*used, *(value.__closure__ or ()), *(value.__defaults__ or ())]
    else:
        parts = gc.get_referents(value)[:100]
    return any(_holds_a_model(part, depth - 1) for part in parts)
