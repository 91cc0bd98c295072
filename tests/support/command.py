"""Running the real command line."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

from tests.support.warm import CAN_FORK, fork, start_warm
from tests.support.warm_workers import warm_emulators

HARNESS = [sys.executable, "-m", "harness"]

# Python or a library reads these once, as it starts. A command that changes one needs a new Python.
_READ_AT_START = (
    "PYTHON",
    "LANG",
    "LC_",
    "TZ",
    "TERM",
    "COLUMNS",
    "LINES",
    "NO_COLOR",
    "FORCE_COLOR",
    "TTY_",
)
_FIRST_ENVIRONMENT = dict(os.environ)
_MAIN = "from harness.cli.app import main; main()"
_OWN_WORKERS = "import subprocess; from harness.emulator import process; process.subprocess = subprocess\n"
_IMPORTS = """
import signal
import socket
from contextlib import suppress
from importlib import import_module
from harness.cli.app import COMMANDS
from harness.emulator import process
from tests.support.warm_workers import forking_subprocess

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # As in a terminal, even if the tests run under nohup.
emulators = socket.socket(fileno={emulators})
process.subprocess = forking_subprocess(lambda: emulators)
for name in [*(f"harness.cli.{{module}}" for module, _ in COMMANDS.values()), *{late}]:
    with suppress(Exception):  # The command that needs it will say what is wrong.
        import_module(name)
"""
_LATE_IMPORTS = [
    "anthropic",
    "genai_prices.data",
    "harness.analysis.compare.comparison",
    "harness.analysis.plots.drawing",
    "harness.models.chat",
    "harness.models.messages",
    "harness.models.players",
    "harness.models.responses",
    "harness.session.launch",
    "rich.live",
    "rich.table",
]


def harness(*arguments, expect=0, env=None, cwd=None, timeout=300, cold=False):
    """Run a command, and check its exit code and that it showed no traceback.

    It runs in a fork of a warm process. With `cold`, it starts a new Python, as a user's command does.
    """
    arguments, env = list(map(str, arguments)), {**os.environ, **(env or {})}
    done = (_run_cold if cold or _needs_new_python(env) else _run_warm)(arguments, env, cwd or ".", timeout)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == expect, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


@contextmanager
def started(*arguments, env=None, own_workers=False):
    """A command under way, to send signals to. Its `stderr` is a pipe of text, and its output is dropped.

    With `own_workers` it starts its emulators itself, so that they are its children.
    """
    arguments, env = list(map(str, arguments)), {**os.environ, **(env or {})}
    ours, theirs = os.pipe()
    with os.fdopen(ours, encoding="utf-8") as errors:
        with os.fdopen(theirs, "wb"), Path(os.devnull).open("r+b") as nowhere:
            if _needs_new_python(env):
                process = subprocess.Popen([*HARNESS, *arguments], env=env, stdout=nowhere, stderr=theirs)
            else:
                streams = [nowhere.fileno(), nowhere.fileno(), theirs]
                code = _OWN_WORKERS + _MAIN if own_workers else _MAIN
                process = fork(_warm_commands(), code, arguments, streams, env, ".")
        process.stderr = errors
        try:
            yield process
        finally:
            process.kill()
            process.wait()


def report(*arguments, **options):
    return json.loads(harness(*arguments, "--json", **options).stdout)


def exported_turns(run):
    return [
        json.loads(line) for line in harness("export", run, "--format", "jsonl").stdout.split("\n") if line
    ]


def _needs_new_python(env):
    return not CAN_FORK or _start_up(env) != _start_up(_FIRST_ENVIRONMENT)


def _start_up(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


def _run_cold(arguments, env, cwd, timeout):
    return subprocess.run(
        [*HARNESS, *arguments], capture_output=True, encoding="utf-8", env=env, cwd=cwd, timeout=timeout
    )


def _run_warm(arguments, env, cwd, timeout):
    with (
        TemporaryFile() as nothing,
        TemporaryFile("w+", encoding="utf-8") as stdout,
        TemporaryFile("w+", encoding="utf-8") as stderr,
    ):
        streams = [stream.fileno() for stream in (nothing, stdout, stderr)]
        process = fork(_warm_commands(), _MAIN, arguments, streams, env, cwd)
        try:
            process.wait(timeout)
        finally:
            process.kill()
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout.read(), stderr.read())


@cache
def _warm_commands():
    emulators = warm_emulators().fileno()
    imports = _IMPORTS.format(emulators=emulators, late=_LATE_IMPORTS)
    return start_warm(imports, _FIRST_ENVIRONMENT | {"OPENBLAS_NUM_THREADS": "1"}, keep=[emulators])
