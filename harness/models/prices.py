"""What tokens cost. A run freezes its prices when it starts."""

from datetime import UTC, datetime

from msgspec.structs import replace

from harness.errors import InputError
from harness.models.interface import Prices, Tier, Usage

FREE = Prices(input=0.0, output=0.0, cache_read=0.0, cache_write=0.0)
MAX_PRICE = 100_000


def cost_of(usage: Usage, prices: Prices) -> float:
    rate = rates_at(prices, usage.input)
    return (
        usage.fresh_input * rate.input
        + usage.cache_write * rate.cache_write
        + usage.cache_read * rate.cache_read
        + usage.output * rate.output
    ) / 1e6


def rates_at(prices: Prices, input_tokens: int) -> Prices:
    return next((tier for tier in reversed(prices.tiers) if input_tokens > tier.above), prices)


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


def listed_models(price_list: str | None) -> list[str]:
    from genai_prices.data import providers

    return [model.id for provider in providers if provider.id == price_list for model in provider.models]


def listed_prices(price_list: str | None, model: str, tier: Tier = "standard") -> Prices | None:
    from genai_prices.data import providers
    from genai_prices.types import TieredPrices, calc_unit_price

    found = next((provider.find_model(model) for provider in providers if provider.id == price_list), None)
    listed = found.get_prices(datetime.now(UTC), {"service_tier": tier}) if found else None
    if listed is None or listed.input_mtok is None or listed.output_mtok is None:
        return None
    given = (listed.input_mtok, listed.output_mtok, listed.cache_read_mtok, listed.cache_write_mtok)
    rates = [listed.input_mtok if rate is None else rate for rate in given]

    def above(tokens: int) -> Prices:
        fresh, output, read, write = (float(calc_unit_price(rate, 1, tokens + 1, 1)) for rate in rates)
        return Prices(input=fresh, output=output, cache_read=read, cache_write=write, above=tokens)

    starts = {step.start for rate in rates if isinstance(rate, TieredPrices) for step in rate.tiers}
    return replace(above(0), tiers=tuple(map(above, sorted(starts))))
