"""The options of a run, declared once for play, resume, fork, sweep and estimate."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

import typer

from harness.session.options import Options

# For each field of Options: the placeholder for its value, and its help.
HELP = {
    "model": (
        "M",
        "The player: kimi-k3, claude-..., PROVIDER/MODEL, human, or the keyless random, explorer or scribe.",
    ),
    "rule": (
        "R",
        "new (the default) or another of `harness rules`, a TOML file, or a run whose rule to use.",
    ),
    "set": ("FIELD=VALUE", "Change a field of the rule, such as memory_bytes=500. Give it once for each."),
    "goal": ("TEXT", "A task to add to the system prompt, as part of the rule."),
    "notebook": ("FILE.py", "Your own notebook: a subclass of harness.Notebook. FILE.py:CLASS names one."),
    "rom": (
        "FILE",
        "A ROM, courier, courier-gba, clerk or clerk-long. Default: the run's, the one in roms/, or courier.",
    ),
    "turns": ("N", "Stop after this turn, counted from turn 1. A new run's default is 2000."),
    "seed": ("N", "Varies the game's randomness, and draws Courier's world at the start of a run."),
    "save": ("FILE", "A battery save to start from. It is never written to."),
    "core": ("CORE", "mgba for a Game Boy ROM, or the path of an mGBA libretro core."),
    "milestones": ("FILE", "The referee's TOML file. Default: chosen by the ROM's header."),
    "max_cost": ("USD", "Stop before the run's own spending would pass this. inf lifts a cap."),
    "out": ("DIR", "The folder to create. Default: a new one under logs/."),
    "base_url": ("URL", "Another server: with /v1 for OpenAI-style APIs, without it for Anthropic."),
    "effort": ("LEVEL", "Reasoning effort, in the provider's own terms, such as low or high."),
    "max_output_tokens": ("N", "The cap on one reply, reasoning included."),
    "prices": ("IN,OUT", "USD for a million tokens: IN,OUT[,CACHE_READ[,CACHE_WRITE]]."),
    "tier": ("TIER", "flex waits longer and pays half, where the host offers that. Or standard."),
    "provider": ("NAME", "On OpenRouter, the only provider that may serve the player."),
    "plant": ("LINE", "Add this line to the notes, or to the handoff if the rule has no notebook."),
    "strike": ("TEXT", "Remove each line that holds this text from the notes and the handoff."),
    "tool_mode": ("MODE", "json asks through a JSON schema, for models that cannot call tools. Or native."),
    "sculptor": ("M", "An outer model that may rewrite the player's context. In a fork, none turns it off."),
    "sculptor_policy": ("P", "gated (the default), conservative, targeted or a TOML file."),
    "sculptor_base_url": ("URL", "--base-url for the sculptor."),
    "sculptor_effort": ("LEVEL", "--effort for the sculptor."),
    "sculptor_prices": ("IN,OUT", "--prices for the sculptor."),
    "rewind_game": (None, "A sculptor's rollback takes the game back too."),
    "notes": ("FILE", "Replace the notes with this file's text."),
    "handoff": ("FILE", "Replace the last handoff with this file's text."),
    "fresh_window": (None, "Go on from the last handoff and the notes, as a change of rule or model does."),
    "sweep_max_cost": (
        "USD",
        "For a run in a sweep's folder: the sweep's cap, for this command. inf lifts it.",
    ),
    "fresh_setup": (None, "Take no model, rule or sculptor from the parent, nor their settings."),
    "fresh_memory": (None, "Keep the game, and forget the notes, the handoff and the conversation."),
}

Command = Callable[..., None]


def without(names: tuple[str, ...], *left_out: str) -> tuple[str, ...]:
    return tuple(name for name in names if name not in left_out)


def takes(names: tuple[str, ...], **own_help: str) -> Callable[[Command], Command]:
    """Give a command these options. It receives them together, as its parameter `options`."""
    kinds, blank = get_type_hints(Options) | {"notebook": str | None}, Options()

    def parameter(name: str) -> inspect.Parameter:
        metavar, text = HELP[name]
        option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=own_help.get(name, text))
        return inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=getattr(blank, name),
            annotation=Annotated[kinds[name], option],
        )

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(**given: Any) -> None:
            command(options=Options(**{name: given.pop(name) for name in names}), **given)

        own = [entry for entry in inspect.signature(command).parameters.values() if entry.name != "options"]
        every = [*(entry.replace(kind=entry.KEYWORD_ONLY) for entry in own), *map(parameter, names)]
        gather.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        gather.__annotations__ = {entry.name: entry.annotation for entry in every}
        return gather

    return decorate
