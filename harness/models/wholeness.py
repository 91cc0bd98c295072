"""The one place that decides whether what a server sent is a whole reply, whatever the wire format."""

import re

from msgspec.structs import replace

from harness.models.failures import Setback, cut_stream
from harness.models.interface import Completion, Reply, Request
from harness.models.thinking import with_thinking_apart
from harness.models.wire import StreamReader, is_object

# For a stream that ends oddly, which may be its server's habit and is paid for each time.
ATTEMPTS_AT_AN_ODD_END = 3

# A finish reason is read word by word. One word can spoil a reply, and all must agree that it is whole.
_SPOILED: dict[Completion, re.Pattern[str]] = {
    "refused": re.compile("filter|refusal|safety|sensitive|recitation|prohibited|blocklist|spii|guardrail"),
    "malformed": re.compile("malformed|unexpected|schema"),
    "cut_off": re.compile("length|max|limit|exceeded|repetition|incomplete|truncat"),
}
_WHOLE = re.compile(
    r"(?:stop(?:ped)?|end(?:ed)?|eo[st]|completed?|finish(?:ed)?|done|tool|function|calls?|use|turn|of"
    r"|compaction|sequence|token|reason|[ _-])+"
)
_SERVER_FAULT = re.compile("abort|cancel|error|fail|insufficient|interrupt|timeout")


class Judge:
    """Judges the streams of one server."""

    def __init__(self, output_cap: int | None) -> None:
        self._output_cap = output_cap
        self._confirms_replies = False

    def reply_in(self, draft: Reply, stream: StreamReader) -> Reply:
        """The reply, usable or not. Raises a `Setback` if there is none, and the request must be repeated."""
        reply = with_thinking_apart(draft, stream.request)
        finish = stream.finish
        if finish is None and not stream.closed:
            raise stream.breakage
        if stop := _stop_for(finish or ""):
            self._confirms_replies |= stop == "done"
        elif self._never_confirms(reply, stream.request):
            reply = replace(reply, unconfirmed=True)
            stop = "done"
        elif self._confirms_replies and finish is None:
            raise cut_stream()  # A gateway closed politely after its upstream broke off.
        else:
            reason = f"the finish reason {finish[:60]!r}" if finish else "no finish reason"
            why = f"the stream closed with {reason}, so the reply cannot be known to be whole"
            raise Setback("outage", why, attempts=ATTEMPTS_AT_AN_ODD_END)
        # A server's parser may close a call that the cap cut, and report that all went well.
        if self._output_cap and reply.usage and reply.usage.output >= self._output_cap and stop == "done":
            stop = "cut_off"
        keeps_own_stop = stop == "done" or reply.stop == "refused"
        return reply if keeps_own_stop else replace(reply, stop=stop)

    def _never_confirms(self, reply: Reply, request: Request) -> bool:
        """Whether this server gives no finish reason that we know. A visibly whole reply shows that."""
        earlier = [message.unconfirmed for message in request.messages if isinstance(message, Reply)]
        if self._confirms_replies or not all(earlier):
            return False
        if reply.calls:
            return reply.stop == "done"
        return bool(earlier) or is_object(reply.text)


def _stop_for(finish: str) -> Completion | None:
    reason = finish.lower().rpartition(": ")[2]  # Gemini puts a heading before some.
    if spoiled := next((stop for stop, words in _SPOILED.items() if words.search(reason)), None):
        return spoiled
    if _SERVER_FAULT.search(reason):
        raise Setback("outage", f"the server broke off the reply (finish reason {finish[:60]!r})")
    return "done" if _WHOLE.fullmatch(reason) else None
