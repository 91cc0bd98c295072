"""Catching a server that drops old messages to fit its context, and says nothing.

Each reply in a window holds the count of its own request, and a request that extends another must count more.
"""

from itertools import pairwise, takewhile

from harness.models.failures import Setback
from harness.models.interface import Message, Reply, Request, UserMessage, screenshots_in

# No vision encoder makes fewer tokens of a screenshot.
MIN_SCREENSHOT_TOKENS = 16
# Trimming keeps the system prompt and the latest screenshot, which are most of a run's first request.
_LEAST_SHARE_KEPT = 0.75


class TrimWatch:
    """A count that fails to grow has a second cause: the server's counts may leave out what it had cached."""

    _counts_grow = False
    _counts_are_partial = False
    _doubted: Request | None = None
    _doubted_count = 0

    def trimmed(self, request: Request, reply: Reply) -> bool:
        """Raises a `Setback` to have the request repeated. Then all of it is cached, and the count tells."""
        messages = request.messages
        counts = [*request.counts.items()]
        for (at, before), (_, after) in pairwise(counts):
            self._counts_grow |= after >= before + MIN_SCREENSHOT_TOKENS
            self._counts_are_partial |= after < before and after < before - _may_go(messages[:at])
        if self._counts_are_partial or not (counts and reply.usage and reply.usage.input):
            return False
        (at, before) = counts[-1]
        counted = reply.usage.input
        # A count that stands still means a full context only on a server whose counts are real.
        growth = MIN_SCREENSHOT_TOKENS * len(screenshots_in(messages[at:])) if self._counts_grow else 0
        if counted >= before + growth - _may_go(messages[:at]):
            return False
        if request is self._doubted:
            return counted > self._doubted_count / 2
        if not self._counts_grow and counted < _LEAST_SHARE_KEPT * before:
            return False
        self._doubted = request
        self._doubted_count = counted
        raise Setback("outage", "the count of input tokens did not grow, so the server may be trimming")


def _may_go(shown: tuple[Message, ...]) -> int:
    """Templates such as Qwen's drop thinking at the next user message. Bytes bound its tokens from above."""
    last_turn = takewhile(lambda message: not isinstance(message, UserMessage), reversed(shown))
    return sum(len(each.thinking.encode()) for each in last_turn if isinstance(each, Reply))
