"""Reading one file out of a user's zip, within limits."""

import io
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from harness.common.files import read_bytes
from harness.errors import InputError

MAX_ZIP_BYTES = 64 << 20
MAX_ZIP_ENTRIES = 1000
HEAD_BYTES = 0x200

# The name of each file in a zip, from the smallest to the largest, and its first bytes.
Heads = dict[str, bytes]

# A damaged, encrypted or oddly compressed zip fails in any of these ways.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


def unzip_one(path: Path, kind: str, find: Callable[[Heads], list[str]], limit: int) -> tuple[str, bytes]:
    """The name and contents of the one file of its `kind`. Where there is none, `find` raises the reason."""
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path, MAX_ZIP_BYTES))) as archive:
            found = find(_heads(archive))
            if len(found) > 1:
                raise ValueError(f"it holds several {kind} ({some_of(found)}). Unpack the one to use.")
            if archive.getinfo(found[0]).file_size > limit:
                raise ValueError(f"{found[0]} is larger than the limit of {limit:,} bytes.")
            with archive.open(found[0]) as file:
                return _base_name(found[0]), file.read(limit)
    except ZIP_ERRORS as error:
        raise InputError(f"Cannot unpack {path}: {error}") from error


def _base_name(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


def some_of(names: list[str]) -> str:
    return ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")


def refuse_odd_packing(entry: zipfile.ZipInfo) -> None:
    if entry.flag_bits & 1:
        raise ValueError("it is protected by a password. Unpack it first.")
    # Of the methods that zipfile knows, only these two unpack within a bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed by an unusual method. Unpack it first.")


def _heads(archive: zipfile.ZipFile) -> Heads:
    if len(archive.infolist()) > MAX_ZIP_ENTRIES:
        raise ValueError(f"it holds more than the limit of {MAX_ZIP_ENTRIES:,} files.")
    heads = {}
    for entry in sorted(archive.infolist(), key=lambda entry: entry.file_size):
        if entry.is_dir() or _base_name(entry.filename).startswith("."):
            continue
        refuse_odd_packing(entry)
        with archive.open(entry.filename) as file:
            heads[entry.filename] = file.read(HEAD_BYTES)
    return heads
