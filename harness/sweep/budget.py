"""One cap on the spending of runs that play at the same time."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable

from harness.agent import Stop
from harness.models.interface import ModelSettings, Usage
from harness.models.prices import cost_of
from harness.record.events import Call, Forked
from harness.record.header import Setup
from harness.record.run import Run

# A call beside others sets aside this many times its model's dearest so far.
_MARGIN = 4
# Before a model's first reply, it sets aside the price of a long request and the longest reply.
_FIRST_INPUT_TOKENS = 16_000
_UNCAPPED_OUTPUT_TOKENS = 64_000
_POLL_SECONDS = 0.2


class Budget:
    """Near the cap, calls wait for those in flight and then go one by one, as a single run's do."""

    def __init__(self, cap: float | None, earlier: Iterable[Run]) -> None:
        self.cap = cap
        self.spent: float | None = 0.0
        self._dearest: defaultdict[tuple[str, str], float] = defaultdict(float)
        self._set_aside: dict[str, float] = {}
        self._changed = threading.Condition()
        for run in earlier:
            self._add(run.totals.own.cost_usd)
            if cap is not None:
                self._learn_from(run)

    def admit(self, name: str, setup: Setup, should_stop: Callable[[], Stop | None]) -> Stop | None:
        """Wait until the run `name` may make a call, or say why it may not."""
        with self._changed:
            self.release(name)
            while not (stop := should_stop() or self.exhausted(setup)):
                margin = max(map(self._margin, _models(setup)))
                promised = (self.spent or 0) + sum(self._set_aside.values()) + margin
                if self.cap is None or not margin:
                    return None
                if not self._set_aside or promised <= self.cap:
                    self._set_aside[name] = margin
                    return None
                self._changed.wait(_POLL_SECONDS)
            return stop

    def exhausted(self, setup: Setup) -> Stop | None:
        """A player that costs nothing plays on."""
        with self._changed:
            if self.cap is None or not any(map(self._margin, _models(setup))):
                return None
            if self.spent is None:
                return "cost_limit", "A reply came without token counts, so spending cannot be measured."
            dearest = max(self._dearest[_key(model)] for model in _models(setup))
            if self.spent >= self.cap or self.spent + dearest > self.cap:
                return "cost_limit", "The next call could have passed the sweep's --max-cost."
            return None

    def pay(self, name: str, setup: Setup, call: Call) -> None:
        with self._changed:
            self._add(call.reply.cost_usd)
            self._learn(setup, call)
            self.release(name)

    def release(self, name: str) -> None:
        with self._changed:
            if self._set_aside.pop(name, None):
                self._changed.notify_all()

    def _add(self, cost: float | None) -> None:
        self.spent = None if self.spent is None or cost is None else self.spent + cost

    def _learn_from(self, run: Run) -> None:
        forks_to_come = len(run.header.lineage)
        for event, _ in run.read():
            forks_to_come -= isinstance(event, Forked)
            if isinstance(event, Call) and not forks_to_come:
                self._learn(run.header.setup, event)

    def _learn(self, setup: Setup, call: Call) -> None:
        key = _key(setup.sculptor.model if call.role == "sculptor" and setup.sculptor else setup.model)
        self._dearest[key] = max(self._dearest[key], call.reply.cost_usd or 0)

    def _margin(self, model: ModelSettings) -> float:
        if dearest := self._dearest[_key(model)]:
            return _MARGIN * dearest
        longest = Usage(_FIRST_INPUT_TOKENS, output=model.max_output_tokens or _UNCAPPED_OUTPUT_TOKENS)
        return cost_of(longest, model.prices) if model.prices else 0.0


def _models(setup: Setup) -> list[ModelSettings]:
    return [setup.model, *([setup.sculptor.model] if setup.sculptor else [])]


def _key(model: ModelSettings) -> tuple[str, str]:
    return model.provider, model.model
