"""A hosted model as a function, for a user's player to wrap. Its cost is charged to that player's run."""

import threading
import time
from contextvars import ContextVar
from typing import Self

from msgspec.structs import replace

from harness.models.connect import WIRES, connect, encode
from harness.models.hosts import BUILTIN, host_of
from harness.models.interface import (
    Message,
    Model,
    ModelSettings,
    Quote,
    Reply,
    Request,
    Supervisor,
    ToolResult,
)
from harness.models.wire import as_raw


class _Unsupervised:
    def attempting(self, quote: Quote) -> None:
        pass

    def lost(self, reason: str, fragment: Reply) -> None:
        pass

    def retrying(self, reason: str, wait: float) -> None:
        time.sleep(wait)


class Tab:
    """The hosted replies that a function gets while it answers one request."""

    def __init__(self, supervisor: Supervisor) -> None:
        self.supervisor = supervisor
        self.latest: Reply | None = None

    def __enter__(self) -> Self:
        self._token = _open_tab.set(self)
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        _open_tab.reset(self._token)
        if kind:
            self.pay("the player raised an exception")

    def pay(self, reason: str) -> None:
        """Record the latest reply by itself, since the function's own will not stand for it."""
        if latest := self.latest:
            self.latest = None
            self.supervisor.lost(reason, replace(latest, raw=Reply().raw))

    def settle(self, reply: Reply) -> Reply:
        """The function's reply, with the cost of its last call."""
        if paid := self.latest:
            served_by = reply.served_by or paid.served_by
            return replace(
                reply, usage=paid.usage, cost_usd=paid.cost_usd, estimated=paid.estimated, served_by=served_by
            )
        return (
            replace(reply, cost_usd=0.0, usage=None) if reply.served_by or reply.cost_usd is None else reply
        )


_open_tab: ContextVar[Tab | None] = ContextVar("tab", default=None)


class HostedPlayer:
    def __init__(self, settings: ModelSettings, base_url: str | None) -> None:
        self.settings, self._base_url = settings, base_url
        self.__name__ = f"function:{settings.name}"
        self._threads = threading.local()
        self._connection()  # A missing key is found out now.

    def __call__(self, request: Request) -> Reply:
        if tab := _open_tab.get():
            tab.pay("the player asked again")
        if self.settings.provider != BUILTIN:
            request = replace(request, messages=in_the_hosts_form(request.messages, self.settings))
        # The function may have changed the request, so its counts say nothing of trimming.
        request = replace(request, previous_input=None)
        body = encode(self.settings, request)
        reply = self._connection().ask(request, body, tab.supervisor if tab else _Unsupervised())
        if tab:
            tab.latest = reply
        return reply

    def _connection(self) -> Model:
        """A sweep may call from several threads, and a connection follows one conversation at a time."""
        if not hasattr(self._threads, "model"):
            self._threads.model = connect(self.settings, base_url=self._base_url, seed=0)
        model: Model = self._threads.model
        return model


def in_the_hosts_form(messages: tuple[Message, ...], model: ModelSettings) -> tuple[Message, ...]:
    """A reply that this host did not give has no form of the host's yet, nor ids that are unique."""
    host = host_of(model.provider)
    wire, sent, ids = WIRES[host.wire], list[Message](), dict[str, str]()
    for at, message in enumerate(messages):
        if isinstance(message, Reply):
            ids = {}
            if not wire.is_own(message.raw):
                ids = {call.id: f"own_{at}_{number}" for number, call in enumerate(message.calls)}
                message = replace(
                    message, calls=tuple(replace(call, id=ids[call.id]) for call in message.calls)
                )
                message = replace(message, raw=as_raw(wire.written_out(message, host)))
        elif isinstance(message, ToolResult):
            message = replace(message, call_id=ids.get(message.call_id, message.call_id))
        sent.append(message)
    return tuple(sent)
