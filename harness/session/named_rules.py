"""Finding the rule that a user names, and showing one as TOML."""

from pathlib import Path
from typing import Any, Literal

import msgspec
import tomli_w
from msgspec.structs import replace

from harness.common.files import read_text, suggestion
from harness.common.toml import read_toml, whole
from harness.errors import InputError
from harness.memory.designs import completed, with_bound_filled, with_bound_open, with_json_mode
from harness.memory.editions import BY_NAME, SHIPPED
from harness.record.locate import LOGS, find_run
from harness.rules import Rule, fingerprint
from harness.session.rule_changes import changed

ToolMode = Literal["native", "json"]

_MAX_EXTENDS = 20


def to_toml(frozen: msgspec.Struct) -> str:
    table = msgspec.to_builtins(with_bound_open(frozen, frozen) if isinstance(frozen, Rule) else frozen)
    # A carriage return survives only as an escape, which the multi-line form would drop.
    text = tomli_w.dumps(table, multiline_strings=b"\\r" not in msgspec.json.encode(table))
    return _heading(frozen) + text


def _heading(frozen: msgspec.Struct) -> str:
    """A file that is still true to it has not been edited, and reads back exactly as it was shown."""
    return f"# fingerprint {fingerprint(frozen)}\n"


def find_rule(name: str) -> tuple[str, Rule]:
    """A shipped rule, a TOML file or the rule that a run recorded, with the label to show for it."""
    path = Path(name)
    if name in BY_NAME:
        return name, BY_NAME[name]
    if path.is_file() or (path.suffix.lower() == ".toml" and not path.is_dir()):
        rule = _read_file(path, ())
        passes_for_shipped = BY_NAME.get(path.stem, rule) != rule or "+" in path.stem
        return path.name if passes_for_shipped else path.stem, rule
    if name == "latest" or path.is_dir() or (LOGS / name).is_dir():
        run = find_run(name)
        if run.header.setup.rule is None:
            raise InputError(f"{run.name} was imported, and its log does not hold its rule.")
        return run.header.setup.rule_name, run.header.setup.rule
    raise InputError(
        f"There is no rule {name!r}.{suggestion(name, SHIPPED)} "
        f"Give {', '.join(SHIPPED)}, a TOML file or a run."
    )


def _read_file(path: Path, extended_by: tuple[Path, ...]) -> Rule:
    table = read_toml(path)
    if "extends" not in table:
        return _whole_file(path, table)
    name = str(table.pop("extends"))
    chain = (*extended_by, path.resolve())
    if name in BY_NAME:
        base = BY_NAME[name]
    elif not (other := path.parent / name).is_file():
        raise InputError(
            f"{path}: `extends` must be one of {', '.join(SHIPPED)}, or a file's path from this one."
            + suggestion(name, SHIPPED)
        )
    elif other.resolve() in chain or len(chain) > _MAX_EXTENDS:
        raise InputError(f"{path}: `extends` leads round in a circle, or through over {_MAX_EXTENDS} files.")
    else:
        base = _read_file(other, chain)
    return completed(changed(base, table, path), base)


def _whole_file(path: Path, table: dict[str, Any]) -> Rule:
    rule = whole(table, Rule, path, SHIPPED)
    shown = with_bound_filled(rule)
    if read_text(path).startswith(_heading(shown)):
        return shown
    rule = completed(rule)
    if "page holds at most" in with_bound_open(rule, rule).prompts.memory:
        raise InputError(
            f"{path}: the page holds {rule.page_bytes:,} bytes, and its texts state another bound. "
            'Write "page holds {bound}" in them.'
        )
    return rule


def with_tool_mode(name: str, rule: Rule, mode: ToolMode | None) -> tuple[str, Rule]:
    """The tool mode is part of the rule, so it changes the label and the fingerprint."""
    if mode == "json" and not rule.json_mode:
        return f"{name}+json", with_json_mode(rule)
    if mode == "native" and rule.json_mode:
        return name.replace("+json", ""), replace(rule, json_mode=None)
    return name, rule
