"""The read-only server behind `harness view`. A static export stores the same answers as files."""

import re
import socket
import sys
from collections.abc import Callable
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from harness.errors import HarnessError, InputError
from harness.viewer.library import Library
from harness.viewer.page import page_files
from harness.viewer.web import LOOPBACK, file_response, json_response, new_server

# For how long one request may audit notes, or look for damage.
_AUDIT_SECONDS = 0.4
_CHECK_SECONDS = 0.2


class Answers:
    """Each method takes the parts of its address."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._files = page_files(exported=False)

    def routes(self) -> list[Route]:
        library, run, pair = self._library, "/data/runs/{key}", "/data/pairs/{left}/{right}"
        table: dict[str, Callable[..., Any]] = {
            "/data/listing": library.listing,
            "/data/checked-listing": lambda: library.listing(_CHECK_SECONDS),
            "/data/comparisons/{group}": self._comparison,
            f"{run}/measure": lambda key: library.view(key).measured(afresh=True).figures.turns,
            f"{run}/outline": lambda key: library.view(key).outline(),
            f"{run}/revision": self._revision,
            f"{run}/turns/{{block:int}}": lambda key, block: library.view(key).turns(block),
            f"{run}/notes/{{block:int}}": lambda key, block: library.view(key).notes(block),
            f"{run}/findings": lambda key: library.view(key).findings(_AUDIT_SECONDS),
            f"{run}/probes": lambda key: library.view(key).probes(),
            f"{run}/requests/{{block:int}}": self._conversation("block"),
            f"{run}/requests/{{block:int}}/{{number:int}}": self._conversation("body"),
            f"{run}/windows/{{number:int}}": self._conversation("window"),
            f"{run}/interventions/{{turn:int}}": self._conversation("intervention"),
            f"{run}/frames/{{frame}}.png": self._frame,
            f"{pair}/outline": self._pair,
            f"{pair}/{{lock}}/{{block:int}}": self._pair,
            "/{name:path}": lambda name: file_response(self._files, name),
        }
        return [Route(path, _endpoint(answer)) for path, answer in table.items()]

    def _frame(self, key: str, frame: str) -> Response:
        if not re.fullmatch("[0-9a-f]{32}", frame):
            raise InputError("There is no such screenshot.")
        response = file_response({"frame.png": self._library.view(key).run.png(frame)}, "frame.png")
        response.headers["Cache-Control"] = "private, max-age=86400, immutable"
        return response

    def _revision(self, key: str) -> str:
        view = self._library.view(key)
        view.check(_CHECK_SECONDS)
        return view.revision()

    def _conversation(self, question: str) -> Callable[..., Any]:
        def answer(key: str, **numbers: int) -> Any:
            with self._library.view(key).conversations() as conversations:
                return getattr(conversations, question)(**numbers)

        return answer

    def _comparison(self, group: str) -> Any:
        from harness.viewer.comparison import compare_views

        return compare_views(self._library.group(group))

    def _pair(self, left: str, right: str, lock: str | None = None, block: int = 0) -> Any:
        from harness.viewer.pairs import LOCKS, Pair

        pair = Pair(self._library.view(left).index(), self._library.view(right).index())
        if lock is None:
            return pair.outline()
        if lock not in LOCKS:
            raise InputError("Two runs are locked by turn or by milestone.")
        return pair.block(lock, block)


def _endpoint(answer: Callable[..., Any]) -> Callable[[Request], Response]:
    def respond(request: Request) -> Response:
        try:
            value = answer(**request.path_params)
        except (HarnessError, OSError) as error:
            return json_response({"error": str(error)}, 404)
        if isinstance(value, Response):
            return value
        return json_response(msgspec.Raw(value) if isinstance(value, bytes) else value)

    return respond


def serve(library: Library, listener: socket.socket) -> None:
    # Analysis runs in threads, which must give way at once when the page asks for a screenshot.
    sys.setswitchinterval(0.0005)
    # A page on another site can point its own name at this address, but cannot hide that name.
    guard = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"], www_redirect=False)
    new_server(Starlette(routes=Answers(library).routes(), middleware=[guard])).run([listener])
