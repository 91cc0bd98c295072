"""Creating a run folder and appending to it."""

import os
import platform
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal, Self

import msgspec

from harness import __version__
from harness.common.files import write_whole
from harness.errors import InputError
from harness.models.hosts import BUILTIN
from harness.record import lock
from harness.record.events import Call, Event
from harness.record.header import Header
from harness.record.run import EVENTS, HEADER, LOCK, MAX_LINE_BYTES, SUFFIXES, Run, digest

_encode = msgspec.json.Encoder().encode


def new_id() -> str:
    return uuid.uuid4().hex


def versions() -> dict[str, str]:
    """The provenance in a header."""
    return {
        "harness": __version__,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }


class Writer:
    """The only process that may add to a run, for as long as it is open."""

    def __init__(self, run: Run) -> None:
        self.run = run
        # An import or a built-in player costs nothing to repeat, so neither waits for the disk.
        setup = run.header.setup
        self._durable = not run.header.imported and (setup.model.provider != BUILTIN or bool(setup.sculptor))
        self._open = ExitStack()
        self._open.enter_context(lock.held(run.path / LOCK))
        self._log = self._open.enter_context((run.path / EVENTS).open("ab", buffering=0))
        for store in SUFFIXES:
            (run.path / store).mkdir(exist_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def drop_after(self, offset: int) -> None:
        """Remove a torn last line."""
        self._log.truncate(offset)

    def append(self, event: Event) -> None:
        if len(line := _encode(event)) >= MAX_LINE_BYTES:  # The run would never open again.
            raise InputError(f"Cannot record {len(line):,} bytes at once. The limit is {MAX_LINE_BYTES:,}.")
        self.append_lines(line + b"\n")
        if isinstance(event, Call) and (self._durable or event.role == "side"):
            os.fsync(self._log.fileno())

    def append_lines(self, lines: bytes) -> None:
        start = self._log.seek(0, os.SEEK_END)
        try:
            unwritten = memoryview(lines)
            while unwritten:
                unwritten = unwritten[self._log.write(unwritten) :]
        except OSError:
            self.drop_after(start)  # A full disk must not leave half a line before the next one.
            raise

    def has_frame(self, frame: str) -> bool:
        return self.run.stored_path("frames", frame).exists()

    def store_frame(self, frame: str, png: bytes) -> None:
        write_whole(self.run.stored_path("frames", frame), png, durable=self._durable)

    def store_text(self, text: str) -> str:
        return self.store("texts", text.encode())

    def store_checkpoint(self, state: bytes) -> str:
        return self.store("checkpoints", state)

    def read_checkpoint(self, name: str) -> bytes:
        return self.run.stored("checkpoints", name)

    def store(self, store: Literal["texts", "checkpoints", "game"], data: bytes) -> str:
        name = digest(data)
        path = self.run.stored_path(store, name)
        if not path.exists():
            write_whole(path, data, durable=self._durable)
        return name


@contextmanager
def create_run(path: Path, header: Header) -> Iterator[Writer]:
    """Fill a new run. It appears at `path` whole when the block ends, or not at all."""
    refuse_occupied(path)
    path = path.resolve()
    draft = path.with_name(f".{header.id}.partial")
    try:
        draft.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}.") from error
    try:
        write_whole(draft / HEADER, msgspec.json.format(_encode(header)) + b"\n", durable=True)
        with Writer(Run(draft)) as writer:
            yield writer
        refuse_occupied(path)
        if path.exists() and os.name == "nt":  # Elsewhere the rename replaces it, and leaves no gap.
            path.rmdir()
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def refuse_occupied(path: Path) -> None:
    if (path / HEADER).exists():
        raise InputError(
            f"{path} already holds a run. Continue it with `harness resume`, or choose another --out."
        )
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} exists and is not an empty folder. Choose another --out.")
    if path.resolve() == Path.cwd():
        raise InputError("A run needs a folder of its own, not the current one. Choose another --out.")
