"""One HTTP exchange: a body goes out, and the data of server-sent events comes back, within limits."""

import json
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from typing import Any

import httpx
from httpx_sse import EventSource

from harness import __version__
from harness.errors import InputError
from harness.models.failures import Setback, from_error
from harness.models.retries import number_from_environment, parse_retry_after

CONNECT_SECONDS = 20
SILENCE_SECONDS = 600
# A flex request may stand in a queue for a quarter of an hour.
FLEX_SILENCE_SECONDS = 1200
MAX_STREAM_SECONDS = 2 * 60 * 60
MAX_STREAM_BYTES = 64 << 20
MAX_ERROR_BYTES = 64 << 10

_EVENT_STREAM = {"content-type": "text/event-stream; charset=utf-8"}
_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def parse_address(base_url: str) -> httpx.URL:
    # The error leaves the address out, because one can hold a password.
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(base_url.strip())
        if url.scheme in ("http", "https") and url.host and not url.userinfo and (url.port or 0) < 65_536:
            return url
    raise InputError("--base-url must look like http://127.0.0.1:8080/v1, with no password in it.")


class Transport:
    """Posts over httpx. It follows no redirect, so a key goes to one address only."""

    def __init__(self, base_url: httpx.URL, path: str, key: str, flex: bool) -> None:
        usual = FLEX_SILENCE_SECONDS if flex else SILENCE_SECONDS
        self._silence = number_from_environment("HARNESS_SILENCE_SECONDS", 0) or usual
        self._errors: tuple[type[Exception], ...] = (httpx.HTTPError,)
        self._path = path
        base_url = base_url.copy_with(path=base_url.path.rstrip("/").removesuffix(path))
        try:
            self._client = self._open(base_url, key)
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            raise InputError(
                f"Check the proxy and certificate variables in the environment: {error}"
            ) from None

    def _open(self, base_url: httpx.URL, key: str) -> Any:
        headers = {"content-type": "application/json", "user-agent": f"vision-game-harness/{__version__}"}
        return httpx.Client(
            base_url=base_url.copy_with(query=None),
            params=base_url.params,
            headers=headers | ({"authorization": f"Bearer {key}"} if key else {}),
            timeout=httpx.Timeout(self._silence, connect=CONNECT_SECONDS),
            **_client_options(base_url),
        )

    def _post(self, body: bytes) -> Any:
        return self._client.send(self._client.build_request("POST", self._path, content=body), stream=True)

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def events(self, body: bytes) -> Generator[Iterator[str]]:
        try:
            with closing(self._post(body)) as response:
                chunks = _bounded(response.iter_bytes())
                kind = response.headers.get("content-type", "")
                if response.status_code != 200 or "json" in kind or "html" in kind:
                    raise _refusal(response, chunks)
                # Some servers leave out the blank line after their last event.
                content = chain(chunks, [b"\n\n"])
                source = EventSource(httpx.Response(200, headers=_EVENT_STREAM, content=content))
                yield (event.data for event in source.iter_sse() if event.data)
                # Reading to the end lets the connection serve the next request.
                if "transfer-encoding" in response.headers or "content-length" in response.headers:
                    with suppress(Setback, *self._errors):
                        list(islice(chunks, 4))
        except self._errors as error:
            raise self._broken(error) from None

    def _broken(self, error: BaseException) -> Setback:
        # httpx and the SDK's fork of it have the same names for their errors, and no class in common.
        kind = type(error).__name__
        if kind == "ReadTimeout":
            why = f"silence for {self._silence:g} s (the limit is HARNESS_SILENCE_SECONDS)"
            return Setback("outage", why, unanswered=True)
        if kind in ("ConnectError", "ConnectTimeout", "ProxyError"):
            return Setback("outage", f"no connection: {error}", unreachable=True)
        sent = not kind.startswith("Write")
        return Setback("outage", f"the connection broke: {error or kind}", unanswered=sent)


class AnthropicTransport(Transport):
    """Posts through Anthropic's SDK, below its typed layer, which would encode the request anew and
    build a model object for each streamed event."""

    def _open(self, base_url: httpx.URL, key: str) -> Any:
        import anthropic
        import httpx2

        self._errors = (httpx2.HTTPError, anthropic.APIConnectionError)
        return anthropic.Anthropic(
            api_key=key,
            base_url=str(base_url.copy_with(path=base_url.path.removesuffix("/v1"), query=None)),
            default_query=dict(base_url.params),
            max_retries=0,
            timeout=httpx2.Timeout(self._silence, connect=CONNECT_SECONDS),
            open_telemetry=False,
            http_client=anthropic.DefaultHttpxClient(**_client_options(base_url)),
        )

    def _post(self, body: bytes) -> Any:
        import anthropic
        import httpx2

        try:
            return self._client.post(self._path, cast_to=httpx2.Response, content=body, stream=True)
        except anthropic.APIStatusError as error:
            return error.response

    def _broken(self, error: BaseException) -> Setback:
        import anthropic

        wrapped = error.__cause__ if isinstance(error, anthropic.APIConnectionError) else None
        return super()._broken(wrapped or error)


def _client_options(base_url: httpx.URL) -> dict[str, Any]:
    # A proxy from the environment could not reach this machine's own server, and need not see its key.
    return {"follow_redirects": False, "trust_env": base_url.host not in _LOOPBACK}


def _bounded(chunks: Iterator[bytes]) -> Iterator[bytes]:
    size, deadline = 0, time.monotonic() + MAX_STREAM_SECONDS
    for chunk in chunks:
        size += len(chunk)
        if size > MAX_STREAM_BYTES:
            raise Setback("rejected", f"the stream passed the limit of {MAX_STREAM_BYTES:,} bytes")
        if time.monotonic() > deadline:
            raise Setback("outage", f"the stream passed the limit of {MAX_STREAM_SECONDS:,} s")
        yield chunk


def _refusal(response: Any, chunks: Iterator[bytes]) -> Setback:
    """What an answer that is no stream of events means."""
    data = bytearray()
    while len(data) < MAX_ERROR_BYTES and (chunk := next(chunks, b"")):
        data += chunk
    text = data[:MAX_ERROR_BYTES].decode(errors="replace")
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = text
    status = response.status_code
    if 300 <= status < 400:
        return Setback("rejected", f"HTTP {status}: a redirect, which is not followed. Check --base-url")
    if status >= 400:
        return from_error(body, status, parse_retry_after(response.headers.get("retry-after")))
    if isinstance(body, list) or (isinstance(body, dict) and body.get("error")):
        return from_error(body)
    if isinstance(body, dict) and body.get("usage"):
        return Setback("rejected", "it answered in one piece, and replies must be streamed", unanswered=True)
    return Setback("outage", f"HTTP {status}, but not a stream of events: {text}", unreachable=True)
