"""Ctrl-C, SIGTERM and a closed terminal: each lets the reply under way arrive, since it is paid for."""

import os
import signal
import threading
from contextlib import suppress
from typing import Any, Self

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP")
_WAITING = "Stopping once any reply under way has arrived. Ctrl-C again drops it.\n"


class Interrupts:
    """Call it to learn whether a signal has come. A second Ctrl-C or SIGTERM does not wait."""

    def __init__(self, notice: str = _WAITING) -> None:
        self._notice = notice
        self.received: int | None = None
        self._before: dict[int, Any] = {}

    def __call__(self) -> bool:
        return self.received is not None

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (getattr(signal, name) for name in _NAMES if hasattr(signal, name)):
                # Under nohup, a closed terminal is meant to go unnoticed.
                if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:
                    self._before[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def pass_on(self) -> None:
        """Let the signal that was held back do what the caller's program means it to."""
        if self.received is not None:
            signal.raise_signal(self.received)

    def _handle(self, number: int, _: object) -> None:
        # A terminal that closes signals twice: once itself, and once through its shell.
        if self.received is not None and signal.Signals(number).name != "SIGHUP":
            raise KeyboardInterrupt
        self.received = self.received or number
        with suppress(OSError):  # A handler may have interrupted a write to sys.stderr.
            os.write(2, self._notice.encode())
