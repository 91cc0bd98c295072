"""The server behind a person's page. It takes input, so it answers only the page that has its token."""

import secrets
import socket
from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import PurePath

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from harness.common.files import MAX_TEXT_BYTES
from harness.drivers.person import Answer, Person
from harness.drivers.seat import Seat
from harness.errors import HarnessError
from harness.viewer.listener import LOOPBACK

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_OWN_FILES, _VIEWERS_FILES = files("harness.drivers") / "static", files("harness.viewer") / "static"

Endpoint = Callable[[Request], Awaitable[Response]]


class PersonServer:
    """Its endpoints touch the game without awaiting, so answers never overlap."""

    def __init__(self, seat: Seat, listener: socket.socket) -> None:
        self._person, self._listener = Person(seat), listener
        self._token = secrets.token_urlsafe(24)
        port = listener.getsockname()[1]
        self._hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")
        # A browser never sends what follows the #, so the token is in no request that the page did not make.
        self.address = f"http://{self._hosts[0]}/#{self._token}"
        shared = (_VIEWERS_FILES / name for name in ("theme.css", "icon.svg"))
        self._files = {file.name: file.read_bytes() for file in (*_OWN_FILES.iterdir(), *shared)}
        routes = [
            Route("/page", self._guarded(self._page)),
            Route("/answer", self._guarded(self._answer), methods=["POST"]),
            Route("/leave", self._guarded(self._leave), methods=["POST"]),
            Route("/{name:path}", self._file),
        ]
        config = uvicorn.Config(
            Starlette(routes=routes),
            log_level="error",
            loop="asyncio",
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def serve(self) -> None:
        """Until the run ends, the person leaves, or a signal comes."""
        if not self._person.has_ended:
            self._server.run([self._listener])

    def _guarded(self, endpoint: Endpoint) -> Endpoint:
        async def guarded(request: Request) -> Response:
            host, token = request.headers.get("host"), request.headers.get("x-token", "")
            # Browsers name the origin of every POST, and leave it out of a page's own GET.
            origin = request.headers.get("origin", f"http://{host}" if request.method == "GET" else None)
            is_own_page = host in self._hosts and origin == f"http://{host}"
            if is_own_page and secrets.compare_digest(token.encode(), self._token.encode()):
                return await endpoint(request)
            return _json({"error": "Open the whole address that the terminal shows."}, 403)

        return guarded

    async def _page(self, _: Request) -> Response:
        return _json(self._person.page())

    async def _answer(self, request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_TEXT_BYTES:
                return _json({"error": f"That is larger than the limit of {MAX_TEXT_BYTES:,} bytes."}, 413)
        try:
            self._person.answer(msgspec.json.decode(body, type=Answer))
        except (HarnessError, ValueError, RecursionError) as error:
            return _json({**self._person.page(), "error": str(error)}, 400)
        self._server.should_exit |= self._person.has_ended
        return _json(self._person.page())

    async def _leave(self, _: Request) -> Response:
        self._server.should_exit = True
        return _json({"due": "left"})

    async def _file(self, request: Request) -> Response:
        if (name := request.path_params["name"] or "index.html") not in self._files:
            return _json({"error": "There is no such page."}, 404)
        return Response(self._files[name], 200, _HEADERS, _TYPES[PurePath(name).suffix])


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, _HEADERS, "application/json")
