"""The sum of some calls."""

from msgspec import Struct

from harness.models.interface import Usage


class Spending(Struct, frozen=True):
    """`cost_usd` is None once any call had no known price.

    It covers the `lost` attempts too. `estimated_usd` is the part of it for which the host gave no counts.
    """

    calls: int = 0
    usage: Usage = Usage()
    cost_usd: float | None = 0.0
    lost: int = 0
    estimated_usd: float = 0.0

    def __add__(self, other: "Spending") -> "Spending":
        cost = None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd
        lost, estimated = self.lost + other.lost, self.estimated_usd + other.estimated_usd
        return Spending(self.calls + other.calls, self.usage + other.usage, cost, lost, estimated)
