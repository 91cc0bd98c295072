"""From a run's settings to the bytes of its requests, and to a model that answers them."""

from collections.abc import Callable

from harness.errors import InputError
from harness.models import neutral
from harness.models.hosts import BUILTIN
from harness.models.interface import Model, ModelSettings, Request
from harness.models.players import PLAYERS, BuiltinPlayer


def encode(settings: ModelSettings, request: Request) -> bytes:
    return neutral.encode(request)


def connect(
    settings: ModelSettings, *, base_url: str | None, seed: int, on_retry: Callable[[str, float], None]
) -> Model:
    if settings.provider != BUILTIN or settings.model not in PLAYERS:
        raise InputError(f"This release has no player {settings.model!r}.")
    return BuiltinPlayer(settings.model, seed)
