"""Players in Python: the replies that they give, and a hosted model to wrap."""

from dataclasses import replace
from typing import Any

import msgspec

from harness.errors import InputError
from harness.models.functions import Player, own_player
from harness.models.hosted import HostedPlayer
from harness.models.interface import Reply, ToolCall
from harness.session.keywords import options_from, with_keywords
from harness.session.options import Command, Options
from harness.session.setups import choose_model
from harness.tools import ACT_NOTES, ACT_PRESS


@with_keywords("model")
def model(name: str, **options: Any) -> Player:
    """A model as a function from a request to a reply, for your own player to wrap."""
    chosen = options_with(name, None, options, "model")
    if (settings := choose_model(chosen, None)) is None:
        raise InputError("model takes the name of a model.")
    return HostedPlayer(settings, chosen.base_url)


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


def options_with(
    player: str | Player | None, name: str | None, given: dict[str, Any], command: Command
) -> Options:
    if "model" in given:
        raise InputError(f"{command} has no option 'model'. Give the player as an argument.")
    options = options_from(given, command)
    if player is None or isinstance(player, str):
        return replace(options, model=player, name=name)
    return replace(options, own_player=own_player(player, name))


def _json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=lambda odd: odd.item()).decode()
