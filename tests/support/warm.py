"""Python processes that start as forks of one that has done the imports, which cost more than most tests.

A fork has its own exit status, streams, environment and folder, and no state of the test's process.
"""

import atexit
import gc
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

CAN_FORK = sys.platform == "linux"
_ROOT = str(Path(__file__).parents[2])


class Fork:
    """As much of `subprocess.Popen` as is needed. The warm process sends its id, and later its status."""

    def __init__(self, channel):
        self.pid, self.returncode, self._ended = _hear(channel), None, threading.Event()
        threading.Thread(target=self._watch, args=[channel], daemon=True).start()

    def _watch(self, channel):
        with channel, suppress(EOFError):
            self.returncode = _hear(channel)
        self._ended.set()

    def wait(self, timeout=None):
        if not self._ended.wait(timeout):
            raise subprocess.TimeoutExpired(f"process {self.pid}", timeout)
        return self.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stdout.close()
            self.stdin.close()
        finally:
            self.wait()

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def start_warm(imports, env, keep=()):
    """Start a process that runs the code `imports`, and return the socket on which it takes requests."""
    ours, theirs = socket.socketpair()
    code = f"{imports}\nfrom tests.support.warm import serve\nserve({theirs.fileno()})"
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import sys\nsys.path.insert(0, {_ROOT!r})\n{code}"],
            env=env,
            cwd=_ROOT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno(), *keep],
            process_group=0,
        )

    @atexit.register
    def stop():
        # Waiting also adds the CPU time of every fork to that of the tests.
        ours.shutdown(socket.SHUT_RDWR)
        process.wait()

    return ours


def fork(warm, code, arguments, streams, env, cwd):
    """Like `python -c code arguments`, with three descriptors as its standard streams."""
    ours, theirs = socket.socketpair()
    with theirs:
        socket.send_fds(warm, [b"."], [theirs.fileno(), *streams])
    request = {"code": code, "arguments": arguments, "env": env, "cwd": str(Path(cwd).absolute())}
    ours.sendall(json.dumps(request).encode() + b"\n")
    return Fork(ours)


def serve(descriptor):
    requests, channels = socket.socket(fileno=descriptor), {}
    gc.freeze()
    while True:
        for ready in select.select([requests, *channels], [], [])[0]:
            if ready is not requests:
                pid, channel = channels.pop(ready)
                _tell(channel, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
                channel.close()
                os.close(ready)
            elif descriptors := socket.recv_fds(requests, 1, 4)[1]:
                channel, streams = socket.socket(fileno=descriptors[0]), descriptors[1:]
                if (pid := os.fork()) == 0:
                    requests.close()
                    _become(channel, streams)
                channels[os.pidfd_open(pid)] = pid, channel
                _tell(channel, pid)
                for stream in streams:
                    os.close(stream)
            else:
                for pid, _ in channels.values():
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
                os._exit(0)


def _tell(channel, number):
    with suppress(OSError):
        channel.sendall(number.to_bytes(4, "little", signed=True))


def _hear(channel):
    if not (data := channel.recv(4, socket.MSG_WAITALL)):
        raise EOFError("The warm process has ended.")
    return int.from_bytes(data, "little", signed=True)


def _become(channel, streams):
    status = 1
    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        # The old objects remember what kind of file they were opened on.
        sys.stdout = os.fdopen(1, "w", closefd=False)
        sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
        with channel, channel.makefile("rb") as lines:
            request = json.loads(lines.readline())
        os.chdir(request["cwd"])
        os.environ.clear()
        os.environ.update(request["env"])
        sys.argv[1:] = request["arguments"]
        status = _run(request["code"])
        # Python's own ending, short of freeing every module.
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    except BaseException:
        traceback.print_exc()
        status = 1
    finally:
        os._exit(status)


def _run(code):
    try:
        exec(code, {"__name__": "__main__"})
    except SystemExit as leaving:
        return leaving.code or 0
    return 0
