"""The one place that decides whether what a server sent is a whole reply, whatever the wire format."""

import re

from msgspec.structs import replace

from harness.models import wire
from harness.models.failures import Setback, cut_stream
from harness.models.interface import Completion, Reply, Request
from harness.models.wire import Draft

MAX_REPLY_BYTES = 4 << 20
# For a stream that ends oddly, which may be its server's habit and is paid for each time.
ATTEMPTS_AT_AN_ODD_END = 3

_FINISH_REASONS: dict[Completion, str] = {
    "done": "stop tool_calls tool_call function_call end_turn tool_use stop_sequence complete completed "
    "eos eos_token end_of_turn",
    "cut_off": "length max_tokens max_output_tokens model_length model_context_window_exceeded repetition",
    "refused": "content_filter refusal safety sensitive recitation prohibited_content blocklist",
    "malformed": "schema_enforcement_failed malformed_function_call unexpected_tool_call",
}
_STOPS = {reason: stop for stop, reasons in _FINISH_REASONS.items() for reason in reasons.split()}
_SERVER_FAULTS = ("abort", "aborted", "cancelled", "insufficient_system_resource", "network_error")

_TAG = "think|thinking|thought|seed:think"
_THINKING_STARTS = re.compile(rf"\A\s*(?:<(?:{_TAG})>|◁think▷|\[THINK\])")
_CLOSING_TAG = rf"(?:</(?:{_TAG})>|◁/think▷|\[/THINK\])"
# A tag in quotes, or between two spaces, is only being talked about.
_THINKING_ENDS = re.compile(rf"""(?<![`"' ]){_CLOSING_TAG}|(?<= ){_CLOSING_TAG}(?![ `"',.])""")


class Judge:
    """Judges the streams of one server."""

    def __init__(self, output_cap: int | None) -> None:
        self._output_cap = output_cap
        self._gives_reasons = False

    def reply_in(self, draft: Draft, request: Request, breakage: Setback | None) -> Reply:
        """The reply, usable or not. Raises a `Setback` if there is none, and the request must be repeated."""
        reply = _with_thinking_apart(draft.reply, request)
        if draft.finish is not None:
            self._gives_reasons = True
            stop = _stop_for(draft.finish)
        elif not draft.closed:
            raise breakage or cut_stream()
        elif self._ends_without_reasons(reply, request):
            reply, stop = replace(reply, unconfirmed=True), "done"
        elif self._gives_reasons:  # A gateway closed politely after its upstream broke off.
            raise cut_stream()
        else:
            why = "the stream closed with no finish reason, so the reply cannot be known to be whole"
            raise Setback("outage", why, attempts=ATTEMPTS_AT_AN_ODD_END)
        # A server's parser may close a call that the cap cut, and report that all went well.
        if self._output_cap and reply.usage and reply.usage.output >= self._output_cap and stop == "done":
            stop = "cut_off"
        keeps_own_stop = stop == "done" or reply.stop == "refused"
        return within_size(reply if keeps_own_stop else replace(reply, stop=stop))

    def _ends_without_reasons(self, reply: Reply, request: Request) -> bool:
        """Whether this server never gives a finish reason. A reply that is visibly whole shows that."""
        earlier = [message.unconfirmed for message in request.messages if isinstance(message, Reply)]
        if self._gives_reasons or not all(earlier):
            return False
        if reply.calls:
            return reply.stop == "done"
        return bool(earlier) or wire.parse_arguments(reply.text) is not None


def _stop_for(finish: str) -> Completion:
    reason = finish.lower().rpartition(": ")[2]  # Gemini puts a heading before some.
    if reason in _STOPS:
        return _STOPS[reason]
    if reason in _SERVER_FAULTS:
        raise Setback("outage", f"the server broke off the reply (finish reason {finish!r})")
    why = f"the finish reason {finish[:60]!r} is not known to mean that the reply is whole"
    raise Setback("outage", why, attempts=ATTEMPTS_AT_AN_ODD_END)


def _with_thinking_apart(reply: Reply, request: Request) -> Reply:
    """A server without a reasoning parser leaves the thinking in the text, often with no opening tag."""
    text = wire.encoded_once(reply.text) if request.json_schema else reply.text
    if wire.parse_arguments(text) is not None:
        return replace(reply, text=text)
    if ends := list(_THINKING_ENDS.finditer(text)):
        thinking, answer = text[: ends[-1].start()], text[ends[-1].end() :]
    elif _THINKING_STARTS.match(text):
        thinking, answer = [*re.split(_CLOSING_TAG, text, maxsplit=1), ""][:2]
    else:
        return reply
    thinking = _THINKING_STARTS.sub("", thinking).strip()
    return replace(reply, text=answer.strip(), thinking=wire.joined([reply.thinking, thinking]))


def within_size(reply: Reply) -> Reply:
    size = max(len(reply.raw), len(reply.text) + sum(len(call.arguments) for call in reply.calls))
    if size + len(reply.served_by) <= MAX_REPLY_BYTES:
        return reply
    return Reply(stop="cut_off", usage=reply.usage, cost_usd=reply.cost_usd, estimated=reply.estimated)
