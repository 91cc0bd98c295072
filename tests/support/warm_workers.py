"""Emulator workers that run the product's own start-up code, in forks of a warm process."""

import os
import subprocess
from functools import cache
from types import SimpleNamespace

from harness.emulator.process import worker_environment
from tests.support.warm import fork, start_warm


@cache
def warm_emulators():
    modules = ("worker", "pyboy_core", "mgba_core")
    return start_warm("\n".join(f"import harness.emulator.{name}" for name in modules), worker_environment())


def forking_subprocess(warm):
    """What `harness.emulator.process` is given in place of the module `subprocess`."""

    def start(command, *, env, cwd, stderr, **_):
        code, *arguments = command[command.index("-c") + 1 :]
        (their_input, our_input), (our_output, their_output) = os.pipe(), os.pipe()
        streams = [their_input, their_output, os.dup(stderr)]
        try:
            worker = fork(warm(), code, arguments, streams, env, cwd)
        finally:
            for stream in streams:
                os.close(stream)
        worker.stdin, worker.stdout = os.fdopen(our_input, "wb"), os.fdopen(our_output, "rb")
        return worker

    return SimpleNamespace(**vars(subprocess) | {"Popen": start})
