"""The model that reads a memory. Each request is paid for once, and all of them under one cap."""

from collections.abc import Callable

from msgspec.structs import replace

from harness.analysis.notes.findings import counted
from harness.common.terminal import dollars, say
from harness.errors import InputError
from harness.memory.context import goes_back
from harness.models import tokens
from harness.models.connect import connect, encode
from harness.models.flex import expected_prices
from harness.models.functions import FunctionModel
from harness.models.hosts import HOSTS
from harness.models.interface import Model, ModelError, Quote, Reply, Request, Supervisor, Usage
from harness.models.prices import cost_of
from harness.models.side_calls import SideCalls
from harness.probes import store
from harness.record.account import fits
from harness.record.arms import model_id
from harness.record.attempts import Halt, wait_unless
from harness.record.run import Run, digest
from harness.session.addresses import with_addresses
from harness.session.limits import choose_limits, tier_notice
from harness.session.options import Options
from harness.session.setups import choose_model

# Of a reply with its reasoning, for the estimate.
_OUTPUT_TOKENS = 300


class MemoryReader(Supervisor):
    """It is the supervisor of its own requests. It connects only if something is not yet known.

    After a `halt` it gives only the replies that it already has.
    """

    def __init__(self, run: Run, options: Options, interrupted: Callable[[], bool]) -> None:
        setup = run.header.setup
        settings = choose_model(options, setup.model if setup.model.provider in HOSTS else None)
        if settings is None or not (options.own_player or settings.provider in HOSTS):
            name = (settings or setup.model).name
            raise InputError(f"{name} cannot be asked. Name a model to read the memory with --model.")
        self._setup = replace(setup, model=settings, sculptor=None)
        say(tier_notice(self._setup, options.tier))
        self.settings = settings
        self.cost_usd: float | None = 0.0
        self.halt: Halt | None = None
        self._run = run
        self._options = options
        self._interrupted = interrupted
        self._cap = choose_limits(options, self._setup).max_cost
        self._known: dict[str, str | None] = {
            each.key: each.text for each in store.read(run) if isinstance(each, store.Paid) and each.text
        }
        self._model: Model | None = None
        self._spent = self._dearest = 0.0

    def announce(self, requests: list[Request]) -> float | None:
        """Say what they are likely to cost, and give that."""
        estimate = self._estimate(requests)
        price = "at an unknown price" if estimate is None else f"for about {dollars(estimate)} more"
        say(f"{self.settings.name} reads {counted(len(requests), 'moment')}, {price}.")
        return estimate

    def _estimate(self, requests: list[Request]) -> float | None:
        """Of those that have no answer yet, with no discount for the cache."""
        by_key = {self._key(request): request for request in requests}
        unpaid = [request for key, request in by_key.items() if key not in self._known]
        prices = expected_prices(self.settings, self._options.tier)
        if prices is None:
            return None if unpaid else 0.0
        sizes = (
            tokens.preamble_tokens(each) + tokens.message_tokens(self.settings, each.messages)
            for each in unpaid
        )
        return sum(cost_of(Usage(size, output=_OUTPUT_TOKENS), prices) for size in sizes)

    def ask(self, request: Request, is_answer: Callable[[str], bool] = bool) -> str | None:
        """A reply that is no answer is not kept, so a later probe asks again."""
        key = self._key(request)
        if key not in self._known and not self.halt:
            try:
                reply = self._send(request)
            except (Halt, ModelError) as error:
                self.halt = error if isinstance(error, Halt) else Halt("failed", str(error))
                return None
            text = reply.text if goes_back(reply) and not reply.calls and is_answer(reply.text) else None
            self._known[key] = text
            self._pay(reply, key, text)
        return self._known.get(key)

    def close(self) -> None:
        if self._model:
            self._model.close()

    def attempting(self, quote: Quote) -> None:
        self._dearest = self._dearest or quote.likely_usd
        self._stop_if_due()

    def lost(self, reason: str, fragment: Reply) -> None:
        self._pay(fragment)

    def called(self, model: str, body: bytes, transcript: str, reply: Reply, seconds: float) -> None:
        self._pay(reply)

    def retrying(self, reason: str, wait: float) -> None:
        wait_unless(wait, self._stop_if_due)

    def _send(self, request: Request) -> Reply:
        self._stop_if_due()
        if self._model is None:
            self._model = self._connect()
            store.add(self._run)  # A folder that cannot be written is found out before anything is paid.
        return self._model.ask(request, encode(self.settings, request), self)

    def _connect(self) -> Model:
        options = self._options
        if options.own_player:
            return FunctionModel(options.own_player.function, SideCalls())
        header = self._run.header
        address = with_addresses(options, self._setup, [header.id], header.setup).base_url
        return connect(self.settings, base_url=address, seed=0, tier=options.tier)

    def _key(self, request: Request) -> str:
        return digest(model_id(self.settings).encode() + encode(self.settings, request))

    def _pay(self, reply: Reply, key: str = "", text: str | None = None) -> None:
        store.add(self._run, store.Paid(key, text, reply.cost_usd))
        self._spent += reply.cost_usd or 0
        self._dearest = max(self._dearest, reply.cost_usd or 0)
        self.cost_usd = None if None in (self.cost_usd, reply.cost_usd) else self._spent

    def _stop_if_due(self) -> None:
        if self._interrupted():
            raise Halt("interrupted", "It was interrupted.")
        if not fits(self._cap, self._spent, self._dearest):
            raise Halt("cost_limit", "The next call could have passed --max-cost.")
