"""A model behind an HTTP API: what all hosts share, from the key to the bill."""

from collections.abc import Callable

from msgspec.structs import replace

from harness.errors import InputError
from harness.models.failures import Setback, Unreachable
from harness.models.hosts import Host
from harness.models.interface import ModelError, ModelSettings, Reply, Request
from harness.models.keys import Redactor, find_key
from harness.models.prices import FREE, cost_of
from harness.models.retries import RetryPolicy
from harness.models.transport import AnthropicTransport, Transport, parse_address
from harness.models.trimming import was_trimmed
from harness.models.wire import Reading, Wire, whole_text
from harness.terminal import one_line

MAX_REPLY_BYTES = 4 << 20
_REASON_WIDTH = 400


class RemoteModel:
    def __init__(
        self,
        settings: ModelSettings,
        host: Host,
        wire: Wire,
        base_url: str | None,
        on_retry: Callable[[str, float], None],
    ) -> None:
        address = base_url if base_url is not None or settings.own_address else host.url
        if address is None:
            raise InputError(f"{settings.name} was played at an address of the user's own. Give --base-url.")
        url = parse_address(address)
        key = find_key(host)
        self._settings, self._host, self._wire = settings, host, wire
        # Errors are recorded, and a run holds no address of the user's.
        self._server = url.netloc.decode() if base_url is None else "the host at --base-url"
        self._redact = Redactor(key)
        self._retries = RetryPolicy(lambda setback, wait: on_retry(self._reason(setback), wait))
        self._transport = (AnthropicTransport if host.wire == "messages" else Transport)(url, wire.PATH, key)

    def ask(self, request: Request, body: bytes) -> Reply:
        try:
            return self._settle(request, self._retries.run(lambda: self._attempt(request, body)))
        except Setback as setback:
            error = ModelError(setback.failure, self._explain(setback))
        raise error  # Raised out here, it has no context in which a server's echo of the key lives on.

    def close(self) -> None:
        self._transport.close()

    def _attempt(self, request: Request, body: bytes) -> Reply:
        with self._transport.events(body) as events:
            try:
                return self._wire.read(events, Reading(self._host, request, self._redact))
            except (ValueError, RecursionError) as error:
                raise Setback("outage", f"the stream was garbled: {error}") from None

    def _settle(self, request: Request, reply: Reply) -> Reply:
        """Apply the limit on size, check for trimming, and price the reply."""
        size = max(len(reply.raw), sum(len(call.arguments) for call in reply.calls))
        if size + len(reply.served_by) > MAX_REPLY_BYTES:
            reply = Reply(stop="cut_off", usage=reply.usage, cost_usd=reply.cost_usd)
        if self._host.may_trim and reply.usage and was_trimmed(request, reply.usage.input):
            reply = replace(reply, stop="trimmed")
        prices = self._settings.prices
        if reply.cost_usd is None and prices and reply.usage:
            return replace(reply, cost_usd=cost_of(reply.usage, prices))
        return replace(reply, cost_usd=0.0) if reply.cost_usd is None and prices == FREE else reply

    def _reason(self, setback: Setback) -> str:
        return one_line(self._redact(whole_text(setback.reason)), _REASON_WIDTH).rstrip(".")

    def _explain(self, setback: Setback) -> str:
        server, reason = self._server, self._reason(setback)
        match setback.failure:
            case "bad_key":
                return f"The key in {self._host.key_variable} was refused by {server} ({reason})."
            case "no_balance":
                return f"The account with {server} has no balance left, or has reached its limit ({reason})."
            case "context_overflow":
                return f"The conversation no longer fits the context ({reason}). {self._host.context_advice}"
            case "rejected":
                return f"The request was rejected by {server} ({reason})."
            case "outage" if isinstance(setback, Unreachable):
                return f"There is no answer from {server} ({reason}). Is it up, and is the address right?"
            case "outage":
                return f"Gave up on {server}: {reason}."
