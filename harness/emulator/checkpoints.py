"""The checkpoint format: a signature, the SHA-256 of a snapshot, and that snapshot deflated."""

import hashlib
import zlib

import msgspec
from msgspec import Struct

from harness.emulator.interface import Scale
from harness.errors import InputError

MAX_SNAPSHOT_BYTES = 4 << 20


class Snapshot(Struct, frozen=True):
    """All that a fresh core needs to go on. `picture` is the screen, unscaled, as RGBA."""

    rom_sha256: str
    core_name: str
    seed: int = 0
    state: bytes = b""
    battery: bytes = b""
    picture: bytes = b""
    scale: Scale = 1
    settled: bool = True


def _head(body: bytes) -> bytes:
    return b"GAMESTATE1" + hashlib.sha256(body).digest()


def pack(snapshot: Snapshot) -> bytes:
    body = msgspec.msgpack.encode(snapshot)
    return _head(body) + zlib.compress(body)


def unpack(checkpoint: bytes) -> Snapshot:
    """Cores accept junk as a state, so nothing reaches one unless its checksum holds."""
    try:
        body = zlib.decompressobj().decompress(checkpoint[len(_head(b"")) :], MAX_SNAPSHOT_BYTES)
        if not checkpoint.startswith(_head(body)):
            raise ValueError("its checksum does not match")
        return msgspec.msgpack.decode(body, type=Snapshot)
    except (zlib.error, ValueError, RecursionError) as error:
        raise InputError(f"The checkpoint is damaged: {error}.") from error
