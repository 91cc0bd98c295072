"""The command line's options as typed keywords, for an editor or a notebook to complete."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, TypedDict, TypeVar, get_args

from harness.memory.notebooks.custom import Notebook
from harness.models.interface import Tier
from harness.session.named_rules import ToolMode

File = str | PathLike[str]
Function = TypeVar("Function", bound=Callable[..., Any])


class _ProcessOptions(TypedDict, total=False):
    turns: int | None
    max_cost: float | None
    tier: Tier | None
    core: File | None
    notebook: Notebook | type[Notebook] | File | None
    base_url: str | None
    sculptor_base_url: str | None
    sweep_max_cost: float | None


class ResumeOptions(_ProcessOptions, total=False):
    rom: File | None


class _SetupOptions(_ProcessOptions, total=False):
    set: Mapping[str, object] | None
    goal: str | None
    seed: int | None
    milestones: File | None
    out: File | None
    max_output_tokens: int | None
    prices: str | None
    tool_mode: ToolMode | None
    provider: str | None
    sculptor_policy: File | None
    sculptor_effort: str | None
    sculptor_prices: str | None
    rewind_game: bool


class SweepOptions(_SetupOptions, total=False):
    save: File | None
    rule: File | Sequence[File] | None
    rom: File | Sequence[File] | None
    effort: str | Sequence[str] | None
    sculptor: str | Sequence[str] | None
    vary: Mapping[str, Sequence[object]] | None
    seeds: int | None
    jobs: int | None
    keep_memory: bool
    plant: str | Sequence[str] | None
    strike: str | Sequence[str] | None


class _RunOptions(_SetupOptions, total=False):
    rule: File | None
    rom: File | None
    effort: str | None
    sculptor: str | None


class PlayOptions(_RunOptions, total=False):
    save: File | None


class ForkOptions(_RunOptions, total=False):
    plant: str | None
    strike: str | None
    notes: File | None
    handoff: File | None
    fresh_window: bool
    fresh_memory: bool
    fresh_setup: bool


def names_in(options: type) -> tuple[str, ...]:
    return tuple(options.__annotations__)


def spelled_out(function: Function) -> Function:
    """Put the keywords of `**options` into the signature, since a notebook looks there and not at types."""
    signature = inspect.signature(function)
    *own, options = signature.parameters.values()
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in get_args(options.annotation)[0].__annotations__.items()
    ]
    function.__signature__ = signature.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
    return function
