"""What tokens cost. A run freezes its prices when it starts."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from harness.errors import InputError
from harness.models.interface import Prices, Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice, Provider

FREE = Prices(input=0.0, output=0.0, cache_read=0.0, cache_write=0.0)
MAX_PRICE = 100_000
_FLEX_SHARE = 0.5


def cost_of(usage: Usage, prices: Prices, flex: bool = False) -> float:
    rate = next((tier for tier in reversed(prices.tiers) if usage.input > tier.above), prices)
    return (
        (_FLEX_SHARE if flex else 1)
        * (
            usage.fresh_input * rate.input
            + usage.cache_write * rate.cache_write
            + usage.cache_read * rate.cache_read
            + usage.output * rate.output
        )
        / 1e6
    )


def parse_prices(text: str, write_premium: float) -> Prices:
    """IN,OUT[,CACHE_READ[,CACHE_WRITE]]. Cache prices that are left out assume no discount."""
    try:
        numbers = [float(part.strip().removeprefix("$")) for part in text.split(",")]
    except ValueError:
        numbers = []
    if not 2 <= len(numbers) <= 4 or not all(0 <= number <= MAX_PRICE for number in numbers):
        raise InputError(
            f"--prices is IN,OUT[,CACHE_READ[,CACHE_WRITE]] in USD for a million tokens, such as 3,15,0.3; "
            f"not {text!r}."
        )
    read = numbers[2] if len(numbers) > 2 else numbers[0]
    write = numbers[3] if len(numbers) > 3 else numbers[0] * write_premium
    return Prices(input=numbers[0], output=numbers[1], cache_read=read, cache_write=write)


def listed_models(price_list: str) -> list[str]:
    return [model.id for model in _provider(price_list).models]


def listed_prices(price_list: str, model: str) -> Prices | None:
    from genai_prices.types import TieredPrices

    found = _provider(price_list).find_model(model)
    listed = found.get_prices(datetime.now(UTC)) if found else None
    if listed is None or listed.input_mtok is None or listed.output_mtok is None:
        return None
    rates = (listed.input_mtok, listed.output_mtok, listed.cache_read_mtok, listed.cache_write_mtok)
    starts = {tier.start for rate in rates if isinstance(rate, TieredPrices) for tier in rate.tiers}
    return replace(_above(listed, 0), tiers=tuple(_above(listed, start) for start in sorted(starts)))


def _above(listed: "ModelPrice", tokens: int) -> Prices:
    from genai_prices.types import calc_unit_price

    def rate(name: str) -> float:
        price = getattr(listed, name)
        return float(calc_unit_price(listed.input_mtok if price is None else price, 1, tokens + 1, 1))

    return Prices(
        input=rate("input_mtok"),
        output=rate("output_mtok"),
        cache_read=rate("cache_read_mtok"),
        cache_write=rate("cache_write_mtok"),
        above=tokens,
    )


def _provider(price_list: str) -> "Provider":
    from genai_prices.data import providers

    return next(provider for provider in providers if provider.id == price_list)
