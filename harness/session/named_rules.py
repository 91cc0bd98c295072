"""Finding the rule that a user names, and showing one as TOML."""

from pathlib import Path
from typing import Literal

import msgspec
import tomli_w
from msgspec.structs import replace

from harness.common.files import read_text, suggestion
from harness.common.toml import from_toml
from harness.errors import InputError
from harness.record.locate import LOGS, find_run
from harness.rules import JSON_MODE, SHIPPED, Rule, fingerprint, shipped_rules, with_true_bound

ToolMode = Literal["native", "json"]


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
    if name in SHIPPED and not first_editions:
        return name, SHIPPED[name]
    shipped = shipped_rules()
    if first_editions:
        shipped |= {bare: shipped[f"{bare}-1"] for bare in SHIPPED}
    if name in shipped:
        return f"{name}-1" if name in SHIPPED else name, shipped[name]
    if path.is_file() or (path.suffix.lower() == ".toml" and not path.is_dir()):
        rule = from_toml(path, Rule, shipped)
        if not first_editions and not read_text(path).startswith(_heading(rule)):
            rule = with_true_bound(rule)
        passes_for_shipped = shipped.get(path.stem.removesuffix("+json"), rule) != rule
        return path.name if passes_for_shipped or path.stem.endswith("+json") else path.stem, rule
    if name == "latest" or path.is_dir() or (LOGS / name).is_dir():
        run = find_run(name)
        if run.header.setup.rule is None:
            raise InputError(f"{run.name} was imported, and its log does not hold its rule.")
        return run.header.setup.rule_name, run.header.setup.rule
    raise InputError(
        f"There is no rule {name!r}.{suggestion(name, SHIPPED)} "
        f"Give {', '.join(SHIPPED)}, a TOML file or a run."
    )


def with_tool_mode(name: str, rule: Rule, mode: ToolMode | None) -> tuple[str, Rule]:
    """The tool mode is part of the rule, so it changes the label and the fingerprint."""
    if mode == "json" and not rule.json_mode:
        return f"{name}+json", replace(rule, json_mode=JSON_MODE)
    if mode == "native" and rule.json_mode:
        return name.removesuffix("+json"), replace(rule, json_mode=None)
    return name, rule
