"""A model behind an HTTP API: what all hosts share, from the key to the bill.

Retries wait about nine minutes in all, or as long as the host asks, within reason.
The flex tier is often busy for longer, and that is waited out.
"""

import random
import time
from collections import Counter

import msgspec
from msgspec.structs import replace

from harness.common.paths import without_folders
from harness.common.terminal import one_line
from harness.errors import InputError
from harness.models.catalog import full_name
from harness.models.charging import Tariff
from harness.models.failures import MAX_RETRY_AFTER_SECONDS, Setback
from harness.models.hosts import HOSTS
from harness.models.interface import ModelSettings, Reply, Request, Supervisor
from harness.models.keys import address_redactor, find_key, key_redactor
from harness.models.remedies import explain
from harness.models.screening import within_size
from harness.models.tokens import written_tokens
from harness.models.transport import Transport, endpoint, number_from_environment
from harness.models.trimming import TrimWatch
from harness.models.wholeness import Judge
from harness.models.wire import Wire, whole_text

MAX_ATTEMPTS = 15
ATTEMPTS_AT_FIRST_CONTACT = 4
MAX_BACKOFF_SECONDS = 60
# No attempt starts later than this after the first, which bounds a series of silent ones.
GIVE_UP_SECONDS = 60 * 60
# At one a minute, about a day.
MAX_BUSY_ATTEMPTS = 1440
_REASON_WIDTH = 400


class RemoteModel:
    def __init__(self, settings: ModelSettings, wire: Wire, base_url: str | None, flex: bool) -> None:
        host = self._host = HOSTS[settings.provider]
        address = base_url if base_url is not None or settings.own_address else host.url
        if address is None:
            raise InputError(f"{settings.name} was played at an address of the user's own. Give --base-url.")
        url = endpoint(address, wire.PATH)
        key = find_key(host)
        self._settings = settings
        self._wire = wire
        self._flex = flex
        self._real_name = full_name(settings.model)
        # Errors are recorded, and a run holds no address of the user's.
        self._server = url.netloc.decode() if base_url is None else "the host at --base-url"
        self._hide_key = key_redactor(key)
        self._hide_address = str if base_url is None else address_redactor(base_url)
        self._retry_scale = number_from_environment("HARNESS_RETRY_SCALE", 1)
        self._contacted = False
        self._trim_watch = TrimWatch()
        self._tariff = Tariff(settings)
        self._judge = Judge(settings.max_output_tokens)
        self._transport = Transport(url, host.headers, key, flex)

    def ask(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        if (name := self._settings.model) != self._real_name:
            body = body.replace(msgspec.json.encode(name), msgspec.json.encode(self._real_name), 1)
        if self._flex:  # No part of the recorded request, so that a run can change its tier as it goes.
            body = b'{"service_tier":"flex",' + body[1:]
        # Each kind of setback has its own number of attempts, by which it is counted.
        failed = Counter[int]()
        began = time.monotonic()
        while True:
            try:
                return self._attempt(request, body, supervisor)
            except Setback as caught:
                setback = caught
            self._contacted |= setback.cause != "unreachable"
            reason = self._reason(setback)
            allowed = self._attempts_at(setback)
            if allowed == MAX_BUSY_ATTEMPTS:
                began = time.monotonic()
            if (asked := setback.retry_after or 0) > MAX_RETRY_AFTER_SECONDS and allowed > 1:
                reason = f"it asks for a wait of {asked:,.0f} s ({reason})"
                allowed = 1
            # The jitter keeps the runs of a sweep from coming back all at once.
            backoff = min(2 ** failed.total(), MAX_BACKOFF_SECONDS) * random.uniform(1, 1.2)
            failed[allowed] += 1
            if failed[allowed] >= allowed or time.monotonic() - began > GIVE_UP_SECONDS:
                # Raised out here, it has no context in which a server's echo of the key lives on.
                raise explain(setback, reason, self._server, self._settings, request, self._flex)
            supervisor.retrying(reason, round(max(backoff, asked) * self._retry_scale, 3))

    def close(self) -> None:
        self._transport.close()

    def _attempts_at(self, setback: Setback) -> int:
        if setback.attempts or setback.failure != "outage":
            return setback.attempts or 1
        if self._flex and setback.busy:
            return MAX_BUSY_ATTEMPTS
        return MAX_ATTEMPTS if self._contacted else ATTEMPTS_AT_FIRST_CONTACT

    def _attempt(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        """An attempt that reached a model is charged, whether or not a reply came of it."""
        if quote := self._tariff.quote(request):
            supervisor.attempting(quote)
        reader = self._wire.Reader(self._host, request, self._hide_key)
        # Only a host's summary stands before the first user message.
        is_compacted = request.compacts or any(isinstance(first, Reply) for first in request.messages[:1])
        try:
            self._transport.post(body, reader, self._host.compaction_headers if is_compacted else {})
        except Setback as setback:
            if not reader.begun and not setback.unanswered:
                raise
            reader.breakage = setback
        self._contacted = True
        draft = reader.draft()
        if self._flex and reader.breakage.busy and not (draft.usage or written_tokens(draft)):
            raise reader.breakage  # Turned away after the stream had opened, which is not billed.
        flex = reader.tier == "flex" if reader.tier else self._flex and self._host.flex_is_certain
        draft = replace(draft, served_by=without_folders(self._hide_address(draft.served_by)), flex=flex)
        try:
            reply = self._judge.reply_in(draft, reader)
            if self._host.is_self_hosted and self._trim_watch.trimmed(request, reply):
                reply = replace(reply, stop="trimmed")
        except Setback as setback:
            fragment = replace(draft, stop="cut_off", raw=Reply().raw)
            charged = self._tariff.charge(request, fragment, whole=False)
            supervisor.lost(self._reason(setback), within_size(charged))
            raise
        return within_size(self._tariff.charge(request, reply, whole=True))

    def _reason(self, setback: Setback) -> str:
        said = self._hide_address(self._hide_key(whole_text(setback.reason)))
        return one_line(without_folders(said), _REASON_WIDTH).rstrip(".")
