"""A loopback port that other users of the machine cannot use, where the system says who connects."""

import os
import socket
from pathlib import Path

LOOPBACK = "127.0.0.1"
_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
_ROOT = 0


class _OwnUserOnly(socket.socket):
    def accept(self) -> tuple[socket.socket, tuple[str, int]]:
        while True:
            connection, peer = super().accept()
            if not _is_a_strangers(peer[1], self.getsockname()[1]):
                return connection, peer
            connection.close()


def listen(port: int) -> socket.socket:
    """Port 0 is any that is free."""
    listener = _OwnUserOnly(fileno=socket.create_server((LOOPBACK, port)).detach())
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_a_strangers(from_port: int, to_port: int) -> bool:
    """Linux lists each socket with its two ends and its owner. Root could read the runs in any case."""
    rows = (row.split() for table in _TABLES if table.exists() for row in table.read_text().splitlines()[1:])
    ends = f":{from_port:04X}", f":{to_port:04X}"
    owners = (int(row[7]) for row in rows if row[1].endswith(ends[0]) and row[2].endswith(ends[1]))
    return any(owner not in (_ROOT, os.getuid()) for owner in owners)
