"""From options to a run's limits, and whether its models cost money."""

import math

from harness.errors import InputError
from harness.models.flex import flex_notice
from harness.models.hosts import PYTHON
from harness.models.interface import ModelSettings, Tier
from harness.record.events import Limits
from harness.record.header import Setup
from harness.sculptor.policy import policy_of
from harness.session.options import DEFAULT_TURNS, Options


def choose_limits(options: Options, setup: Setup, before: Limits | None = None) -> Limits:
    """`--max-cost inf` lifts an earlier cap."""
    before = before or Limits(DEFAULT_TURNS)
    cap = before.max_cost if options.max_cost is None else options.max_cost
    if cap == math.inf:
        cap = None
    for option, model in zip(("--prices", "--sculptor-prices"), setup.models, strict=False):
        if cap is not None and model.prices is None and model.provider != PYTHON:
            raise InputError(
                f"--max-cost cannot be kept, because {model.name} has no known price. See {option}."
            )
    sculptor = setup.sculptor
    if sculptor and policy_of(sculptor).consult == "every_turn" and is_paid(sculptor.model) and cap is None:
        raise InputError(
            f"The policy {sculptor.policy_name} asks the sculptor after every turn, which can cost "
            "many times the plain run. It needs --max-cost, with a number."
        )
    return Limits(options.turns or before.turns, cap, options.tier or before.tier)


def tier_notice(setup: Setup, tier: Tier | None) -> str:
    """What --tier flex comes to for these models, or "" if it was not asked for."""
    paid = filter(is_paid, setup.models)
    return " ".join(map(flex_notice, paid)) if tier == "flex" else ""


def is_paid(model: ModelSettings) -> bool:
    """A model without a price is taken to be paid, unless it is the user's own server or function."""
    if model.prices is None:
        return not model.own_address and model.provider != PYTHON
    return bool(model.prices.input or model.prices.output)


def costs_money(setup: Setup) -> bool:
    return any(map(is_paid, setup.models))
