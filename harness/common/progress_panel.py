"""Progress on standard error: a panel that redraws on a terminal, and only plain lines when piped."""

from contextlib import suppress
from typing import TYPE_CHECKING, Self

from harness.common.terminal import inert, progress, say

if TYPE_CHECKING:
    from rich.console import RenderableType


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
