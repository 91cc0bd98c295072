"""The model that reads a memory. Each request is paid for once, and all of them under one cap."""

from collections.abc import Callable

from harness.memory.context import goes_back
from harness.models import tokens
from harness.models.connect import encode
from harness.models.flex import expected_prices
from harness.models.interface import (
    Model,
    ModelError,
    ModelSettings,
    Quote,
    Reply,
    Request,
    SideCall,
    Tier,
    Usage,
)
from harness.models.prices import cost_of
from harness.probes import store
from harness.record.account import fits
from harness.record.arms import model_id
from harness.record.attempts import Halt, wait_unless
from harness.record.run import Run, digest

# Of a reply with its reasoning, for the estimate.
_OUTPUT_TOKENS = 300


class MemoryReader:
    """It is the `Supervisor` of its own requests. `connect` is called only if something is not yet known.

    After a `halt` it gives only the replies that it already has.
    """

    def __init__(
        self,
        run: Run,
        settings: ModelSettings,
        connect: Callable[[], Model],
        cap: float | None,
        interrupted: Callable[[], bool],
    ) -> None:
        self.settings = settings
        self.cost_usd: float | None = 0.0
        self.halt: Halt | None = None
        self._run, self._connect, self._cap, self._interrupted = run, connect, cap, interrupted
        self._known: dict[str, str | None] = {
            each.key: each.text for each in store.read(run) if isinstance(each, store.Paid) and each.text
        }
        self._model: Model | None = None
        self._spent = self._dearest = 0.0

    def estimate(self, requests: list[Request], tier: Tier | None) -> float | None:
        """Of those that have no answer yet, with no discount for the cache."""
        unpaid = {key: request for request in requests if (key := self._key(request)) not in self._known}
        if (prices := expected_prices(self.settings, tier)) is None:
            return None if unpaid else 0.0
        sizes = (
            tokens.preamble_tokens(each) + tokens.message_tokens(self.settings, each.messages)
            for each in unpaid.values()
        )
        return sum(cost_of(Usage(size, output=_OUTPUT_TOKENS), prices) for size in sizes)

    def ask(self, request: Request, is_answer: Callable[[str], bool] = bool) -> str | None:
        """A reply that is no answer is not kept, so a later probe asks again."""
        if (key := self._key(request)) not in self._known and not self.halt:
            try:
                reply = self._send(request)
            except (Halt, ModelError) as error:
                self.halt = error if isinstance(error, Halt) else Halt("failed", str(error))
                return None
            text = reply.text if goes_back(reply) and not reply.calls and is_answer(reply.text) else None
            self._known[key] = text
            self._pay(key, text, reply)
        return self._known.get(key)

    def close(self) -> None:
        if self._model:
            self._model.close()

    def attempting(self, quote: Quote) -> None:
        self._dearest = self._dearest or quote.likely_usd
        self._stop_if_due()

    def lost(self, reason: str, fragment: Reply) -> None:
        self._pay("", None, fragment)

    def called(self, call: SideCall) -> None:
        self.lost("", call.reply)

    def retrying(self, reason: str, wait: float) -> None:
        wait_unless(wait, self._stop_if_due)

    def _send(self, request: Request) -> Reply:
        self._stop_if_due()
        if self._model is None:
            self._model = self._connect()
            store.add(self._run)  # A folder that cannot be written is found out before anything is paid.
        return self._model.ask(request, encode(self.settings, request), self)

    def _key(self, request: Request) -> str:
        return digest(model_id(self.settings).encode() + encode(self.settings, request))

    def _pay(self, key: str, text: str | None, reply: Reply) -> None:
        store.add(self._run, store.Paid(key, text, reply.cost_usd))
        self._spent += reply.cost_usd or 0
        self._dearest = max(self._dearest, reply.cost_usd or 0)
        self.cost_usd = None if None in (self.cost_usd, reply.cost_usd) else self._spent

    def _stop_if_due(self) -> None:
        if self._interrupted():
            raise Halt("interrupted", "It was interrupted.")
        if not fits(self._cap, self._spent, self._dearest):
            raise Halt("cost_limit", "The next call could have passed --max-cost.")
