"""Writes docs/commands.md from the commands themselves: python -m harness.cli.reference > docs/commands.md"""

from collections.abc import Iterator
from typing import Any

import typer

from harness.cli.app import COMMANDS, load_command

INTRODUCTION = """# Commands

`harness` and `python -m harness` are the same program, and this page is generated from its help. RUN is a
folder, a name under `logs/`, or `latest`. RUN@TURN is the moment after that turn.

Results go to standard output, and progress to standard error. Most commands take `--json`. The exit status
is 0 if a command finished or reached a limit, 1 if it was interrupted or failed, and 2 for bad input."""

_EVERYWHERE = ("--json", "--help")


def reference() -> str:
    sections = [INTRODUCTION]
    for name in COMMANDS:
        sections += _sections(f"harness {name}", load_command(name))
    return "\n\n".join(sections) + "\n"


def _sections(name: str, command: Any) -> Iterator[str]:
    """The options of a run are explained once, under `play`."""
    options = _options(command)
    of_play = {} if name == "harness play" else _options(load_command("play"))
    shared = [flag for flag, text in options.items() if of_play.get(flag) == text]
    lacking = [flag for flag in of_play if flag.split()[0] not in {own.split()[0] for own in options}]
    operands = [each.metavar for each in command.params if not each.opts[0].startswith("-")]
    yield " ".join([f"## {name}", *operands])
    yield " ".join(command.help.split())
    if own := [f"- `{flag}` {text}" for flag, text in options.items() if flag not in shared]:
        yield "\n".join(own)
    if len(shared) > len(lacking):
        yield "It also takes the options of `play`" + (f", except {_listed(lacking)}." if lacking else ".")
    elif shared:
        yield f"It also takes {_listed(shared)}, as `play` does."
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from _sections(f"{name} {inner_name}", inner)


def _options(command: Any) -> dict[str, str]:
    context = typer.Context(command)
    records = (each.get_help_record(context) for each in command.params if each.opts[0].startswith("-"))
    return {flag: text for flag, text in filter(None, records) if flag not in _EVERYWHERE}


def _listed(flags: list[str]) -> str:
    return ", ".join(f"`{flag.split()[0]}`" for flag in flags)


if __name__ == "__main__":
    print(reference(), end="")
