"""Serving a page to this machine alone. The viewer and a person's page both do it this way."""

import os
import socket
import threading
import webbrowser
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.responses import Response

from harness.viewer.page import POLICY

LOOPBACK = "127.0.0.1"
_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
_ROOT = 0
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
# Not from `mimetypes`, which on Windows believes the registry.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, _HEADERS, "application/json")


def file_response(files: dict[str, bytes], name: str) -> Response:
    name = name or "index.html"
    if name not in files:
        return json_response({"error": "There is no such page."}, 404)
    return Response(files[name], 200, _HEADERS, _TYPES[Path(name).suffix])


def new_server(app: Starlette) -> uvicorn.Server:
    config = uvicorn.Config(
        app, log_level="error", loop="asyncio", lifespan="off", ws="none", timeout_graceful_shutdown=1
    )
    return uvicorn.Server(config)


def open_browser(address: str) -> None:
    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


class _OwnUserOnly(socket.socket):
    def accept(self) -> tuple[socket.socket, tuple[str, int]]:
        while True:
            connection, peer = super().accept()
            if not _is_a_strangers(peer[1], self.getsockname()[1]):
                return connection, peer
            connection.close()


def listen(port: int) -> socket.socket:
    """Port 0 is any that is free. Other users cannot connect, where the system says who does."""
    listener = _OwnUserOnly(fileno=socket.create_server((LOOPBACK, port)).detach())
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_a_strangers(from_port: int, to_port: int) -> bool:
    """Linux lists each socket with its two ends and its owner. Root could read the runs in any case."""
    rows = (row.split() for table in _TABLES if table.exists() for row in table.read_text().splitlines()[1:])
    ends = f":{from_port:04X}", f":{to_port:04X}"
    owners = (int(row[7]) for row in rows if row[1].endswith(ends[0]) and row[2].endswith(ends[1]))
    return any(owner not in (_ROOT, os.getuid()) for owner in owners)
