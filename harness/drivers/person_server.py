"""The server behind a person's page. It takes input, so it answers only the page that has its token."""

import secrets
import socket
from importlib.resources import files

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from harness.common.files import MAX_TEXT_BYTES
from harness.drivers.person import Person, Submission
from harness.drivers.seat import Seat
from harness.errors import HarnessError
from harness.viewer.web import LOOPBACK, file_response, json_response, new_server

_OWN_FILES = files("harness.drivers") / "static"
_VIEWERS_FILES = files("harness.viewer") / "static"


class PersonServer:
    """It touches the game without awaiting, so answers never overlap."""

    def __init__(self, seat: Seat, listener: socket.socket) -> None:
        self._seat = seat
        self._listener = listener
        self._person = Person(seat)
        self._token = secrets.token_urlsafe(24)
        port = listener.getsockname()[1]
        self._hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")
        # A browser never sends what follows the #, so the token is in no request that the page did not make.
        self.address = f"http://{self._hosts[0]}/#{self._token}"
        shared = (_VIEWERS_FILES / name for name in ("theme.css", "icon.svg"))
        own = {file.name: file.read_bytes() for file in (*_OWN_FILES.iterdir(), *shared)}
        routes = [
            Route("/page", self._respond),
            Route("/answer", self._respond, methods=["POST"]),
            Route("/leave", self._respond, methods=["POST"]),
            Route("/{name:path}", lambda request: file_response(own, request.path_params["name"])),
        ]
        self._server = new_server(Starlette(routes=routes))

    def serve(self) -> None:
        """Until the run ends, the person leaves, or a signal comes."""
        self._server.run([self._listener])

    async def _respond(self, request: Request) -> Response:
        if not self._is_own_page(request):
            return json_response({"error": "Open the whole address that the terminal shows."}, 403)
        if request.url.path == "/answer":
            return self._answer(await request.body())
        if request.url.path == "/leave":
            self._server.should_exit = True
            return json_response({"due": "left"})
        return json_response(self._person.page())

    def _is_own_page(self, request: Request) -> bool:
        host = request.headers.get("host")
        # Browsers name the origin of every POST, and leave it out of a page's own GET.
        origin = request.headers.get("origin", f"http://{host}" if request.method == "GET" else None)
        has_token = secrets.compare_digest(request.headers.get("x-token", "").encode(), self._token.encode())
        return host in self._hosts and origin == f"http://{host}" and has_token

    def _answer(self, body: bytes) -> Response:
        if len(body) > MAX_TEXT_BYTES:
            return json_response({"error": f"That is over the limit of {MAX_TEXT_BYTES:,} bytes."}, 413)
        try:
            self._person.answer(msgspec.json.decode(body, type=Submission))
            return json_response(self._person.page())
        except (HarnessError, OSError, ValueError, RecursionError) as error:
            # After a failure the page stays as it is, with all that was typed.
            page = {} if self._seat.has_stopped else self._person.page()
            return json_response({**page, "error": str(error)}, 400)
        finally:
            self._server.should_exit |= self._seat.has_stopped
