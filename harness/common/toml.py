"""Reading a user's TOML into a struct, with errors that name the key."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.inspect import CollectionType, StructType, Type, UnionType, type_info

from harness.common.files import read_text, suggestion
from harness.errors import InputError

T = TypeVar("T", bound=msgspec.Struct)

_shape_of = cache(type_info)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def convert(table: dict[str, Any], kind: type[T], source: object) -> T:
    """Check a table from `source` against a struct, and suggest the key that a misspelt one meant."""
    shape = _shape_of(kind)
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


def from_toml(path: Path, kind: type[T], shipped: Mapping[str, T]) -> T:
    """Read a whole file, or one that `extends` a shipped one and changes some of its fields."""
    table = read_toml(path)
    if "extends" not in table:
        return whole(table, kind, path, shipped)
    if (base := str(table.pop("extends"))) not in shipped:
        raise InputError(f"{path}: `extends` must be one of {', '.join(shipped)}.{suggestion(base, shipped)}")
    return convert(overlay(msgspec.to_builtins(shipped[base]), table), kind, path)


def whole(table: dict[str, Any], kind: type[T], path: Path, bases: Iterable[str]) -> T:
    """A file that extends nothing, perhaps by mistake."""
    if misspelt := [key for key in table if suggestion(key, ["extends"])]:
        raise InputError(f"{path}: unknown key {misspelt[0]!r}. Did you mean 'extends'?")
    if missing := [
        field.name for field in msgspec.structs.fields(kind) if field.required and field.name not in table
    ]:
        raise InputError(
            f"{path} lacks {missing[0]!r}. To change only some fields, begin it with `extends`, "
            f"set to one of {', '.join(bases)}."
        )
    return convert(table, kind, path)


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """TOML has no null, so "none" stands for it wherever no text is expected."""
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            value = overlay(base[key], value)
        merged[key] = None if value == "none" and not isinstance(base.get(key), str) else value
    return merged


def flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value under its dotted key, such as `controls.scale`."""
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
