"""What a user may ask of a run, from the command line or from Python, and the setup that it comes to."""

import json
import math
import os
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec import Struct

from harness.common.files import suggestion
from harness.errors import InputError
from harness.memory.designs import refuse_senseless
from harness.models.catalog import resolve_model
from harness.models.flex import flex_notice
from harness.models.hosts import BUILTIN, PYTHON
from harness.models.interface import ModelSettings, Tier
from harness.record.events import Limits
from harness.record.header import SculptorSetup, Setup
from harness.rules import fingerprint
from harness.sculptor.policy import find_policy, policy_of
from harness.session.named_rules import ToolMode, find_rule, with_tool_mode
from harness.session.own_notebook import load_notebook, with_own_notebook
from harness.session.rule_changes import with_settings

DEFAULT_TURNS = 2000
MAX_TURNS = 1_000_000
MAX_SEED = (1 << 32) - 1


class Options(Struct, frozen=True, kw_only=True):
    """Each field is the command-line option of that name. None means the default, or as it was before."""

    model: str | None = None
    rule: str | None = None
    set: list[str] | None = None
    goal: str | None = None
    notebook: Any = None
    rom: str | None = None
    turns: int | None = None
    seed: int | None = None
    save: Path | None = None
    core: str | None = None
    milestones: Path | None = None
    max_cost: float | None = None
    out: Path | None = None
    base_url: str | None = None
    effort: str | None = None
    max_output_tokens: int | None = None
    prices: str | None = None
    tier: Tier | None = None
    provider: str | None = None
    tool_mode: ToolMode | None = None
    sculptor: str | None = None
    sculptor_policy: str | None = None
    sculptor_base_url: str | None = None
    sculptor_effort: str | None = None
    sculptor_prices: str | None = None
    rewind_game: bool = False
    notes: Path | None = None
    handoff: Path | None = None
    plant: str | None = None
    strike: str | None = None
    fresh_window: bool = False
    fresh_memory: bool = False
    fresh_setup: bool = False
    sweep_max_cost: float | None = None

    def __post_init__(self) -> None:
        if self.turns is not None and not 1 <= self.turns <= MAX_TURNS:
            raise InputError(f"--turns must be from 1 to {MAX_TURNS:,}.")
        if self.seed is not None and not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"--seed must be from 0 to {MAX_SEED:,}.")
        for option, cap in (("--max-cost", self.max_cost), ("--sweep-max-cost", self.sweep_max_cost)):
            if cap is not None and not cap > 0:
                raise InputError(f"{option} must be more than 0.")
        for option, text in (
            ("--plant", self.plant),
            ("--strike", self.strike),
            ("--provider", self.provider),
        ):
            if text is not None and len(text.strip().splitlines()) != 1:
                raise InputError(f"{option} takes one line of text.")


# The options that each command takes, at the command line and from Python.
_FORK_ONLY = ("notes", "handoff", "plant", "strike", "fresh_window", "fresh_memory", "fresh_setup")
PLAY = tuple(name for name in Options.__struct_fields__ if name not in _FORK_ONLY)
FORK = tuple(name for name in Options.__struct_fields__ if name != "save")
RESUME = (
    "turns",
    "max_cost",
    "tier",
    "rom",
    "core",
    "notebook",
    "base_url",
    "sculptor_base_url",
    "sweep_max_cost",
)


def options_from(given: Mapping[str, object], allowed: tuple[str, ...], command: str) -> Options:
    """Keywords from Python, held to what the command line would take."""
    fields = {}
    for name, value in given.items():
        if name not in allowed:
            hint = "" if name in Options.__struct_fields__ else suggestion(name, allowed)
            raise InputError(f"{command} has no option {name!r}.{hint} It takes {', '.join(allowed)}.")
        if value is not None:
            fields[name] = _checked(name, value)
    return Options(**fields)


def whole_number(name: str, value: object, most: int = MAX_TURNS) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}.")
    return int(value)


def _checked(name: str, value: object) -> Any:
    plain = os.fspath(value) if isinstance(value, os.PathLike) else value
    if name == "set" and isinstance(plain, Mapping):
        plain = [setting(field, each) for field, each in plain.items()]
    try:
        return msgspec.convert(
            _plain(plain), Options.__annotations__[name], dec_hook=lambda kind, text: kind(text)
        )
    except msgspec.ValidationError as error:
        allowed = {"tool_mode": get_args(ToolMode), "tier": get_args(Tier)}.get(name)
        choices = f" It is one of {', '.join(allowed)}." if allowed else ""
        raise InputError(f"{name}={value!r} is not allowed: {error}.{choices}") from None


def _plain(value: Any) -> Any:
    return value.item() if getattr(value, "ndim", None) == 0 else value  # A NumPy scalar.


def setting(field: str, value: object) -> str:
    """FIELD=VALUE, as --set would be given it. JSON's scalars are TOML too."""
    return (
        f"{field}={'none' if value is None else json.dumps(_plain(value), ensure_ascii=False, default=str)}"
    )


def choose_setup(
    options: Options,
    before: Setup | None = None,
    *,
    function: ModelSettings | None = None,
) -> Setup:
    """The setup of a new run, or of a fork of a run that had `before`. `function` is a player in Python."""
    for name in ("base_url", "effort", "max_output_tokens", "prices") if function else ():
        if getattr(options, name) is not None:
            raise InputError(f"{name} is for a hosted model, and this player is a function.")
    if options.rule is None and before and before.rule:
        rule_name, rule = before.rule_name, before.rule
    else:
        rule_name, rule = find_rule(options.rule or "new")
    if options.notebook is not None:
        rule_name, rule = with_own_notebook(rule_name, rule, load_notebook(options.notebook))
    goal = [] if options.goal is None else [setting("goal", options.goal)]
    rule_name, rule = with_settings(rule_name, rule, [*(options.set or ()), *goal])
    # A fork's model still needs JSON under a new rule, if it did before.
    keeps_json = before and before.rule and before.rule.json_mode and options.model is None
    rule_name, rule = with_tool_mode(rule_name, rule, options.tool_mode or ("json" if keeps_json else None))
    model = function or choose_model(options, before.model if before else None)
    if model is None:
        raise InputError("Name a player with --model, such as kimi-k3, or explorer, which needs no key.")
    if options.provider is not None and model.provider == "openrouter":
        model = msgspec.structs.replace(model, pinned=options.provider)
    elif options.provider is not None:
        raise InputError(f"--provider pins a provider of OpenRouter, and {model.name} is not played there.")
    refuse_senseless(rule)
    if rule.handoff_tokens and model.provider in (BUILTIN, PYTHON):
        raise InputError(f"handoff_tokens needs a host's counts of tokens, and {model.name} has none.")
    sculptor = _choose_sculptor(options, before.sculptor if before else None)
    return Setup(
        model=model, rule_name=rule_name, rule=rule, fingerprint=fingerprint(rule), sculptor=sculptor
    )


def choose_model(options: Options, before: ModelSettings | None) -> ModelSettings | None:
    return _choose_model(
        options.model,
        before,
        own_address=options.base_url is not None,
        effort=options.effort,
        max_output_tokens=options.max_output_tokens,
        prices=options.prices,
    )


def _choose_model(
    name: str | None,
    before: ModelSettings | None,
    *,
    own_address: bool,
    effort: str | None,
    prices: str | None,
    max_output_tokens: int | None = None,
) -> ModelSettings | None:
    if before is None or name not in (None, before.name):
        if name is None:
            return None
        return resolve_model(
            name, own_address=own_address, effort=effort, max_output_tokens=max_output_tokens, prices=prices
        )
    if effort is None and max_output_tokens is None and prices is None:
        return msgspec.structs.replace(before, own_address=before.own_address or own_address)
    changed = resolve_model(
        before.name,
        own_address=own_address or before.own_address,
        effort=effort or before.effort,
        max_output_tokens=max_output_tokens or before.max_output_tokens,
        prices=prices,
    )
    return msgspec.structs.replace(
        changed, prices=changed.prices if prices else before.prices, pinned=before.pinned
    )


def _choose_sculptor(options: Options, before: SculptorSetup | None) -> SculptorSetup | None:
    if options.sculptor == "none":
        return None
    model = _choose_model(
        options.sculptor,
        before.model if before else None,
        own_address=options.sculptor_base_url is not None,
        effort=options.sculptor_effort,
        prices=options.sculptor_prices,
    )
    if model is None:
        for name in (
            "sculptor_policy",
            "sculptor_base_url",
            "sculptor_effort",
            "sculptor_prices",
            "rewind_game",
        ):
            if getattr(options, name):
                raise InputError(f"--{name.replace('_', '-')} needs --sculptor.")
        return None
    if model.provider == "builtin":
        raise InputError(f"{model.name} only plays. --sculptor needs a model.")
    rewind_game = options.rewind_game or bool(before and before.rewind_game)
    if before and options.sculptor_policy is None:
        return msgspec.structs.replace(before, model=model, rewind_game=rewind_game)
    name, policy = find_policy(options.sculptor_policy or "gated")
    return SculptorSetup(
        model=model,
        policy_name=name,
        policy=msgspec.json.decode(msgspec.json.encode(policy)),
        fingerprint=fingerprint(policy),
        rewind_game=rewind_game,
    )


def choose_limits(options: Options, setup: Setup, before: Limits | None = None) -> Limits:
    """`--max-cost inf` lifts an earlier cap."""
    before = before or Limits(DEFAULT_TURNS)
    max_cost = before.max_cost if options.max_cost is None else options.max_cost
    limits = Limits(
        options.turns or before.turns, None if max_cost == math.inf else max_cost, options.tier or before.tier
    )
    models = {"--prices": setup.model} | (
        {"--sculptor-prices": setup.sculptor.model} if setup.sculptor else {}
    )
    for option, model in models.items():
        if limits.max_cost is not None and model.prices is None and model.provider != PYTHON:
            raise InputError(
                f"--max-cost cannot be kept, because {model.name} has no known price. See {option}."
            )
    sculptor = setup.sculptor
    every_turn = sculptor and policy_of(sculptor).consult == "every_turn"
    if sculptor and every_turn and is_paid(sculptor.model) and limits.max_cost is None:
        raise InputError(
            f"The policy {sculptor.policy_name} asks the sculptor after every turn, which can cost "
            "many times the plain run. It needs --max-cost, with a number."
        )
    return limits


def tier_notice(setup: Setup, tier: Tier | None) -> str:
    """What --tier flex comes to for these models, or "" if it was not asked for."""
    paid = [
        model for model in (setup.model, setup.sculptor and setup.sculptor.model) if model and is_paid(model)
    ]
    return " ".join(map(flex_notice, paid)) if tier == "flex" else ""


def is_paid(model: ModelSettings) -> bool:
    """A model without a price is taken to be paid, unless it is the user's own server or function."""
    if model.prices is None:
        return not model.own_address and model.provider != PYTHON
    return bool(model.prices.input or model.prices.output)


def costs_money(setup: Setup) -> bool:
    return is_paid(setup.model) or bool(setup.sculptor and is_paid(setup.sculptor.model))
