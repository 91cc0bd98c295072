"""Reading a run folder. Nothing here alters one."""

import hashlib
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec

from harness.common.files import read_bytes
from harness.errors import InputError
from harness.models.hosts import PYTHON
from harness.models.interface import Reply
from harness.record.events import Asked, Ended, Event, Limits, Opened, Totals
from harness.record.header import FORMAT, Header
from harness.record.turns import Turn, turns_in

HEADER = "run.json"
EVENTS = "events.jsonl"
LOCK = ".lock"
MAX_LINE_BYTES = 64 << 20
MAX_STORED_BYTES = 64 << 20

# Files that are stored once, under the hash of what they hold.
Store = Literal["frames", "texts", "checkpoints", "game"]
SUFFIXES: dict[Store, str] = {"frames": ".png", "texts": ".txt", "checkpoints": ".state", "game": ".bin"}

_decode_event = msgspec.json.Decoder(Event).decode
UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def reply_digest(reply: Reply) -> str:
    return digest(msgspec.json.encode(reply))


class _Versioned(msgspec.Struct):
    format: int


class Run:
    """A run folder, open for reading. `events` and `turns` are read once, on first use."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        for entry in (HEADER, EVENTS, LOCK, *SUFFIXES):
            _refuse_link(path := self.path / entry)
            if path.exists() and not (path.is_dir() if entry in SUFFIXES else path.is_file()):
                raise InputError(f"{path} is not an ordinary {'folder' if entry in SUFFIXES else 'file'}.")
        self.header = self._read_header()

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def name(self) -> str:
        return self.path.resolve().name

    def _read_header(self) -> Header:
        path = self.path / HEADER
        if not path.is_file():
            raise InputError(f"{self.path} is not a run: it has no {HEADER}.")
        data = read_bytes(path, MAX_STORED_BYTES)
        try:
            if (version := msgspec.json.decode(data, type=_Versioned).format) not in range(1, FORMAT + 1):
                raise InputError(f"{self.path} has format {version}, and this release reads 1 to {FORMAT}.")
            return msgspec.json.decode(data, type=Header)
        except UNREADABLE as error:
            raise InputError(f"{path} is damaged: {error}") from error

    def read(self, offset: int = 0) -> Iterator[tuple[Event, int]]:
        """Each event from byte `offset` on, with the offset after it. A torn last line is left out."""
        path = self.path / EVENTS
        if not path.is_file():
            raise InputError(f"{self.path} is damaged: it has no {EVENTS}.")
        with path.open("rb") as file:
            file.seek(offset)
            while line := file.readline(MAX_LINE_BYTES):
                if not line.endswith(b"\n"):
                    if len(line) == MAX_LINE_BYTES:
                        raise self.damage(offset, f"it is longer than {MAX_LINE_BYTES:,} bytes")
                    return
                try:
                    event = _decode_event(line)
                except UNREADABLE as error:
                    raise self.damage(offset, error) from error
                offset += len(line)
                yield event, offset

    def damage(self, offset: int, cause: object) -> InputError:
        """The error for the line that holds byte `offset` of the log."""
        path = self.path / EVENTS
        with path.open("rb") as file:
            line = file.read(offset).count(b"\n") + 1
        return InputError(f"{path} is damaged at line {line}: {cause}.")

    @cached_property
    def events(self) -> list[Event]:
        return [event for event, _ in self.read()]

    @cached_property
    def turns(self) -> list[Turn]:
        return list(turns_in(self.events))

    @cached_property
    def ending(self) -> Ended | None:
        """How the run stopped, from the log's tail alone. None if it is playing or was killed."""
        try:
            with (self.path / EVENTS).open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - 16384))
                event = _decode_event(file.read().split(b"\n")[-2])
        except (OSError, IndexError, *UNREADABLE):
            return None
        return event if isinstance(event, Ended) else None

    @cached_property
    def totals(self) -> Totals:
        if self.ending:
            return self.ending.totals
        totals, last = Totals(), None
        for last, _ in self.read():
            totals.count(last)
        if isinstance(last, Asked) and self.status == "killed":
            totals.count(last.lost())
        return totals

    @property
    def limits(self) -> Limits | None:
        if self.ending:
            return self.ending.limits
        return next((event.limits for event in reversed(self.events) if isinstance(event, Opened)), None)

    @property
    def assisted(self) -> bool:
        return self.header.setup.sculptor is not None or self.totals.assisted

    @property
    def external(self) -> bool:
        """Whether the harness could not see what the player remembered: an agent, a person or a function."""
        return self.header.setup.model.provider == PYTHON

    @property
    def status(self) -> str:
        """The outcome, or `playing`, or `killed` for a run that stopped without saying why."""
        if self.ending:
            return self.ending.outcome
        from harness.record.lock import is_locked

        return "playing" if is_locked(self.path / LOCK) else "killed"

    def stored_path(self, store: Store, name: str) -> Path:
        path = self.path / f"{store}/{name}{SUFFIXES[store]}"
        _refuse_link(path)
        return path

    def png(self, frame: str) -> bytes:
        return self._read_stored(self.stored_path("frames", frame))

    def stored(self, store: Literal["texts", "checkpoints", "game"], name: str) -> bytes:
        """A stored file, checked against its name. Frames are named by their pixels, so use `png`."""
        path = self.stored_path(store, name)
        data = self._read_stored(path)
        if store == "texts" and digest(data) != name:
            data = data.replace(b"\r\n", b"\n")  # As git's autocrlf leaves them.
        if digest(data) != name:
            raise InputError(f"{path} is damaged: it no longer has the hash in its name.")
        return data

    @staticmethod
    def _read_stored(path: Path) -> bytes:
        if not path.is_file():
            raise InputError(f"{path} is missing.")
        if path.stat().st_size > MAX_STORED_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_STORED_BYTES:,} bytes.")
        return path.read_bytes()


def _refuse_link(path: Path) -> None:
    if path.is_symlink():
        raise InputError(f"{path} is a link, and nothing in a run may point outside it.")
