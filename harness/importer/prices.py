"""The prices behind an imported log, which gives each call's cost but no price list."""

from harness.models.interface import Prices, Usage
from harness.record.events import Call

# The earlier harness priced the cache as multiples of fresh input, and logged costs to four decimals.
_CACHE_WRITE, _CACHE_READ = 1.25, 0.1
_ROUNDING = 0.000051


def logged_prices(calls: list[Call]) -> Prices | None:
    """The least-squares input and output price, if in whole cents they explain every logged cost."""
    rows = [
        (_weighted_input(reply.usage) / 1e6, reply.usage.output / 1e6, reply.cost_usd)
        for reply in (call.reply for call in calls)
        if reply.usage and reply.cost_usd is not None
    ]

    def dot(first: int, second: int) -> float:
        return sum(row[first] * row[second] for row in rows)

    determinant = dot(0, 0) * dot(1, 1) - dot(0, 1) ** 2
    if len(rows) < 3 or determinant <= 0:
        return None
    fresh = round((dot(0, 2) * dot(1, 1) - dot(1, 2) * dot(0, 1)) / determinant, 2)
    output = round((dot(1, 2) * dot(0, 0) - dot(0, 2) * dot(0, 1)) / determinant, 2)
    if min(fresh, output) < 0 or any(abs(x * fresh + y * output - cost) > _ROUNDING for x, y, cost in rows):
        return None
    return Prices(
        input=fresh, output=output, cache_read=fresh * _CACHE_READ, cache_write=fresh * _CACHE_WRITE
    )


def _weighted_input(usage: Usage) -> float:
    return usage.fresh_input + usage.cache_write * _CACHE_WRITE + usage.cache_read * _CACHE_READ
