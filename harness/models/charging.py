"""What an attempt costs: by the host's own figure, or else by its counts, or else by estimate.

Every attempt that reached a model is priced here, whether or not a reply came of it.
"""

import math
import time
from functools import cached_property

from msgspec.structs import replace

from harness.models import tokens
from harness.models.flex import flex_prices
from harness.models.interface import ModelSettings, Prices, Quote, Reply, Request, Usage
from harness.models.prices import cost_of

# The shortest time for which a host keeps a prefix in its cache.
_CACHE_SECONDS = 300
_FIRST_OUTPUT_TOKENS = 500


class Tariff:
    """The prices of one model. Its estimates learn from the counts that this process has seen."""

    def __init__(self, model: ModelSettings) -> None:
        self._model = model
        self._counted_replies = self._output = 0
        self._listed_usd = self._reported_usd = 0.0
        self._cache_hit_at = -math.inf

    def quote(self, request: Request) -> Quote | None:
        """None if the attempt is free or unpriced. A host may serve even flex at the standard price."""
        given = self._input(request)
        if not (likely := self._price(replace(given, output=self._usual_output))):
            return None
        longest = self._model.max_output_tokens or 0
        uncached = (Usage(given.input, output=longest), Usage(cache_write=given.input, output=longest))
        return Quote(round(likely, 6), round(max(self._price(usage) or 0 for usage in uncached), 6))

    def charge(self, request: Request, reply: Reply, *, whole: bool) -> Reply:
        """`reply` with its cost. One that is not `whole` may have gone on after the stream broke."""
        counted = reply.usage or Usage()
        written = 0 if counted.output else tokens.written_tokens(reply)
        if counted.input and (counted.output or (whole and not written)):
            self._learn(reply, counted)
            listed = self._listed(counted, reply.flex)
            return replace(reply, cost_usd=listed) if reply.cost_usd is None else reply
        if reply.cost_usd is not None:
            return reply
        # A broken stream is taken to have had as much again to come, and at least a usual reply.
        output = written + max(written, self._usual_output)
        if whole:  # It may have hidden as much reasoning as the counted ones.
            output = max(written, self._output // (self._counted_replies or 1))
        output = counted.output or min(output, self._model.max_output_tokens or output)
        given = counted if counted.input else self._input(request)
        cost = self._price(replace(given, output=output), reply.flex)
        return replace(reply, cost_usd=cost, estimated=bool(cost))

    @property
    def _usual_output(self) -> int:
        return self._output // self._counted_replies if self._counted_replies else _FIRST_OUTPUT_TOKENS

    @cached_property
    def _flex_prices(self) -> Prices | None:
        return flex_prices(self._model)

    def _learn(self, reply: Reply, counted: Usage) -> None:
        self._counted_replies += 1
        self._output += counted.output
        self._cache_hit_at = time.monotonic() if counted.cache_read else -math.inf
        if reply.cost_usd is not None:
            self._reported_usd += reply.cost_usd
            self._listed_usd += self._listed(counted, reply.flex) or 0

    def _input(self, request: Request) -> Usage:
        """What precedes the latest reply was sent before, and is cached if the cache has just been hit."""
        messages = request.messages
        prices = self._model.prices
        latest = max(0, len(messages) - len(request.new_messages) - 1)
        earlier = request.counts.get(latest) or (
            tokens.preamble_tokens(request) + tokens.message_tokens(self._model, messages[:latest])
        )
        new = tokens.message_tokens(self._model, messages[latest:])
        # Another schema, as in a handoff in JSON mode, can cost the cache.
        keeps_cache = latest and (request.tools or not request.is_handoff)
        cached = earlier if keeps_cache and time.monotonic() - self._cache_hit_at < _CACHE_SECONDS else 0
        if prices and prices.cache_write > prices.input:
            return Usage(cache_write=earlier + new - cached, cache_read=cached)
        return Usage(fresh_input=earlier + new - cached, cache_read=cached)

    def _listed(self, usage: Usage, flex: bool) -> float | None:
        prices = self._flex_prices if flex else self._model.prices
        return None if prices is None else cost_of(usage, prices)

    def _price(self, usage: Usage, flex: bool = False) -> float | None:
        """A host that reports its own costs may charge more than the list, or have no list."""
        if (listed := self._listed(usage, flex)) is None:
            return self._reported_usd / self._counted_replies if self._reported_usd else None
        markup = max(1.0, self._reported_usd / self._listed_usd) if self._listed_usd else 1.0
        return listed * markup
