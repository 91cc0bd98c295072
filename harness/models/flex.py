"""The flex tier: slower answers for less money. Where its price is not listed, no guess is a low one."""

from msgspec.structs import replace

from harness.models.hosts import HOSTS, has_flex
from harness.models.interface import ModelSettings, Prices, Tier
from harness.models.prices import listed_prices, rates_at

_RATES = ("input", "output", "cache_read", "cache_write")
# Every host's flex tier halves fresh input and output. Some leave the cache's prices as they are.
_SHARES_IF_UNLISTED = {"input": 0.5, "output": 0.5}


def flex_prices(model: ModelSettings) -> Prices | None:
    """For a call that the flex tier served: the run's own prices, less the price list's discount."""
    listed = _listed(model)

    def discounted(prices: Prices) -> Prices:
        shares = _SHARES_IF_UNLISTED
        if listed:
            standard, flex = (rates_at(each, prices.above + 1) for each in listed)
            shares = {rate: getattr(flex, rate) / (getattr(standard, rate) or 1) for rate in _RATES}
        rates = {rate: getattr(prices, rate) * share for rate, share in shares.items()}
        return replace(prices, **rates, tiers=tuple(map(discounted, prices.tiers)))

    return model.prices and discounted(model.prices)


def expected_prices(model: ModelSettings, tier: Tier | None) -> Prices | None:
    """For an estimate. A model that may have no flex tier is expected to pay the standard price."""
    is_flex = has_flex(model.provider, tier) and (HOSTS[model.provider].flex_is_certain or _listed(model))
    return flex_prices(model) if is_flex else model.prices


def flex_notice(model: ModelSettings) -> str:
    """What --tier flex comes to for this model."""
    asked = f"{model.name} is asked for the flex tier"
    if not has_flex(model.provider):
        return f"{model.name} has no flex tier, and costs the standard price."
    if _listed(model):
        return f"{asked}, at about half the price."
    if HOSTS[model.provider].flex_is_certain:
        return f"{asked}, at half the price. Its cache has no listed flex price, and is counted in full."
    return f"{asked}, but the price list knows of none for it, so estimates are at the standard price."


def _listed(model: ModelSettings) -> tuple[Prices, Prices] | None:
    """Its standard and flex prices. A router passes on those of the maker that a model's name begins with."""
    host = HOSTS[model.provider]
    price_list = host.price_list
    name = model.model
    if host.router:
        price_list, _, name = name.partition("/")
    standard, flex = (listed_prices(price_list, name, tier) for tier in ("standard", "flex"))
    return (standard, flex) if standard and flex and flex != standard else None
