"""Catching a server that drops old messages to fit its context, and says nothing."""

from collections.abc import Callable
from itertools import takewhile

from harness.models.failures import Setback
from harness.models.interface import Message, Reply, Request, Screenshot, UserMessage

# No vision encoder makes fewer tokens of a screenshot.
MIN_SCREENSHOT_TOKENS = 16
# Trimming keeps the system prompt and the latest screenshot, which are most of a run's first request.
_LEAST_SHARE_KEPT = 0.75


class TrimWatch:
    """A count that fails to grow has a second cause: the server may leave out what it had cached."""

    _doubted: Request | None = None
    _doubted_count = 0

    def trimmed(self, request: Request, reply: Reply) -> bool:
        """Raises a `Setback` to have the request repeated. Then all of it is cached, and the count tells."""
        counted = reply.usage.input if reply.usage else 0
        if not _fell_short(request, counted):
            return False
        if request is self._doubted:
            return counted > self._doubted_count / 2
        if not request.counts_grow and counted < _LEAST_SHARE_KEPT * (request.previous_input or 0):
            return False
        self._doubted = request
        self._doubted_count = counted
        raise Setback("outage", "the count of input tokens did not grow, so the server may be trimming")


class CountWatch:
    """What the log has shown of a server's counts: that they `grow`, or that they leave out its cache."""

    def __init__(self) -> None:
        self.grow = self._are_partial = False

    def hear(self, previous_input: int | None, reply: Reply, request: Callable[[], Request]) -> int | None:
        """The count for the next request to be held to. `reply` is one that was not taken for trimmed."""
        if reply.usage and previous_input:
            growth = reply.usage.input - previous_input
            self._are_partial |= growth < 0 and _fell_short(request(), reply.usage.input)
            self.grow |= growth >= MIN_SCREENSHOT_TOKENS
        return reply.usage.input if reply.usage and not self._are_partial else None


def _fell_short(request: Request, counted: int) -> bool:
    """A request that extends another must count more tokens than it did, cached ones included."""
    if not request.previous_input or not counted:
        return False
    *earlier, last = request.messages
    parts = last.parts if isinstance(last, UserMessage) else ()
    growth = counted - request.previous_input + (_thinking_that_may_go(earlier) if parts else 0)
    least = MIN_SCREENSHOT_TOKENS * sum(isinstance(part, Screenshot) for part in parts)
    # A count that stands still means a full context only on a server whose counts are real.
    return growth < (least if request.counts_grow else 0)


def _thinking_that_may_go(earlier: list[Message]) -> int:
    """Templates such as Qwen's show thinking until the next user message, and drop it then.

    The previous request showed some only if it ended in a tool result. Bytes bound tokens from above.
    """
    last_turn = takewhile(lambda message: not isinstance(message, UserMessage), reversed(earlier))
    replies = [message for message in last_turn if isinstance(message, Reply)]
    return sum(len(reply.thinking.encode()) for reply in replies[1:])
