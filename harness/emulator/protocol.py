"""The messages between a game and its worker. Each is MessagePack behind its length.

After `Insert`, a request is the name of a method of `Machine`, and its arguments.
"""

from typing import IO, Generic, TypeVar

import msgspec
from msgspec import Struct

from harness.emulator.headers import Cartridge

T = TypeVar("T")


class Insert(Struct, frozen=True):
    """The first request. `library` is the path of mGBA as the system spells it, or empty for PyBoy."""

    rom: bytes
    rom_sha256: str
    cartridge: Cartridge
    save: bytes
    library: bytes


class Result(Struct, Generic[T], frozen=True):
    """The worker exits after a `failure`."""

    result: T | None = None
    failure: str | None = None


def send(pipe: IO[bytes], message: object) -> None:
    body = msgspec.msgpack.encode(message)
    pipe.write(len(body).to_bytes(4, "little"))
    pipe.write(body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """The next message, undecoded. Raises EOFError if the other side is gone."""
    size = int.from_bytes(pipe.read(4), "little")
    body = pipe.read(size)
    if not size or len(body) < size:
        raise EOFError
    return body
