"""The prices behind an imported log, which gives each call's cost but no price list."""

from harness.models.interface import Prices, Reply
from harness.models.prices import cost_of

# The earlier harness priced the cache as multiples of fresh input, and logged costs to four decimals.
_CACHE_WRITE = 1.25
_CACHE_READ = 0.1
_ROUNDING = 0.000051


def logged_prices(replies: list[Reply]) -> Prices | None:
    """The least-squares input and output price, if in whole cents they explain every logged cost."""
    import numpy as np

    paid = [(each.usage, each.cost_usd) for each in replies if each.usage and each.cost_usd is not None]
    if len(paid) < 3:
        return None
    millions = [[cost_of(usage, unit) for unit in (_prices(1, 0), _prices(0, 1))] for usage, _ in paid]
    fitted, _, rank, _ = np.linalg.lstsq(millions, [cost for _, cost in paid])
    prices = _prices(*(abs(round(float(price), 2)) for price in fitted))
    explains = all(abs(cost_of(usage, prices) - cost) <= _ROUNDING for usage, cost in paid)
    return prices if explains and rank == 2 else None


def _prices(fresh: float, output: float) -> Prices:
    read = fresh * _CACHE_READ
    write = fresh * _CACHE_WRITE
    return Prices(input=fresh, output=output, cache_read=read, cache_write=write)
