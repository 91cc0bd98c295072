"""The worker process, seen from its parent. Cores can hang or crash in native code, so they live there."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

import msgspec

from harness.emulator.interface import EmulatorError
from harness.emulator.protocol import Insert, Result, receive, send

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
    def __init__(self, core_name: str) -> None:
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
        self._closed = threading.Event()
        self._hung = False
        self._ticks = 0
        self._last_tick: float | None = None
        threading.Thread(target=self._watch, name="emulator watchdog", daemon=True).start()

    def ask(self, request: Insert | tuple[str, Sequence[object]], result_type: type[T], frames: int = 0) -> T:
        """`frames` is the most that the request may run, and earns it time."""
        if self._closed.is_set():
            raise EmulatorError("The emulator has stopped.")
        assert self._process.stdin and self._process.stdout
        usual = PATIENCE_SECONDS + frames * PATIENCE_SECONDS_PER_FRAME
        self._last_tick = (
            self._ticks + (START_SECONDS if isinstance(request, Insert) else usual) / _TICK_SECONDS
        )
        try:
            send(self._process.stdin, request)
            body = receive(self._process.stdout)
        except (EOFError, OSError) as error:
            self.close()
            fate = "hung" if self._hung else f"crashed (exit status {self._process.returncode})"
            raise EmulatorError(f"The emulator {fate}.") from error
        except BaseException:
            # After an interruption, the next reply would answer the wrong request.
            self.close()
            raise
        self._last_tick = None
        reply = msgspec.msgpack.decode(body, type=Result[result_type])  # type: ignore[valid-type]
        if reply.failure is not None:
            self.close()
            raise EmulatorError(f"The emulator failed: {reply.failure}")
        return cast(T, reply.result)

    def close(self) -> None:
        self._closed.set()
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()

    def _watch(self) -> None:
        # Ticks are counted instead of seconds, so that Ctrl-Z or a sleeping laptop is not taken for a hang.
        while not self._closed.wait(_TICK_SECONDS):
            self._ticks += 1
            last_tick = self._last_tick
            if last_tick is not None and self._ticks > last_tick:
                self._hung = True
                self._process.kill()
