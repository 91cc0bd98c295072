"""One HTTP exchange: a body goes out, and server-sent events come back, within limits."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from itertools import chain, islice
from ssl import SSLContext

import httpx
from httpx_sse import EventSource

from harness import __version__
from harness.errors import InputError
from harness.models.failures import Setback, from_error, is_error
from harness.models.wire import StreamReader

CONNECT_SECONDS = 20
SILENCE_SECONDS = 600
# A flex request may stand in a queue for a quarter of an hour.
FLEX_SILENCE_SECONDS = 1200
MAX_STREAM_SECONDS = 2 * 60 * 60
MAX_STREAM_BYTES = 64 << 20
MAX_ERROR_BYTES = 64 << 10

_EVENT_STREAM = {"content-type": "text/event-stream; charset=utf-8"}
_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def number_from_environment(name: str, default: float) -> float:
    with suppress(ValueError):
        if 0 <= (number := float(os.environ.get(name) or default)) <= 86_400:
            return number
    raise InputError(f"{name} must be a number from 0 to 86,400.")


def endpoint(base_url: str, path: str) -> httpx.URL:
    """Where requests go. A user may paste an address that already ends in some of `path`."""
    # The error leaves the address out, because one can hold a password.
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(base_url.strip())
        if url.scheme in ("http", "https") and url.host and not url.userinfo and (url.port or 0) < 65_536:
            root = url.path.rstrip("/").removesuffix(path)
            if path.startswith("/v1/"):
                root = root.removesuffix("/v1")
            return url.copy_with(path=root + path)
    raise InputError("--base-url must look like http://127.0.0.1:8080/v1, with no password in it.")


@cache
def _certificates(*variables_that_httpx_reads: str | None) -> SSLContext:
    """Loading them is slow, and a sweep opens a connection for each run."""
    return httpx.create_ssl_context()


class Transport:
    """It follows no redirect, so a key goes to one address only."""

    def __init__(self, url: httpx.URL, headers: dict[str, str], key: str, flex: bool) -> None:
        usual = FLEX_SILENCE_SECONDS if flex else SILENCE_SECONDS
        self._url = url
        self._silence = number_from_environment("HARNESS_SILENCE_SECONDS", 0) or usual
        own = {"content-type": "application/json", "user-agent": f"vision-game-harness/{__version__}"}
        try:
            self._client = httpx.Client(
                headers=own | headers | ({"authorization": f"Bearer {key}"} if key else {}),
                timeout=httpx.Timeout(self._silence, connect=CONNECT_SECONDS),
                follow_redirects=False,
                verify=_certificates(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")),
                # A proxy could not reach this machine's own server, and need not see its key.
                trust_env=url.host not in _LOOPBACK,
            )
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            raise InputError(f"Check the environment's proxy and certificate variables: {error}") from None

    def close(self) -> None:
        self._client.close()

    def post(self, body: bytes, reader: StreamReader, headers: dict[str, str]) -> None:
        """Give `reader` each event of the answer. Whatever goes wrong is raised as a `Setback`."""
        try:
            with self._client.stream("POST", self._url, content=body, headers=headers) as response:
                _read(response, reader)
        except httpx.ReadTimeout:
            why = f"silence for {self._silence:g} s (the limit is HARNESS_SILENCE_SECONDS)"
            raise Setback("outage", why, unanswered=True) from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, ValueError) as error:
            raise Setback("unreachable", f"no connection: {error}") from None
        except httpx.HTTPError as error:
            sent = not isinstance(error, httpx.WriteError | httpx.WriteTimeout)
            raise Setback("outage", f"the connection broke: {error}", unanswered=sent) from None


def _read(response: httpx.Response, reader: StreamReader) -> None:
    chunks = _bounded(response.iter_bytes())
    kind = response.headers.get("content-type", "")
    if response.status_code != 200 or "json" in kind or "html" in kind:
        raise _refusal(response, bytes(islice(chain.from_iterable(chunks), MAX_ERROR_BYTES)))
    # Some servers leave out the blank line after their last event.
    source = EventSource(httpx.Response(200, headers=_EVENT_STREAM, content=chain(chunks, [b"\n\n"])))
    reader.read(event.data for event in source.iter_sse() if event.data)
    # Reading to the end lets the connection serve the next request.
    if reader.closed and response.headers.keys() & {"transfer-encoding", "content-length"}:
        list(islice(chunks, 4))


def _bounded(chunks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    deadline = time.monotonic() + MAX_STREAM_SECONDS
    for chunk in chunks:
        size += len(chunk)
        if size > MAX_STREAM_BYTES:
            raise Setback("rejected", f"the stream passed the limit of {MAX_STREAM_BYTES:,} bytes")
        if time.monotonic() > deadline:
            raise Setback("outage", f"the stream passed the limit of {MAX_STREAM_SECONDS:,} s")
        yield chunk


def _refusal(response: httpx.Response, data: bytes) -> Setback:
    """What an answer that is no stream of events means."""
    status = response.status_code
    body = text = data.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        body = json.loads(text)
    if 300 <= status < 400:
        return Setback("rejected", f"HTTP {status}: a redirect, which is not followed. Check --base-url")
    if status >= 400:
        return from_error(body, status, _seconds_to_wait(response.headers.get("retry-after", "")))
    if is_error(body):
        return from_error(body)
    if isinstance(body, dict) and body.get("usage"):
        return Setback("rejected", "it answered in one piece, and replies must be streamed", unanswered=True)
    return Setback("unreachable", f"HTTP {status}, but not a stream of events: {text}")


def _seconds_to_wait(retry_after: str) -> float | None:
    """The header gives seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
