"""The one rule of charging: what a log counts against a cap, for a run alone or in a sweep."""

from harness.record.events import Asked, Call, Event, Forked, Lost

_MOST_UNPRICED_CALLS = 20


class Account:
    """A run's own spending. `under_way` is the request that the log ends with, if it ends with one."""

    def __init__(self) -> None:
        self.spent = self.dearest = 0.0
        self.under_way: Asked | None = None
        self._unpriced_calls = 0

    @property
    def is_blind(self) -> bool:
        """A function may play a few turns by itself before it asks a model, but not a whole window."""
        return not self.dearest and self._unpriced_calls >= _MOST_UNPRICED_CALLS

    def notice(self, event: Event) -> None:
        if isinstance(event, Call | Lost):
            # Format 1 left a reply without counts unpriced. It counts like the dearest before it.
            cost = self.dearest if event.reply.cost_usd is None else event.reply.cost_usd
            self._unpriced_calls += event.reply.cost_usd is None
            self.spent, self.dearest = self.spent + cost, max(self.dearest, cost)
        elif isinstance(event, Forked):
            self.spent = self.dearest = self._unpriced_calls = 0
        # Last, so that another thread never finds a request neither under way nor paid for.
        self.under_way = event if isinstance(event, Asked) else None


def fits(cap: float | None, spent: float, dearest: float) -> bool:
    """Whether there is room for one more call, as dear as the dearest so far."""
    return cap is None or (spent < cap and spent + dearest <= cap)
