"""Reading the files that users bring, and writing ours so that a crash leaves no half of one."""

import difflib
import os
import threading
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.inspect import CollectionType, StructType, Type, UnionType, type_info

from harness.errors import InputError

MAX_TEXT_BYTES = 1 << 20

T = TypeVar("T")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes.")
    return data


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """UTF-8 text, with or without the byte order mark and line ends that Windows editors add."""
    try:
        text = read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    return text.replace("\r\n", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def convert(table: dict[str, Any], kind: type[T], source: object) -> T:
    """Check a table from `source` against a struct, and suggest the key that a misspelt one meant."""
    shape = type_info(kind)
    _refuse_unknown_keys(table, shape, source, _homes(shape))
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: {str(error).replace('`$.', '`')}") from error


def _refuse_unknown_keys(value: object, kind: Type, source: object, homes: dict[str, str]) -> None:
    if isinstance(kind, UnionType):
        for option in kind.types:
            _refuse_unknown_keys(value, option, source, homes)
    elif isinstance(kind, CollectionType) and isinstance(value, list):
        for item in value:
            _refuse_unknown_keys(item, kind.item_type, source, homes)
    elif isinstance(kind, StructType) and isinstance(value, dict):
        fields = {field.encode_name: field.type for field in kind.fields}
        for key, item in value.items():
            if key not in fields:
                advice = f" It belongs {homes[key]}." if key in homes else suggestion(key, [*fields, *homes])
                raise InputError(f"{source}: unknown key {key!r}.{advice}")
            _refuse_unknown_keys(item, fields[key], source, homes)


def _homes(kind: Type) -> dict[str, str]:
    """Where each key stands, for a user who put it in the wrong table."""
    homes: dict[str, str] = {}
    for field in kind.fields if isinstance(kind, StructType) else ():
        if isinstance(field.type, StructType):
            homes |= {inner.encode_name: f"under [{field.encode_name}]" for inner in field.type.fields}
        homes[field.encode_name] = "at the top, before any table"
    return homes


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing if no choice is close."""
    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def write_whole(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Write all of `data` or none of it. A durable file also survives a power cut."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise
