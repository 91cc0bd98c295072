"""Players in Python: the replies that they give, and a hosted model to wrap."""

from typing import Any

import msgspec
from msgspec.structs import replace

from harness.errors import InputError
from harness.models import functions
from harness.models.functions import Player
from harness.models.hosted import HostedPlayer
from harness.models.interface import Reply, ToolCall
from harness.session.options import choose_setup, options_from
from harness.sweeps.study import Entrant
from harness.tools import ACT_NOTES, ACT_PRESS


def model(
    name: str,
    *,
    base_url: str | None = None,
    effort: str | None = None,
    max_output_tokens: int | None = None,
    prices: str | None = None,
) -> Player:
    """A model as a function from a request to a reply, for your own player to wrap."""
    given = {"base_url": base_url, "effort": effort, "max_output_tokens": max_output_tokens, "prices": prices}
    chosen = options_from(given, tuple(given), "model")
    return HostedPlayer(choose_setup(replace(chosen, model=name)).model, base_url)


def act(*buttons: str, notes: str | None = None, text: str = "") -> Reply:
    """A reply that presses `buttons`, and may give `notes` to the rule's tool for a text of notes."""
    written = () if notes is None else (ToolCall(*ACT_NOTES, _json({"notes": notes})),)
    return Reply(text=text, calls=(*written, ToolCall(*ACT_PRESS, _json({"buttons": buttons}))))


def call(tool: str, /, **arguments: Any) -> ToolCall:
    """A call of any tool that the rule offers, for the `calls` of a `Reply`."""
    return ToolCall("", tool, _json(arguments))


def end_run(reason: str = "") -> Reply:
    """A reply that ends the run, with the outcome `quit`."""
    return Reply(text=reason, stop="quit")


def entrant_of(player: str | Player, name: str | None) -> Entrant:
    if not isinstance(player, str):
        settings = functions.settings_of(player, name)
        return Entrant(settings.name, player, settings)
    if name is not None:
        raise InputError("name labels a function. A model is recorded under its own name.")
    return Entrant(player)


def _json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=lambda odd: odd.item()).decode()
