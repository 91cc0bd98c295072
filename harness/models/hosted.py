"""A hosted model as a function, for a user's player to wrap. Its cost is charged to that player's run."""

import threading
import time

import msgspec
from msgspec.structs import replace

from harness.models.connect import WIRES, connect, encode
from harness.models.hosts import HOSTS, Host
from harness.models.interface import (
    Message,
    Model,
    ModelSettings,
    Reply,
    Request,
    Supervisor,
    ToolResult,
    Usage,
)
from harness.models.side_calls import side_calls_for
from harness.models.transcript import in_terms_of
from harness.models.wire import as_raw


class HostedPlayer:
    def __init__(self, settings: ModelSettings, base_url: str | None) -> None:
        self.settings = settings
        self._base_url = base_url
        self.__name__ = f"function:{settings.name}"
        self._threads = threading.local()
        self._connection()  # A missing key is found out now.

    def __call__(self, request: Request) -> Reply:
        sent = replace(request, messages=in_the_hosts_form(request.messages, self.settings))
        body = encode(self.settings, sent)
        if (side_calls := side_calls_for(request)) is None:
            return self._connection().ask(sent, body, Supervisor())
        with side_calls.admitted() as supervisor:
            assert side_calls.request
            if (reply := supervisor.recorded(body)) is None:
                began = time.monotonic()
                reply = self._connection().ask(sent, body, supervisor)
                seconds = round(time.monotonic() - began, 3)
                transcript = in_terms_of(side_calls.request, request)
                supervisor.called(self.settings.name, body, transcript, reply, seconds)
        # The run has been charged, so whatever cost the player's reply comes to bear is the player's own.
        return replace(reply, relayed=True, cost_usd=reply.cost_usd and 0.0)

    def _connection(self) -> Model:
        """A sweep may call from several threads, and a connection follows one conversation at a time."""
        if not hasattr(self._threads, "model"):
            self._threads.model = connect(self.settings, base_url=self._base_url, seed=0)
        model: Model = self._threads.model
        return model


def in_the_hosts_form(messages: tuple[Message, ...], model: ModelSettings) -> tuple[Message, ...]:
    """A reply that this host did not give has no form of the host's yet, nor ids that are unique."""
    if (host := HOSTS.get(model.provider)) is None:
        return messages
    sent = list[Message]()
    ids = dict[str, str]()
    for at, message in enumerate(messages):
        if isinstance(message, Reply):
            ids = {}
            # What came before it may have been changed, so its count of input says nothing of this request.
            message = replace(message, usage=message.usage and Usage(output=message.usage.output))
            if _wire_of(message.raw) != host.wire or _lacks_a_field(message, host, model):
                ids = {call.id: f"own_{at}_{number}" for number, call in enumerate(message.calls)}
                calls = tuple(replace(call, id=ids[call.id]) for call in message.calls)
                message = replace(message, calls=calls)
                message = replace(message, raw=as_raw(WIRES[host.wire].written_out(message, host)))
        elif isinstance(message, ToolResult):
            message = replace(message, call_id=ids.get(message.call_id, message.call_id))
        sent.append(message)
    return tuple(sent)


def _lacks_a_field(reply: Reply, host: Host, model: ModelSettings) -> bool:
    """Kimi and Gemini each want a field back that another host of the same wire format does not give."""
    raw = bytes(reply.raw)
    lacks_reasoning = host.needs_reasoning_content and b'"reasoning_content"' not in raw
    lacks_signature = host.signature_stand_in and reply.calls and b'"thought_signature"' not in raw
    return reply.served_by != model.model and bool(lacks_reasoning or lacks_signature)


def _wire_of(raw: msgspec.Raw) -> str | None:
    if bytes(raw).startswith(b"["):
        return "responses"
    if not isinstance(message := msgspec.json.decode(raw), dict):
        return None
    return "messages" if isinstance(message.get("content"), list) else "chat"
