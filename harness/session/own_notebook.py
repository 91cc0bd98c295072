"""A user's own notebook: loading its class, and writing it into a rule."""

import inspect
import os
import re
import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import msgspec

from harness.common.toml import convert
from harness.errors import InputError
from harness.memory.designs import completed, with_notebook
from harness.memory.notebooks.custom import Notebook
from harness.models.interface import Tool
from harness.rules import Hook, Rule, ToolName, fingerprint

_LABEL = re.compile(r"\+custom notebook [^+]*")


def load_notebook(given: object) -> Notebook:
    notebook = _maker(given)()
    if not isinstance(notebook, Notebook):
        raise InputError("A notebook is a subclass of harness.Notebook, or a function that makes one.")
    name = type(notebook).__name__
    if _tools_of(notebook) and not _has(notebook, "call"):
        raise InputError(f"{name} has `tools`, so it needs `call`, as harness.Notebook describes.")
    if _has(notebook, "save") and not _has(notebook, "load"):
        raise InputError(f"{name} has `save`, so it needs `load`.")
    if _has(notebook, "save") and notebook is given:
        raise InputError(
            f"{name} has `save`, so each window gets a new one. Give its class, or a function that makes one."
        )
    return notebook


def _maker(given: object) -> Callable[[], Any]:
    """An object, a class, a factory or FILE.py[:CLASS]. The file is the user's choice, and never a run's."""
    kind = _class_in(os.fspath(given)) if isinstance(given, str | os.PathLike) else given
    return kind if callable(kind) and not isinstance(kind, Notebook) else lambda: kind


def _has(notebook: Notebook, method: str) -> bool:
    return getattr(type(notebook), method) is not getattr(Notebook, method)


def _hooks_of(notebook: Notebook) -> tuple[Hook, ...]:
    return tuple(hook for hook in get_args(Hook) if _has(notebook, hook))


def with_own_notebook(name: str, rule: Rule, notebook: Notebook) -> tuple[str, Rule]:
    """Its code could slip in hints, so the label says that it was used."""
    source = type(notebook).__name__
    table = msgspec.to_builtins(with_notebook(rule, "custom"))
    tools = msgspec.to_builtins(_tools_of(notebook))
    table["notebook"] |= {"tools": tools, "code": _code_of(notebook), "hooks": _hooks_of(notebook)}
    table["notebook"]["max_reads"] *= bool(tools)
    table["prompts"]["memory"] = getattr(notebook, "prompt", None)
    own = completed(convert(table, Rule, source), rule)
    return f"{_LABEL.sub('', name)}+custom notebook {source}", rule if is_in(rule, notebook) else own


def is_in(rule: Rule, notebook: Notebook) -> bool:
    if rule.notebook is None or rule.notebook.code is None or rule.hooks != _hooks_of(notebook):
        return False
    if " " in rule.notebook.code:
        return rule.notebook.code == _code_of(notebook)
    # Format 2 stored a hash of the bytecode, and no name.
    return (rule.prompts.memory, [*rule.notebook.tools]) == (notebook.prompt, _tools_of(notebook))


def notebook_for(rule: Rule | None, given: object) -> Callable[[], Notebook] | None:
    """What makes the code that a rule needs in order to be played."""
    if rule is None or rule.notebook_kind != "custom":
        if given is not None:
            raise InputError("This run has no custom notebook. To bring one in, fork it.")
        return None
    if given is None:
        raise InputError("This rule has a custom notebook, whose code a run does not hold. Give --notebook.")
    make = _maker(given)
    if not is_in(rule, load_notebook(given if isinstance(given, Notebook) else make)):
        raise InputError(
            "The run's own notebook differs in name, prompt, tools or methods. Give that one, or fork."
        )
    return make


def shares_a_store(parent: Rule, fork: Rule) -> bool:
    """Whether the fork's notebook can go on from what the parent's holds."""
    names = {
        rule.notebook.code.split()[0] if rule.notebook and rule.notebook.code else ""
        for rule in (parent, fork)
    }
    return "save" in parent.hooks and parent.hooks == fork.hooks and len(names) == 1


def _code_of(notebook: Notebook) -> str:
    """Nothing shows that code is unchanged, so a notebook is known by its name, prompt and tools."""
    words = getattr(notebook, "prompt", None), _tools_of(notebook)
    return f"{type(notebook).__name__} {fingerprint(words)}"


def _tools_of(notebook: Notebook) -> list[Tool]:
    try:
        tools = msgspec.json.decode(msgspec.json.encode(getattr(notebook, "tools", ())), type=list[Tool])
        msgspec.convert([tool.name for tool in tools], list[ToolName])
    except (TypeError, ValueError) as error:
        fault = "must be a list of harness.Tool, with plain names"
        raise InputError(f"{type(notebook).__name__}.tools {fault}: {error}") from None
    return tools


def _class_in(given: str) -> object:
    file, colon, name = given.rpartition(".py:")
    path = Path(f"{file}.py" if colon else given)
    if not path.is_file():
        raise InputError(f"There is no file {path}. --notebook takes FILE.py, or FILE.py:CLASS.")
    try:
        names = runpy.run_path(str(path))
    except Exception as error:
        raise InputError(f"{path} could not be run: {type(error).__name__}: {error}") from error
    if colon:
        names = {name: names.get(name)}
    classes = filter(inspect.isclass, names.values())
    found = [each for each in classes if issubclass(each, Notebook) and each is not Notebook]
    if len(found) != 1:
        raise InputError(
            f"{path} holds {len(found)} such subclasses of harness.Notebook. Name one: FILE.py:CLASS."
        )
    return found[0]
