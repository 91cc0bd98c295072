"""The values that `set` and `vary` give to fields of a rule: a table in Python, or typed as FIELD=VALUE."""

import json
import tomllib
from collections.abc import Mapping
from typing import Any

from harness.common.toml import flattened
from harness.errors import InputError


class Typed(str):
    """A value from the command line. It is TOML, or plain text where that does not fit its field."""


def plain(value: Any) -> Any:
    return value.item() if getattr(value, "ndim", None) == 0 else value  # A NumPy scalar.


def spelled(field: str, value: object) -> str:
    """As --set would be given it. JSON's scalars are TOML too."""
    text = "none" if value is None else json.dumps(value, ensure_ascii=False, default=str)
    return f"{field}={value if isinstance(value, Typed) else text}"


def read_settings(given: object) -> dict[str, Any]:
    return {field: plain(value) for field, value in _table("--set", "FIELD=VALUE", given).items()}


def read_variations(given: object) -> dict[str, list[Any]]:
    return {field: _values(field, value) for field, value in _table("--vary", "FIELD=V1,V2", given).items()}


def _table(option: str, form: str, given: object) -> dict[str, Any]:
    if isinstance(given, Mapping):
        entries = list(flattened(given))
    elif isinstance(given, list | tuple) and all(isinstance(each, str) for each in given):
        entries = [_typed(option, form, each) for each in given]
    else:
        raise InputError(f"{option[2:]} is a table of the rule's fields, not {given!r}.")
    table: dict[str, Any] = {}
    for field, value in entries:
        if field in table:
            raise InputError(f"{option} names the field {field} more than once.")
        table[field] = value
    return table


def _typed(option: str, form: str, text: str) -> tuple[str, Typed]:
    field, equals, value = text.partition("=")
    if not equals or not field.strip():
        raise InputError(f"{option} takes {form}, with a field such as memory_bytes; not {text!r}.")
    return field.strip(), Typed(value)


def _values(field: str, given: Any) -> list[Any]:
    if isinstance(given, Typed) and given.lstrip().startswith("["):
        try:  # A list in TOML's form lets a value hold a comma.
            given = tomllib.loads(f"values = {given}")["values"]
        except (ValueError, RecursionError) as error:
            raise InputError(f'--vary {field} begins a list, such as ["a, b", "c"], but: {error}') from None
    elif isinstance(given, Typed):
        given = [Typed(each.strip()) for each in given.split(",") if each.strip()]
    is_several = hasattr(plain(given), "__iter__") and not isinstance(given, str)
    if not (values := list(map(plain, given if is_several else [given]))):
        raise InputError(f"--vary gives no value for {field}.")
    return values
