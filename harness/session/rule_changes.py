"""Changing fields of a rule, from a file that extends it or with --set, and the label that says so."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec

from harness.common.terminal import one_line
from harness.common.toml import convert, overlay
from harness.errors import InputError
from harness.memory.designs import completed, with_chords, with_notebook, with_window
from harness.prompts import NEW
from harness.rules import MAX_PAGE_BYTES, Rule, fingerprint
from harness.session.settings import Typed, spelled

_SHOWN_VALUE = re.compile(r"[\w.,: -]{1,24}")


def changed(base: Rule, changes: dict[str, Any], source: object) -> Rule:
    """A kind of notebook or window brings its own words, over which the other changes are laid."""
    changes = dict(changes)
    for part, switch, kind_now in (
        ("notebook", with_notebook, base.notebook_kind),
        ("window", with_window, base.window_kind),
    ):
        given = changes.pop(part, {})
        table = dict(given) if isinstance(given, dict) else {"kind": given}
        kind = str(table.pop("kind", kind_now))
        if kind != kind_now:
            base = switch(base, kind)
        if table and getattr(base, part) is None:
            raise InputError(f"{source}: the {part} `{kind}` has no field {next(iter(table))!r}.")
        if table:
            changes[part] = table
    if "memory_bytes" in changes and base.max_notes_bytes == _page_for(base.memory_bytes):
        changes.setdefault("max_notes_bytes", _page_for(changes["memory_bytes"]))
    if changes.get("chords", "none") != "none" and not base.chords:
        base = with_chords(base)
    if changes.get("chords") is True:
        del changes["chords"]
    return convert(overlay(msgspec.to_builtins(base), changes), Rule, source)


def _page_for(budget: object) -> int:
    """The page grows with the budget, unless the user has bounded it."""
    return max(NEW.max_notes_bytes, min(budget, MAX_PAGE_BYTES) if isinstance(budget, int) else 0)


def with_settings(name: str, rule: Rule, fields: Mapping[str, object]) -> tuple[str, Rule]:
    """The label shows the settings that change something."""
    # A kind comes first, since it brings the fields and the words that the others may change.
    # The page's bound comes last, since a budget moves it.
    kinds = [field for field in fields if field.removesuffix(".kind") in ("notebook", "window", "chords")]
    for field in sorted(fields, key=lambda field: (field not in kinds, field == "max_notes_bytes")):
        value, after = _set(rule, field, fields[field])
        if after != rule:
            name = re.sub(rf"\+{re.escape(field)}=[^+]*", "", name) + f"+{field}={_shown(value)}"
            rule = completed(after, rule)
    return name, rule


def _set(rule: Rule, field: str, given: object) -> tuple[object, Rule]:
    """The first reading of the value that fits its field, so that a text needs no quotes."""
    readings = ["none" if given is None else given]
    if isinstance(given, Typed):
        readings = [str(given)]
        with suppress(ValueError, RecursionError):
            (parsed,) = tomllib.loads(f"value = {given}").values()
            readings = [parsed] if isinstance(parsed, str) else [parsed, *readings]
    errors = []
    for value in readings:
        try:
            return value, changed(rule, _nested(field, value), one_line(spelled(field, given), 60))
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _nested(field: str, value: object) -> dict[str, Any]:
    table, _, inner = field.partition(".")
    return {table: _nested(inner, value) if inner else value}


def _shown(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if _SHOWN_VALUE.fullmatch(text) else f"#{fingerprint(text)[:6]}"
