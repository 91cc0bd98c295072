"""The read-only server behind `harness view`. A static export stores the same answers as files."""

import re
import socket
import sys
from collections.abc import Callable
from functools import partial

from msgspec import Raw
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from harness.errors import HarnessError, InputError
from harness.viewer.conversations import request_bytes
from harness.viewer.library import Library
from harness.viewer.page import page_files
from harness.viewer.pairs import Pair
from harness.viewer.run_view import RunView
from harness.viewer.web import LOOPBACK, file_response, json_response, new_server

# For how long one request may audit notes, or look for damage.
_AUDIT_SECONDS = 0.4
_CHECK_SECONDS = 0.2
# The parts of an address that name a run.
_KEYS = ("run", "left", "right")


def serve(library: Library, listener: socket.socket) -> None:
    # Analysis runs in threads, which must give way at once when the page asks for a screenshot.
    sys.setswitchinterval(0.0005)
    # A page on another site can point its own name at this address, but cannot hide that name.
    guard = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"], www_redirect=False)
    routes = [_route(library, *each) for each in _answers(library).items()]
    new_server(Starlette(routes=routes, middleware=[guard])).run([listener])


def _answers(library: Library) -> dict[str, Callable[..., object]]:
    """Each takes the parts of its address, in which a run's key has become its view."""
    run = "/data/runs/{run}"
    pair = "/data/pairs/{left}/{right}"
    return {
        "/data/listing": library.listing,
        "/data/checked-listing": lambda: library.listing(_CHECK_SECONDS),
        "/data/comparisons/{group}": library.comparison,
        "/data/comparisons/{group}/{only}": library.comparison,
        pair + "/outline": lambda left, right: Pair(left, right).outline(),
        pair + "/{lock}/{block:int}": lambda left, right, *at: Pair(left, right).block(*at),
        run + "/measure": lambda view: bool(view.measured(afresh=True)),
        run + "/outline": RunView.outline,
        run + "/revision": lambda view: view.revision(_CHECK_SECONDS),
        run + "/turns/{block:int}": RunView.turns,
        run + "/notes/{block:int}": lambda view, block: view.auditor().notes(block),
        run + "/habits": RunView.habits,
        run + "/findings": lambda view: view.auditor().findings(_AUDIT_SECONDS),
        run + "/probes": RunView.probes,
        run + "/requests/{block:int}": RunView.conversations,
        run + "/requests/{block:int}/{number:int}": lambda view, *at: Raw(request_bytes(view.run, *at)),
        run + "/frames/{frame}.png": _screenshot,
        "/{name:path}": partial(file_response, page_files(exported=False)),
    }


def _route(library: Library, path: str, answer: Callable[..., object]) -> Route:
    def respond(request: Request) -> Response:
        parts = request.path_params.items()
        try:
            value = answer(*(library.view(part) if name in _KEYS else part for name, part in parts))
        except (HarnessError, OSError) as error:
            return json_response({"error": str(error)}, 404)
        return value if isinstance(value, Response) else json_response(value)

    return Route(path, respond)


def _screenshot(view: RunView, frame: str) -> Response:
    if not re.fullmatch("[0-9a-f]{32}", frame):
        raise InputError("There is no such screenshot.")
    response = file_response({"frame.png": view.run.png(frame)}, "frame.png")
    response.headers["Cache-Control"] = "private, max-age=86400, immutable"
    return response
