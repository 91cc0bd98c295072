"""Reading one file out of a user's zip, within limits."""

import io
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from harness.common.files import read_bytes
from harness.errors import InputError

MAX_ZIP_BYTES = 64 << 20
MAX_ZIP_ENTRIES = 1000
HEAD_BYTES = 0x200

# Each file of a zip, and its first bytes.
Heads = dict[zipfile.ZipInfo, bytes]

# A damaged, encrypted or oddly compressed zip fails in any of these ways.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


def unzip_one(path: Path, choose: Callable[[Heads, Path], zipfile.ZipInfo], limit: int) -> tuple[str, bytes]:
    """The name and contents of the file that `choose` picks."""
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path, MAX_ZIP_BYTES))) as archive:
            entry = choose(_heads(archive, path), path)
            if entry.file_size > limit:
                raise InputError(f"{entry.filename} in {path} is larger than the limit of {limit:,} bytes.")
            with archive.open(entry) as file:
                return base_name(entry), file.read(limit)
    except _ZIP_ERRORS as error:
        raise InputError(f"Cannot unpack {path}: {error}") from error


def base_name(entry: zipfile.ZipInfo) -> str:
    return PurePosixPath(entry.filename.replace("\\", "/")).name


def some_of(names: list[str]) -> str:
    return ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")


def _heads(archive: zipfile.ZipFile, path: Path) -> Heads:
    if len(archive.infolist()) > MAX_ZIP_ENTRIES:
        raise InputError(f"{path} holds more than the limit of {MAX_ZIP_ENTRIES:,} files.")
    heads = {}
    for entry in archive.infolist():
        if entry.is_dir() or base_name(entry).startswith("."):
            continue
        if entry.flag_bits & 1:
            raise InputError(f"{path} is protected by a password. Unpack it first.")
        # Of the methods that zipfile knows, only these two unpack within a bound on memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{path} is compressed by an unusual method. Unpack it first.")
        with archive.open(entry) as file:
            heads[entry] = file.read(HEAD_BYTES)
    return heads
