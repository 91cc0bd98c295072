"""The worker process: it answers requests on its standard streams until its parent is gone.

A request is pickled. The first has the arguments of `Machine`, and each other names a method of it.
A reply is a line of JSON, `[result, failure]`, so the parent runs nothing that a core has touched.
In place of standard error it gets a lifeline: the end of a pipe to which the parent never writes.
"""

import gc
import os
import pickle
import signal
from pkgutil import resolve_name
from threading import Thread

import msgspec

from harness.emulator.machine import Machine

_CORES = {"pyboy": "pyboy_core:PyBoyCore", "mgba": "mgba_core:MgbaCore"}


def serve(core_name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    Thread(target=_end_with_parent, args=[os.dup(2)], daemon=True).start()
    # Native code uses the standard streams, so they now lead nowhere.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)

    def reply(result: object, failure: str = "") -> None:
        replies.write(msgspec.json.encode([result, failure]) + b"\n")
        replies.flush()

    try:
        open_core = resolve_name(f"harness.emulator.{_CORES[core_name]}")
        # What the imports made is never garbage, so the collector has been off until now.
        gc.freeze()
        gc.enable()
        machine = Machine(open_core, *pickle.load(requests))
        while True:
            method, arguments = pickle.load(requests)
            reply(getattr(machine, method)(*arguments))
    except Exception as error:
        reply(None, " ".join(f"{type(error).__name__}: {error}".split()))
        # The parent ends this process once it has read why.
        requests.read()


def _end_with_parent(lifeline: int) -> None:
    """The pipe closes however the parent ends. Cores run without the GIL, so a hung one cannot block this."""
    os.read(lifeline, 1)
    os._exit(0)
