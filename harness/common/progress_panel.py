"""Progress on standard error: a panel that redraws on a terminal, and only plain lines when piped."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Self

from harness.common.terminal import inert, progress, say

if TYPE_CHECKING:
    from rich.console import RenderableType

SECONDS_BETWEEN_LINES = 5


class ProgressPanel:
    def __init__(self, *, transient: bool) -> None:
        """Call this last, since the panel is drawn at once. A transient one is wiped at the end."""
        self.live = None
        if progress.is_terminal and not progress.is_dumb_terminal:
            from rich.live import Live

            self.live = Live(
                get_renderable=self.panel, console=progress, refresh_per_second=3, transient=transient
            )

    def __enter__(self) -> Self:
        if self.live:
            self.live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.live:
            with suppress(OSError):
                self.live.stop()

    def panel(self) -> "RenderableType":
        raise NotImplementedError

    def line(self, text: str) -> None:
        with suppress(OSError):  # A closed pipe or terminal is no reason to stop a paid run.
            if self.live:
                say(text)
            else:
                print(inert(text), file=progress.file, flush=True)


@contextmanager
def ticker(text: Callable[[], str]) -> Iterator[None]:
    """One line of progress: redrawn on a terminal, and elsewhere printed now and then."""
    if progress.is_terminal:
        from rich.live import Live

        with Live(console=progress, transient=True, get_renderable=text):
            yield
        return
    done = threading.Event()

    def tick() -> None:
        while not done.wait(SECONDS_BETWEEN_LINES):
            say(text())

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        done.set()
