"""A model behind an HTTP API: what all hosts share, from the key to the bill."""

from functools import partial

import msgspec
from msgspec.structs import replace

from harness.common.paths import without_folders
from harness.common.terminal import one_line
from harness.errors import InputError
from harness.models.charging import Tariff
from harness.models.failures import Setback
from harness.models.hosts import Host
from harness.models.interface import ModelSettings, Reply, Request, Supervisor
from harness.models.keys import address_redactor, find_key, key_redactor
from harness.models.local_names import full_name
from harness.models.remedies import explain
from harness.models.retries import RetryPolicy
from harness.models.tokens import written_tokens
from harness.models.transport import AnthropicTransport, Transport, parse_address
from harness.models.trimming import TrimWatch
from harness.models.wholeness import Judge, within_size
from harness.models.wire import Draft, Wire, whole_text

_REASON_WIDTH = 400


class RemoteModel:
    def __init__(
        self, settings: ModelSettings, host: Host, wire: Wire, base_url: str | None, flex: bool
    ) -> None:
        address = base_url if base_url is not None or settings.own_address else host.url
        if address is None:
            raise InputError(f"{settings.name} was played at an address of the user's own. Give --base-url.")
        url = parse_address(address)
        key = find_key(host)
        self._settings, self._host, self._wire, self._flex = settings, host, wire, flex
        self._recorded_name, self._real_name = map(
            msgspec.json.encode, (settings.model, full_name(settings.model))
        )
        # Errors are recorded, and a run holds no address of the user's.
        self._server = url.netloc.decode() if base_url is None else "the host at --base-url"
        self._hide_key = key_redactor(key)
        self._hide_address = str if base_url is None else address_redactor(base_url)
        self._retries, self._trim_watch = RetryPolicy(patient=flex), TrimWatch()
        self._tariff, self._judge = Tariff(settings, flex), Judge(settings.max_output_tokens)
        transport = AnthropicTransport if host.wire == "messages" else Transport
        self._transport = transport(url, wire.PATH, key, flex)

    def ask(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        if self._real_name != self._recorded_name:
            body = body.replace(self._recorded_name, self._real_name, 1)
        if self._flex:  # No part of the recorded request, so that a run can change its tier as it goes.
            body = b'{"service_tier":"flex",' + body[1:]
        try:
            return self._retries.run(
                partial(self._attempt, request, body, supervisor),
                lambda setback, wait: supervisor.retrying(self._reason(setback), wait),
            )
        except Setback as setback:
            error = explain(setback, self._reason(setback), self._server, self._settings, request, self._flex)
        raise error  # Raised out here, it has no context in which a server's echo of the key lives on.

    def close(self) -> None:
        self._transport.close()

    def _attempt(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        if quote := self._tariff.quote(request):
            supervisor.attempting(quote)
        draft, breakage = self._receive(request, body)
        try:
            reply = self._judge.reply_in(draft, request, breakage)
            if (
                self._host.is_self_hosted
                and reply.usage
                and self._trim_watch.trimmed(request, reply.usage.input)
            ):
                reply = replace(reply, stop="trimmed")
        except Setback as setback:
            fragment = replace(draft.reply, stop="cut_off", raw=Reply().raw)
            charged = self._tariff.charge(request, fragment, whole=False)
            supervisor.lost(self._reason(setback), within_size(charged))
            raise
        return within_size(self._tariff.charge(request, reply, whole=True))

    def _receive(self, request: Request, body: bytes) -> tuple[Draft, Setback | None]:
        """What came, and what broke the stream. An attempt that reached no model raises its `Setback`."""
        reader = self._wire.reader(self._host, request, self._hide_key)
        begun, breakage = False, None
        try:
            with self._transport.events(body) as events:
                for data in events:
                    reader.add(data)
                    if reader.closed:
                        break
                    begun = True
        except Setback as setback:
            if not begun and not setback.unanswered:
                raise
            breakage = setback
        except (ValueError, RecursionError) as error:
            breakage = _garbled(error)
        try:
            draft = reader.draft()
        except (ValueError, RecursionError) as error:
            return Draft(Reply()), _garbled(error)
        has_begun = draft.reply.usage or written_tokens(draft.reply)
        if self._flex and breakage and breakage.busy and not has_begun:
            raise breakage  # Turned away after the stream had opened, which is not billed.
        served_by = without_folders(self._hide_address(draft.reply.served_by))
        flex = draft.tier == "flex" if draft.tier else self._flex and self._host.flex_is_certain
        return replace(draft, reply=replace(draft.reply, served_by=served_by, flex=flex)), breakage

    def _reason(self, setback: Setback) -> str:
        said = self._hide_address(self._hide_key(whole_text(setback.reason)))
        return one_line(without_folders(said), _REASON_WIDTH).rstrip(".")


def _garbled(error: Exception) -> Setback:
    return Setback("outage", f"the stream was garbled: {error}")
