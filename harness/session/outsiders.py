"""Players from outside: a person in a browser, or a coding agent with `harness turn` or `harness mcp`."""

from dataclasses import replace

import msgspec

from harness.errors import InputError
from harness.models.functions import OwnPlayer, named
from harness.models.interface import HUMAN, ModelSettings
from harness.session.options import Options

AGENT = "agent"
OUTSIDERS = (AGENT, HUMAN)


def with_outsider(options: Options, before: ModelSettings | None = None) -> Options:
    """With the person or the agent who plays, if one does. `before` has played the run so far."""
    kind_before = (HUMAN if before.is_person else AGENT) if before and before.external else None
    kind = options.model or kind_before
    if options.own_player or kind not in OUTSIDERS:
        return options
    if kind == AGENT and options.name == HUMAN:
        raise InputError(f"The name {HUMAN} is kept for a person, who plays with `harness --model {HUMAN}`.")
    earlier = before if before and kind == kind_before else named(kind)
    player = msgspec.structs.replace(
        earlier if options.name is None else named(options.name),
        external=True,
        variant=HUMAN if kind == HUMAN else None,
        one_window=kind == AGENT and (options.one_window or earlier.one_window),
    )
    return replace(options, own_player=OwnPlayer(player))


def refuse_stray_options(options: Options, player: ModelSettings) -> None:
    if options.name is not None and not player.external:
        raise InputError(f"--name is for --model {AGENT} or {HUMAN}. Any other player keeps its own name.")
    if options.one_window and not player.one_window:
        raise InputError(f"--one-window is for --model {AGENT}, which keeps a context of its own.")
