"""Catching a server that drops old messages to fit its context, and says nothing."""

from harness.models.interface import Reply, Request, Screenshot, UserMessage

# No vision encoder makes fewer tokens of a screenshot.
MIN_SCREENSHOT_TOKENS = 16


class TrimWatch:
    """A request that extends another must count more tokens than it did, cached ones included."""

    def __init__(self) -> None:
        self._counts_grow = False

    def was_trimmed(self, request: Request, counted: int) -> bool:
        if not request.previous_input or not counted:
            return False
        growth = counted - request.previous_input + _thinking_that_may_go(request)
        last = request.messages[-1]
        parts = last.parts if isinstance(last, UserMessage) else ()
        least = MIN_SCREENSHOT_TOKENS * sum(isinstance(part, Screenshot) for part in parts)
        # A count that stands still means a full context only on a server whose counts are real.
        trimmed = growth < (least if self._counts_grow else 0)
        self._counts_grow |= counted - request.previous_input >= MIN_SCREENSHOT_TOKENS
        return trimmed


def _thinking_that_may_go(request: Request) -> int:
    """Templates such as Qwen's show thinking until the next user message, and drop it then.

    The previous request showed some only if it ended in a tool result. Bytes bound tokens from above.
    """
    if not isinstance(request.messages[-1], UserMessage):
        return 0
    replies: list[Reply] = []
    for message in reversed(request.messages[:-1]):
        if isinstance(message, UserMessage):
            break
        if isinstance(message, Reply):
            replies.append(message)
    return sum(len(reply.thinking.encode()) for reply in replies[1:])
