"""The worker process: it answers requests on its standard streams until its parent is gone."""

import gc
import os
import queue
import signal
import threading
from importlib import import_module
from typing import IO

import msgspec

from harness.emulator.machine import Machine
from harness.emulator.protocol import (
    Command,
    Encode,
    Insert,
    Play,
    Read,
    Restore,
    Result,
    Save,
    receive,
    send,
)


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
    open_core = import_module(f"harness.emulator.{core_name}_core").open_core
    gc.freeze()
    insert = msgspec.msgpack.decode(requests.get(), type=Insert)
    machine = Machine(open_core(insert), core_name, insert)
    del insert
    send(replies, Result[None]())
    decoder = msgspec.msgpack.Decoder(Command)
    while True:
        send(replies, Result(_answer(machine, decoder.decode(requests.get()))))


def _answer(machine: Machine, request: Command) -> object:
    match request:
        case Play(step):
            return machine.step(step)
        case Encode():
            return machine.png()
        case Save():
            return machine.checkpoint()
        case Restore(snapshot):
            machine.restore(snapshot)
        case Read(spans):
            return [machine.read(address, length) for address, length in spans]
    return None
