"""The read-only server behind `harness view`. A static export stores the same answers as files."""

import re
import socket
import sys
from collections.abc import Callable
from typing import Any

from msgspec import Raw
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from harness.errors import HarnessError, InputError
from harness.viewer.library import Library
from harness.viewer.page import page_files
from harness.viewer.pairs import Pair
from harness.viewer.run_view import RunView
from harness.viewer.web import LOOPBACK, file_response, json_response, new_server

# For how long one request may audit notes, or look for damage.
_AUDIT_SECONDS = 0.4
_CHECK_SECONDS = 0.2


def serve(library: Library, listener: socket.socket) -> None:
    # Analysis runs in threads, which must give way at once when the page asks for a screenshot.
    sys.setswitchinterval(0.0005)
    # A page on another site can point its own name at this address, but cannot hide that name.
    guard = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"], www_redirect=False)
    routes = [_route(path, answer) for path, answer in _answers(library).items()]
    new_server(Starlette(routes=routes, middleware=[guard])).run([listener])


def _answers(library: Library) -> dict[str, Callable[..., Any]]:
    """Each takes the parts of its address."""
    files, view, run = page_files(exported=False), library.view, "/data/runs/{key}"

    def pair(left: str, right: str) -> Pair:
        return Pair(view(left).index(), view(right).index())

    return {
        "/data/listing": library.listing,
        "/data/checked-listing": lambda: library.listing(_CHECK_SECONDS),
        "/data/comparisons/{group}": library.comparison,
        "/data/pairs/{left}/{right}/outline": lambda *keys: pair(*keys).outline(),
        "/data/pairs/{left}/{right}/{lock}/{block:int}": lambda *at: pair(*at[:2]).block(*at[2:]),
        run + "/measure": lambda key: bool(view(key).measured(afresh=True)),
        run + "/outline": lambda key: view(key).outline(),
        run + "/revision": lambda key: view(key).revision(_CHECK_SECONDS),
        run + "/turns/{block:int}": lambda key, block: view(key).turns(block),
        run + "/notes/{block:int}": lambda key, block: view(key).notes(block),
        run + "/findings": lambda key: view(key).findings(_AUDIT_SECONDS),
        run + "/probes": lambda key: view(key).probes(),
        run + "/requests/{block:int}": lambda key, block: view(key).conversations.block(block),
        run + "/requests/{block:int}/{number:int}": lambda key, *at: view(key).conversations.body(*at),
        run + "/windows/{number:int}": lambda key, number: view(key).conversations.window(number),
        run + "/interventions/{turn:int}": lambda key, turn: view(key).conversations.intervention(turn),
        run + "/frames/{frame}.png": lambda key, frame: _screenshot(view(key), frame),
        "/{name:path}": lambda name: file_response(files, name),
    }


def _route(path: str, answer: Callable[..., Any]) -> Route:
    def respond(request: Request) -> Response:
        try:
            value = answer(*request.path_params.values())
        except (HarnessError, OSError) as error:
            return json_response({"error": str(error)}, 404)
        if isinstance(value, Response):
            return value
        return json_response(Raw(value) if isinstance(value, bytes) else value)

    return Route(path, respond)


def _screenshot(view: RunView, frame: str) -> Response:
    if not re.fullmatch("[0-9a-f]{32}", frame):
        raise InputError("There is no such screenshot.")
    response = file_response({"frame.png": view.run.png(frame)}, "frame.png")
    response.headers["Cache-Control"] = "private, max-age=86400, immutable"
    return response
