"""The checkpoint format: a signature, the SHA-256 of a snapshot, and that snapshot deflated."""

import hashlib
import zlib

import msgspec
from msgspec import Struct

from harness.emulator.interface import Scale
from harness.errors import InputError

MAX_SNAPSHOT_BYTES = 4 << 20

_SIGNATURE = b"GAMESTATE1"
_BODY_AT = len(_SIGNATURE) + hashlib.sha256().digest_size


class Snapshot(Struct, frozen=True, kw_only=True):
    """All that a fresh core needs to go on. `picture` is the screen, unscaled, as RGBA."""

    rom_sha256: str
    core_name: str
    seed: int
    state: bytes
    battery: bytes
    picture: bytes
    scale: Scale
    settled: bool


def pack(snapshot: Snapshot) -> bytes:
    body = msgspec.msgpack.encode(snapshot)
    return _SIGNATURE + hashlib.sha256(body).digest() + zlib.compress(body)


def unpack(checkpoint: bytes) -> Snapshot:
    """Cores accept junk as a state, so nothing reaches one unless its checksum holds."""
    if not checkpoint.startswith(_SIGNATURE):
        raise InputError("The checkpoint is damaged: it does not start as one.")
    try:
        body = zlib.decompressobj().decompress(checkpoint[_BODY_AT:], MAX_SNAPSHOT_BYTES)
        if hashlib.sha256(body).digest() != checkpoint[len(_SIGNATURE) : _BODY_AT]:
            raise InputError("The checkpoint is damaged: its checksum does not match.")
        return msgspec.msgpack.decode(body, type=Snapshot)
    except (zlib.error, ValueError, RecursionError) as error:
        raise InputError(f"The checkpoint is damaged: {error}.") from error


def same_state(a: bytes, b: bytes) -> bool:
    """Whether two checkpoints hold the same game, whichever zlib packed them. A damaged one holds none."""
    try:
        return unpack(a) == unpack(b)
    except InputError:
        return False
