"""How a run names a player from outside, and which setups such a player can have."""

from msgspec.structs import replace

from harness.errors import InputError
from harness.models.functions import FunctionModel, named
from harness.models.interface import ModelSettings, Reply
from harness.record.header import Setup
from harness.session.options import Options, choose_setup

HUMAN = "human"
# A session needs a player, and never asks this one.
NOBODY = FunctionModel(lambda _: Reply(stop="quit"))
FOR_HOSTED_MODELS = ("base_url", "effort", "max_output_tokens", "prices")


def agent(name: str | None, one_window: bool) -> ModelSettings:
    if name == HUMAN:
        raise InputError(f"The name {HUMAN} is kept for a person, who plays with `harness --model {HUMAN}`.")
    return replace(named("agent" if name is None else name), external=True, one_window=one_window)


def person(name: str | None) -> ModelSettings:
    return replace(named(HUMAN if name is None else name), external=True, variant=HUMAN)


def is_person(player: ModelSettings) -> bool:
    return player.external and player.variant == HUMAN


def setup_for(player: ModelSettings, options: Options, before: Setup | None = None) -> Setup:
    for name in FOR_HOSTED_MODELS:
        if getattr(options, name) is not None:
            raise InputError(
                f"--{name.replace('_', '-')} is for a hosted model, and {player.name} is not one."
            )
    setup = choose_setup(options, before, function=player)
    assert setup.rule
    if setup.rule.json_mode:
        raise InputError(
            "JSON mode is for models that cannot call tools, and a player from outside is given tools. "
            "Use --tool-mode native."
        )
    if player.one_window and setup.rule.window_kind == "whole":
        raise InputError(f"--one-window needs a window that ends, and under {setup.rule_name} none does.")
    return setup


def setup_for_model(options: Options, before: Setup | None) -> Setup:
    """An outside player may bear a model's name, which must not pass for that model's settings."""
    if before and before.model.external:
        before = replace(before, model=replace(before.model, name=""))
    return choose_setup(options, before)
