"""The worker process: it answers requests on its standard streams until its parent is gone.

A request is pickled. The first has the arguments of `Machine`, and each other names a method of it.
A reply is a line of JSON, `[result, failure]`, so the parent runs nothing that a core has touched.
"""

import gc
import os
import pickle
import signal
from pkgutil import resolve_name
from queue import SimpleQueue
from threading import Event, Thread
from typing import IO, Any

import msgspec

from harness.emulator.machine import Machine

_CORES = {"pyboy": "pyboy_core:PyBoyCore", "mgba": "mgba_core:MgbaCore"}


def serve(core_name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    pipe = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    # Native code uses the standard streams, so they now lead nowhere.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(pipe, requests), daemon=True).start()

    def reply(result: object, failure: str = "") -> None:
        replies.write(msgspec.json.encode([result, failure]) + b"\n")
        replies.flush()

    try:
        open_core = resolve_name(f"harness.emulator.{_CORES[core_name]}")
        gc.freeze()
        machine = Machine(open_core, *requests.get())
        while True:
            method, arguments = requests.get()
            reply(getattr(machine, method)(*arguments))
    except Exception as error:
        reply(None, " ".join(f"{type(error).__name__}: {error}".split()))
        # The parent ends this process once it has read why.
        Event().wait()


def _listen(pipe: IO[bytes], requests: SimpleQueue[Any]) -> None:
    """The pipe closes however the parent ends. Cores run without the GIL, so a hung one cannot block this."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)
