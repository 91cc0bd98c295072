"""The worker process, seen from its parent. Cores can hang or crash in native code, so they live there."""

import math
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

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
import sys
from importlib import import_module, util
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


class Worker:
    """`setup` goes with the first request, so that the constructor need not wait for the process."""

    def __init__(self, core_name: str, *setup: object) -> None:
        import_path = [entry for entry in sys.path if Path(entry).is_absolute() and Path(entry) != Path.cwd()]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(_PACKAGE / "__init__.py"), core_name, *import_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=_PACKAGE,
            env=worker_environment(),
            # In a group of its own, the worker does not hear the terminal's Ctrl-C.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._unsent = [setup]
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
        self._unsent.append((method, arguments))
        try:
            reply_type = tuple[result_type | None, str]  # type: ignore[valid-type]
            result, failure = msgspec.json.decode(self._exchange(), type=reply_type)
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
        with suppress(OSError), self._process:
            self._process.kill()

    def _exchange(self) -> bytes:
        assert self._process.stdin and self._process.stdout
        while self._unsent:
            pickle.dump(self._unsent.pop(0), self._process.stdin)
        self._process.stdin.flush()
        return self._process.stdout.readline()

    def _watch(self) -> None:
        # Ticks are counted, so that Ctrl-Z or a sleeping laptop is not taken for a hang.
        while not self._closed.wait(_TICK_SECONDS):
            self._seconds += _TICK_SECONDS
            if self._seconds > self._deadline:
                self._process.kill()
