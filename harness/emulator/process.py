"""The worker process, seen from its parent. Cores can hang or crash in native code, so they live there."""

import math
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Hashable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from harness.emulator.interface import EmulatorError

# Both are some fifty times the usual, because dozens of runs may share a few processors.
PATIENCE_SECONDS = 15.0
PATIENCE_SECONDS_PER_FRAME = 0.02
# The first answer waits for Python to start, perhaps beside dozens more or from a network disk.
START_SECONDS = 120.0

T = TypeVar("T")

_TICK_SECONDS = 0.5
_PACKAGE = Path(__file__).parents[1]
_PASSED_VARIABLES = (
    "PATH",
    "SYSTEMROOT",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "PYTHONHOME",
    "LANG",
    "LC_ALL",
)
# The package is loaded by its file, since the folder that holds it may be the user's current one.
_START = """
import gc, sys
from importlib import import_module, util
gc.disable()
package, core, *sys.path[:] = sys.argv[1:]
spec = util.spec_from_file_location("harness", package)
sys.modules["harness"] = util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["harness"])
import_module("harness.emulator.worker").serve(core)
"""


def worker_environment() -> dict[str, str]:
    """What a core may see: no key, and one time zone everywhere."""
    passed = {name: os.environ[name] for name in _PASSED_VARIABLES if name in os.environ}
    return {**passed, "TZ": "UTC0", "OPENBLAS_NUM_THREADS": "1"}


@cache
def _decoder(result_type: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(tuple[result_type | None, str])


class Worker:
    """`setup` goes with the first request, so that the constructor need not wait for the process."""

    def __init__(self, core_name: str, *setup: object) -> None:
        import_path = [entry for entry in sys.path if Path(entry).is_absolute() and Path(entry) != Path.cwd()]
        lifeline, held_end = os.pipe()
        self._lifeline = os.fdopen(held_end, "wb")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(_PACKAGE / "__init__.py"), core_name, *import_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=lifeline,
            cwd=_PACKAGE,
            env=worker_environment(),
            # In a group of its own, the worker does not hear the terminal's Ctrl-C.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        os.close(lifeline)
        self._unsent = pickle.dumps(setup)
        self._closed = threading.Event()
        self._seconds = 0.0
        self._deadline = math.inf
        threading.Thread(target=self._watch, name="emulator watchdog", daemon=True).start()

    @property
    def is_sound(self) -> bool:
        return not self._closed.is_set()

    def ask(self, result_type: type[T], method: str, *arguments: object, frames: int = 0) -> T:
        """`frames` is the most that the request may run, and earns it time."""
        if self._closed.is_set():
            raise EmulatorError("The emulator has stopped.")
        patience = START_SECONDS if self._unsent else PATIENCE_SECONDS
        self._deadline = self._seconds + patience + frames * PATIENCE_SECONDS_PER_FRAME
        try:
            reply = self._exchange(pickle.dumps((method, arguments)))
            result, failure = _decoder(cast(Hashable, result_type)).decode(reply)
            if failure:
                raise EmulatorError(f"The emulator failed: {failure}")
        except (OSError, msgspec.DecodeError) as error:
            hung = self._seconds > self._deadline
            self.close()
            fate = "hung" if hung else f"crashed (exit status {self._process.returncode})"
            raise EmulatorError(f"The emulator {fate}.") from error
        except BaseException:
            # After an interruption, the next reply would answer the wrong request.
            self.close()
            raise
        self._deadline = math.inf
        return cast(T, result)

    def close(self) -> None:
        self._closed.set()
        self._lifeline.close()
        with suppress(OSError), self._process:
            self._process.kill()

    def _exchange(self, request: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(self._unsent + request)
        self._unsent = b""
        self._process.stdin.flush()
        return self._process.stdout.readline()

    def _watch(self) -> None:
        # Ticks are counted, so that Ctrl-Z or a sleeping laptop is not taken for a hang.
        while not self._closed.wait(_TICK_SECONDS):
            self._seconds += _TICK_SECONDS
            if self._seconds > self._deadline:
                self._process.kill()
