"""What a user may ask of a run, from the command line or from Python, and the setup that it comes to."""

import math
from pathlib import Path

import msgspec
from msgspec import Struct

from harness.errors import InputError
from harness.models.catalog import resolve_model
from harness.models.interface import ModelSettings
from harness.protocol_files import ToolMode, find_rule, with_tool_mode
from harness.record.events import Limits
from harness.record.header import SculptorSetup, Setup
from harness.rules import fingerprint
from harness.sculptor.policy import find_policy, policy_of

DEFAULT_TURNS = 2000
MAX_TURNS = 1_000_000
MAX_SEED = (1 << 32) - 1


class Options(Struct, frozen=True, kw_only=True):
    """Each field is the command-line option of that name. None means the default, or as it was before."""

    model: str | None = None
    rule: str | None = None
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
    tool_mode: ToolMode | None = None
    sculptor: str | None = None
    sculptor_policy: str | None = None
    sculptor_base_url: str | None = None
    sculptor_effort: str | None = None
    sculptor_prices: str | None = None
    rewind_game: bool = False
    notes: Path | None = None
    handoff: Path | None = None
    fresh_memory: bool = False

    def __post_init__(self) -> None:
        if self.turns is not None and not 1 <= self.turns <= MAX_TURNS:
            raise InputError(f"--turns must be from 1 to {MAX_TURNS:,}.")
        if self.seed is not None and not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"--seed must be from 0 to {MAX_SEED:,}.")
        if self.max_cost is not None and not self.max_cost > 0:
            raise InputError("--max-cost must be more than 0.")


def choose_setup(options: Options, before: Setup | None = None) -> Setup:
    """The setup of a new run, or of a fork of a run that had `before`."""
    if options.rule is None and before and before.rule:
        rule_name, rule = before.rule_name, before.rule
    else:
        rule_name, rule = find_rule(options.rule or "new")
    # A fork's model still needs JSON under a new rule, if it did before.
    keeps_json = before and before.rule and before.rule.json_mode and options.model is None
    rule_name, rule = with_tool_mode(rule_name, rule, options.tool_mode or ("json" if keeps_json else None))
    model = _choose_model(
        options.model,
        before.model if before else None,
        base_url=options.base_url,
        effort=options.effort,
        max_output_tokens=options.max_output_tokens,
        prices=options.prices,
    )
    if model is None:
        raise InputError("Name a player with --model, such as kimi-k3, or explorer, which needs no key.")
    sculptor = _choose_sculptor(options, before.sculptor if before else None)
    return Setup(
        model=model, rule_name=rule_name, rule=rule, fingerprint=fingerprint(rule), sculptor=sculptor
    )


def _choose_model(
    name: str | None,
    before: ModelSettings | None,
    *,
    base_url: str | None,
    effort: str | None,
    prices: str | None,
    max_output_tokens: int | None = None,
) -> ModelSettings | None:
    if before is None or name not in (None, before.name):
        if name is None:
            return None
        return resolve_model(
            name, base_url=base_url, effort=effort, max_output_tokens=max_output_tokens, prices=prices
        )
    if effort is None and max_output_tokens is None and prices is None:
        return msgspec.structs.replace(before, own_address=before.own_address or base_url is not None)
    changed = resolve_model(
        before.name,
        base_url=base_url or ("" if before.own_address else None),
        effort=effort or before.effort,
        max_output_tokens=max_output_tokens or before.max_output_tokens,
        prices=prices,
    )
    return changed if prices else msgspec.structs.replace(changed, prices=before.prices)


def _choose_sculptor(options: Options, before: SculptorSetup | None) -> SculptorSetup | None:
    if options.sculptor == "none":
        return None
    model = _choose_model(
        options.sculptor,
        before.model if before else None,
        base_url=options.sculptor_base_url,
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
    limits = Limits(options.turns or before.turns, None if max_cost == math.inf else max_cost)
    models = {"--prices": setup.model} | (
        {"--sculptor-prices": setup.sculptor.model} if setup.sculptor else {}
    )
    for option, model in models.items():
        if limits.max_cost is not None and model.prices is None:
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


def is_paid(model: ModelSettings) -> bool:
    """A model without a price is taken to be paid, unless it is on the user's own server."""
    if model.prices is None:
        return not model.own_address
    return bool(model.prices.input or model.prices.output)
