"""The entry point: it imports only the command that was asked for, and turns failures into one line."""

import gc
import io
import os
import sys
from collections import Counter
from importlib import import_module
from typing import Any

from harness import __version__
from harness.errors import NOTEBOOK_FAULT, HarnessError, InputError

_TYPERS_CTRL_C = 130

# Each command has a module in this package.
COMMANDS = {
    "play": ("play", "Play a new run. This is what happens without a command."),
    "resume": ("resume", "Continue a run exactly where it stopped."),
    "fork": ("fork", "Start a new run from any turn of another."),
    "turn": ("turn", "Let a coding agent play from a shell."),
    "mcp": ("mcp", "Let a coding agent play as an MCP client."),
    "replay": ("replay", "Check every screenshot and request of a run, with no key."),
    "check": ("check", "Try a ROM on this machine before paying to play it."),
    "estimate": ("estimate", "Give a range for the cost and time of a run."),
    "examples": ("examples", "Unpack a real model's runs, to read before you pay for any."),
    "runs": ("runs", "List runs."),
    "rules": ("rules", "List, show and compare the frozen rules."),
    "notes": ("notes", "Read, compare and audit a model's notes."),
    "probe": ("probe", "Check what a run's memory says against the truth."),
    "sweep": ("sweep", "Play a study: models, rules or any setting, on the same seeds."),
    "bench": ("bench", "Give a model's memory a score to cite, or check a published one."),
    "compare": ("compare", "Compare runs, or the arms of a sweep."),
    "view": ("view", "Watch and scrub through runs in a browser."),
    "export": ("export", "Write runs as data, a web page, an archive or a video."),
    "import": ("import_log", "Turn a log of the earlier harness into a run."),
}


def overview() -> str:
    commands = "\n".join(f"  {name:<10}{summary}" for name, (_, summary) in COMMANDS.items())
    return f"""Usage: harness --model M [--rule R] [--rom FILE] [--turns N] [OPTIONS]
       harness COMMAND [ARGS]

A model plays a Game Boy or Game Boy Advance game from pixels alone.

  harness --model scribe --rom clerk        a test of memory that needs no key
  harness --model kimi-k3 --rule new        2,000 turns, with MOONSHOT_API_KEY

Commands:
{commands}

RUN is a folder, a name under logs/, or `latest`. RUN@TURN names a moment.
`harness play --help` lists the options of a run, and so on for each command."""


def load_command(name: str) -> Any:
    """It is the function that is named as its module is, unless the module builds a Typer `app` itself."""
    from typer.main import get_command

    from harness.cli.options import new_app

    module_name, _ = COMMANDS[name]
    module = import_module(f"harness.cli.{module_name}")
    if (app := getattr(module, "app", None)) is None:
        app = new_app()
        app.command()(getattr(module, module_name))
    return get_command(app)


def dispatch(arguments: list[str]) -> None:
    if arguments[:1] in ([], ["--help"], ["-h"]):
        print(overview())
    elif arguments == ["--version"]:
        print(__version__)
    elif arguments[0].startswith("-"):
        dispatch(["play", *arguments])
    elif arguments[0] in COMMANDS:
        command = load_command(arguments[0])
        _refuse_slips(command, arguments[1:])
        command(arguments[1:], prog_name=f"harness {arguments[0]}", help_option_names=["--help", "-h"])
    else:
        from harness.common.files import suggestion

        word = arguments[0]
        of_notes = word in load_command("notes").commands
        hint = f" Did you mean 'notes {word}'?" if of_notes else suggestion(word, COMMANDS)
        raise InputError(f"There is no command {word!r}.{hint}")


_AXES = ("--model", "--rule", "--effort", "--sculptor", "--plant", "--strike")


def _refuse_slips(command: Any, arguments: list[str]) -> None:
    """Of a repeated option only the last would count, which a user who knows sweeps does not expect."""
    from typer import Context

    _, rest, given = command.make_parser(Context(command, resilient_parsing=True)).parse_args([*arguments])
    for option, times in Counter(given).items():
        if times > 1 and not (option.multiple or option.is_flag):
            advice = " To play several, use `harness sweep`." if option.opts[0] in _AXES else ""
            raise InputError(f"{option.opts[0]} is given more than once, and takes one value.{advice}")
    if rest and rest[0] in getattr(command, "commands", ()):
        _refuse_slips(command.commands[rest[0]], rest[1:])
    elif rest and command.name in ("play", "bench", "estimate") and "--model" not in arguments:
        is_result = command.name == "bench" and rest[0].endswith(".zip")
        what, option = ("a result", "--check") if is_result else ("the player", "--model")
        raise InputError(f"{rest[0]!r} belongs to no option. If it is {what}, write {option} before it.")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # No matrix here is large enough for threads, which cost CPU merely by starting.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and logs make many objects that all stay alive, so frequent collections find nothing.
    # Much rarer ones would let old requests pile up.
    gc.set_threshold(5_000)
    try:
        dispatch(sys.argv[1:])
    except Exception as error:
        if NOTEBOOK_FAULT in getattr(error, "__notes__", ()):
            sys.exit(1)  # Its traceback has been shown.
        if not isinstance(error, HarnessError | OSError):
            raise
        from harness.common.terminal import say

        say(f"Error: {error}")
        sys.exit(error.exit_code if isinstance(error, HarnessError) else 1)
    except KeyboardInterrupt:
        sys.exit(1)
    except SystemExit as leaving:
        sys.exit(1 if leaving.code == _TYPERS_CTRL_C else leaving.code)
