"""Finding the rule that a user names, and showing one as TOML."""

from pathlib import Path
from typing import Literal

import msgspec
import tomli_w
from msgspec.structs import replace

from harness.common.files import read_text, suggestion
from harness.common.toml import read_toml, whole
from harness.errors import InputError
from harness.memory.designs import IN_SECOND_EDITION, SHIPPED, completed, shipped_rules, with_json_mode
from harness.record.locate import LOGS, find_run
from harness.rules import Rule, fingerprint
from harness.session.rule_changes import changed

ToolMode = Literal["native", "json"]

_MAX_EXTENDS = 20


def to_toml(frozen: msgspec.Struct) -> str:
    table = msgspec.to_builtins(frozen)
    # A carriage return survives only as an escape, which the multi-line form would drop.
    text = tomli_w.dumps(table, multiline_strings=b"\\r" not in msgspec.json.encode(table))
    return _heading(frozen) + text


def _heading(frozen: msgspec.Struct) -> str:
    """A file that is still true to it has not been edited, and reads back exactly as it was shown."""
    return f"# fingerprint {fingerprint(frozen)}\n"


def find_rule(name: str, *, first_editions: bool = False) -> tuple[str, Rule]:
    """A shipped rule, a TOML file or the rule that a run recorded, with the label to show for it.

    With `first_editions`, names and files are read as they were when a sweep of format 1 began.
    """
    path = Path(name)
    if first_editions and name in IN_SECOND_EDITION:
        name = f"{name}-1"
    if rule := SHIPPED.get(name) or shipped_rules().get(name):
        return name, rule
    if path.is_file() or (path.suffix.lower() == ".toml" and not path.is_dir()):
        rule = _read_file(path, first_editions, ())
        passes_for_shipped = shipped_rules().get(path.stem, rule) != rule or "+" in path.stem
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


def _read_file(path: Path, first_editions: bool, extended_by: tuple[Path, ...]) -> Rule:
    table = read_toml(path)
    if "extends" not in table:
        rule = whole(table, Rule, path, SHIPPED)
        return rule if first_editions or read_text(path).startswith(_heading(rule)) else completed(rule)
    name, chain = str(table.pop("extends")), (*extended_by, path.resolve())
    if name in shipped_rules():
        base = find_rule(name, first_editions=first_editions)[1]
    elif not (other := path.parent / name).is_file():
        raise InputError(
            f"{path}: `extends` must be one of {', '.join(SHIPPED)}, or a file's path from this one."
            + suggestion(name, SHIPPED)
        )
    elif other.resolve() in chain or len(chain) > _MAX_EXTENDS:
        raise InputError(f"{path}: `extends` leads round in a circle, or through over {_MAX_EXTENDS} files.")
    else:
        base = _read_file(other, first_editions, chain)
    rule = changed(base, table, path)
    return (
        rule if first_editions and rule.memory_bytes is None and rule.goal is None else completed(rule, base)
    )


def with_tool_mode(name: str, rule: Rule, mode: ToolMode | None) -> tuple[str, Rule]:
    """The tool mode is part of the rule, so it changes the label and the fingerprint."""
    if mode == "json" and not rule.json_mode:
        return f"{name}+json", with_json_mode(rule)
    if mode == "native" and rule.json_mode:
        return name.replace("+json", ""), replace(rule, json_mode=None)
    return name, rule
