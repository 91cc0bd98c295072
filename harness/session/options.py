"""Every option of a run, declared once for the command line, for Python and for a study's file."""

# ruff: noqa: RUF009 (`_option` makes a field, and no shared default)

import os
from collections.abc import Callable, Set
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from harness.emulator.seeds import MAX_IDLE_FRAMES
from harness.models.functions import OwnPlayer
from harness.models.interface import Tier
from harness.session.named_rules import ToolMode
from harness.session.settings import read_settings, read_variations

DEFAULT_TURNS = 2000
File = str | os.PathLike[str]
# `agent` is `harness turn` and `harness mcp`, and `model` is `harness.model`.
Command = Literal["play", "resume", "fork", "sweep", "bench", "agent", "probe", "replay", "model"]

_NEW_RUNS: Set[Command] = {"play", "fork", "sweep", "agent"}
_ALL_PLAY: Set[Command] = {*_NEW_RUNS, "resume"}
_HOSTED: Set[Command] = {"play", "fork", "sweep", "probe", "model"}


@dataclass(frozen=True)
class Option:
    """`placeholder` stands for its value in `help`, and a flag has none.

    `check` says what is wrong with a value, if anything. `read` takes the place of the usual conversion.
    A sweep takes an option once for each value if it has help as an `axis`. In a study's file, a `path`
    starts at the file's folder, and what is `unsafe` could send a key elsewhere or run code.
    """

    placeholder: str | None
    help: str
    commands: Set[Command] = frozenset(_NEW_RUNS)
    check: Callable[[Any], str | None] = lambda _: None
    read: Callable[[Any], object] | None = None
    axis: str | None = None
    in_a_file: Literal["text", "path", "unsafe"] = "text"


def _between(least: int, most: int) -> Callable[[int], str | None]:
    return lambda number: None if least <= number <= most else f"must be from {least} to {most:,}"


def _positive(dollars: float) -> str | None:
    return None if dollars > 0 else "must be more than 0"


def _one_line(text: str) -> str | None:
    return None if len(text.strip().splitlines()) == 1 else "takes one line of text"


def _option(placeholder: str | None, *about: Any, **more: Any) -> Any:
    return field(
        default=None if placeholder else False, metadata={Option: Option(placeholder, *about, **more)}
    )


@dataclass(frozen=True, kw_only=True)
class Options:
    """None means the default, or as it was before. `own_player` is the one field that is no option."""

    own_player: OwnPlayer | None = None

    model: str | None = _option(
        "M",
        "The player: kimi-k3, claude-..., PROVIDER/MODEL, agent, human, or one with no key, such as scribe.",
        _HOSTED - {"model"},
        axis="A player. The runs of agent and human are laid out, and wait for them.",
    )
    name: str | None = _option("NAME", "What reports call the agent or the person who plays.")
    one_window: bool = _option(None, "Tell the agent to stop when its window ends, to be started afresh.")
    rule: str | None = _option(
        "R",
        "new (the default) or another of `harness rules`, a TOML file, or a run whose rule to use.",
        axis="A rule; new by default.",
        in_a_file="path",
    )
    set: dict[str, Any] | None = _option(
        "FIELD=VALUE",
        "Change a field of the rule, such as memory_bytes=500. Give it once for each.",
        read=read_settings,
    )
    vary: dict[str, list[Any]] | None = _option(
        "FIELD=V1,V2",
        "A field of the rule, and its values. Give it once for each.",
        {"sweep"},
        read=read_variations,
    )
    goal: str | None = _option("TEXT", "A task to add to the system prompt, as part of the rule.")
    notebook: Any = _option(
        "FILE.py",
        "Your own notebook: a subclass of harness.Notebook. FILE.py:CLASS names one.",
        _ALL_PLAY,
        axis="Your own notebook, for an arm under the first --rule. With several rules, or with "
        "--notebook none, each rule also gets an arm without it.",
        in_a_file="unsafe",
    )
    rom: str | None = _option(
        "FILE",
        "A ROM, or a bundled game such as clerk. Default: the run's, the one in roms/, or courier.",
        _ALL_PLAY | {"replay"},
        lambda name: None if name else "is empty. Name a game, or leave it out",
        axis="A game.",
        in_a_file="path",
    )
    turns: int | None = _option(
        "N",
        f"Stop after this turn, counted from turn 1. A new run's default is {DEFAULT_TURNS}.",
        _ALL_PLAY,
        _between(1, 1_000_000),
    )
    seed: int | None = _option(
        "N",
        "Varies the game's randomness, and draws a bundled game's world at the start of a run.",
        check=_between(0, (1 << 32) - 1),
    )
    # Past the limit, the seeds of a game that draws on timing repeat.
    seeds: int | None = _option(
        "N",
        "Runs in each arm; 1 by default. Every arm plays the same seeds.",
        {"sweep"},
        _between(1, MAX_IDLE_FRAMES),
    )
    jobs: int | None = _option("J", "Runs at once; 4 by default.", {"sweep"}, _between(1, 256))
    start_from: str | None = _option(
        "RUN@TURN", "", {"sweep"}, axis="A moment to start from, with blank memory.", in_a_file="path"
    )
    keep_memory: bool = _option(None, "With --from, keep the notes and the last handoff.", {"sweep"})
    save: Path | None = _option(
        "FILE",
        "A battery save to start from. It is never written to.",
        _NEW_RUNS - {"fork"},
        in_a_file="path",
    )
    core: str | None = _option(
        "CORE",
        "mgba for a Game Boy ROM, or the path of an mGBA libretro core.",
        _ALL_PLAY | {"replay"},
        in_a_file="unsafe",
    )
    milestones: Path | None = _option(
        "FILE",
        "The referee's TOML file. Default: chosen by the ROM's header.",
        _NEW_RUNS | {"replay"},
        in_a_file="path",
    )
    max_cost: float | None = _option(
        "USD",
        "Stop before the run's own spending would pass this. inf lifts a cap.",
        _ALL_PLAY | {"probe"},
        _positive,
    )
    out: Path | None = _option("DIR", "The folder to create. Default: a new one under logs/.")
    base_url: str | None = _option(
        "URL",
        "Another server: with /v1 for OpenAI-style APIs, without it for Anthropic.",
        _HOSTED | {"resume"},
        in_a_file="unsafe",
    )
    effort: str | None = _option(
        "LEVEL",
        "Reasoning effort, in the provider's own terms, such as low or high.",
        _HOSTED,
        axis="A reasoning effort.",
    )
    max_output_tokens: int | None = _option("N", "The cap on one reply, reasoning included.", _HOSTED)
    prices: str | None = _option(
        "IN,OUT", "USD for a million tokens: IN,OUT[,CACHE_READ[,CACHE_WRITE]].", _HOSTED
    )
    tier: Tier | None = _option(
        "TIER",
        "flex waits longer and pays less, where the host offers that. Or standard.",
        _ALL_PLAY | {"probe"},
    )
    provider: str | None = _option(
        "NAME", "On OpenRouter, the only provider that may serve the player.", check=_one_line
    )
    tool_mode: ToolMode | None = _option(
        "MODE", "json asks through a JSON schema, for models that cannot call tools. Or native."
    )
    sculptor: str | None = _option(
        "M",
        "An outer model that may rewrite the player's context. In a fork, none turns it off.",
        axis="A sculptor, or none.",
    )
    sculptor_policy: str | None = _option(
        "P", "gated (the default), conservative, targeted or a TOML file.", in_a_file="path"
    )
    sculptor_base_url: str | None = _option(
        "URL", "--base-url for the sculptor.", _ALL_PLAY, in_a_file="unsafe"
    )
    sculptor_effort: str | None = _option("LEVEL", "--effort for the sculptor.")
    sculptor_prices: str | None = _option("IN,OUT", "--prices for the sculptor.")
    rewind_game: bool = _option(None, "A sculptor's rollback takes the game back too.")
    notes: Path | None = _option("FILE", "Replace the notes with this file's text.", {"fork"})
    handoff: Path | None = _option("FILE", "Replace the last handoff with this file's text.", {"fork"})
    plant: str | None = _option(
        "LINE",
        "Add this line to the notes, or to the handoff if the rule has no notebook.",
        {"fork", "sweep"},
        _one_line,
        axis="Add an arm whose kept memory gains this line.",
    )
    strike: str | None = _option(
        "TEXT",
        "Remove each line that holds this text from the notes and the handoff.",
        {"fork", "sweep"},
        _one_line,
        axis="Add an arm whose kept memory loses the lines with this text.",
    )
    fresh_window: bool = _option(
        None, "Go on from the last handoff and the notes, as a change of rule or model does.", {"fork"}
    )
    fresh_memory: bool = _option(
        None, "Keep the game, and forget the notes, the handoff and the conversation.", {"fork"}
    )
    fresh_setup: bool = _option(
        None, "Take no model, rule or sculptor from the parent, nor their settings.", {"fork"}
    )
    sweep_max_cost: float | None = _option(
        "USD",
        "For a run in a sweep's folder: the sweep's cap, for this command. inf lifts it.",
        {"play", "resume", "fork"},
        _positive,
    )


OPTIONS: dict[str, Option] = {each.name: each.metadata[Option] for each in fields(Options) if each.metadata}


# The suite fixes all else, so a new option is not the benchmark's until it is named here.
_OF_THE_BENCHMARK = (
    *("model", "name", "one_window", "rule", "set", "goal", "notebook", "seeds", "jobs", "max_cost", "out"),
    *("base_url", "effort", "max_output_tokens", "prices", "tier", "provider", "tool_mode"),
)


def options_of(command: Command) -> list[str]:
    if command == "bench":
        return list(_OF_THE_BENCHMARK)
    return [name for name, option in OPTIONS.items() if command in option.commands]


def flag_of(name: str) -> str:
    """`from` is a keyword in Python."""
    return "--" + name.removeprefix("start_").replace("_", "-")
