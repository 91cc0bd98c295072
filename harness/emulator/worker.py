"""The worker process: it answers requests on its standard streams until its parent is gone."""

import gc
import os
import queue
import signal
import threading
from inspect import get_annotations
from pkgutil import resolve_name
from typing import IO

import msgspec

from harness.emulator.machine import Machine
from harness.emulator.protocol import Insert, Result, receive, send

_CORES = {"pyboy": "pyboy_core:PyBoyCore", "mgba": "mgba_core:MgbaCore"}


def serve(core_name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Native code uses the standard streams, so they now lead nowhere.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    try:
        _answer_forever(core_name, requests, replies)
    except Exception as error:
        send(replies, Result[None](failure=" ".join(f"{type(error).__name__}: {error}".split())))
        # The parent ends this process once it has read why.
        threading.Event().wait()


def _listen(pipe: IO[bytes], requests: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends. Cores run without the GIL, so a hung one cannot block this."""
    try:
        while True:
            requests.put(receive(pipe))
    finally:
        os._exit(0)


def _answer_forever(core_name: str, requests: queue.SimpleQueue[bytes], replies: IO[bytes]) -> None:
    open_core = resolve_name(f"harness.emulator.{_CORES[core_name]}")
    gc.freeze()
    insert = msgspec.msgpack.decode(requests.get(), type=Insert)
    machine = Machine(open_core(insert), core_name, insert)
    del insert
    send(replies, Result[None]())
    while True:
        name, packed = msgspec.msgpack.decode(requests.get(), type=tuple[str, list[msgspec.Raw]])
        method = getattr(machine, name)
        typed = zip(packed, get_annotations(method).values(), strict=False)
        send(replies, Result(method(*(msgspec.msgpack.decode(each, type=kind) for each, kind in typed))))
