"""Progress on standard error: bars on a terminal, and elsewhere a plain line now and then."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Self

from harness.common.terminal import inert, progress, say

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

SECONDS_BETWEEN_LINES = 5


class Bars:
    """Each bar is known by its name. A closed pipe or terminal is no reason to stop a paid run."""

    def __init__(self, seconds_between_lines: float = SECONDS_BETWEEN_LINES) -> None:
        self._seconds_between_lines = seconds_between_lines
        self._said_at = time.monotonic()
        self._tasks: dict[str, TaskID] = {}
        self.live = _rich_bars() if progress.is_terminal and not progress.is_dumb_terminal else None

    def __enter__(self) -> Self:
        if self.live:
            self.live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.live:
            with suppress(OSError):
                self.live.stop()

    def show(self, name: str, done: int, total: int, *notes: str) -> None:
        """On a terminal each note has a line beside the bar."""
        if self.live:
            if name not in self._tasks:
                self._tasks[name] = self.live.add_task(inert(name), total=total, completed=done, notes="")
            self.live.update(self._tasks[name], total=total, completed=done, notes=inert("\n".join(notes)))
        elif time.monotonic() - self._said_at >= self._seconds_between_lines:
            self._said_at = time.monotonic()
            self.line("  ".join([f"{name} {done}/{total}", *notes]))

    def drop(self, name: str) -> None:
        if self.live and name in self._tasks:
            self.live.remove_task(self._tasks.pop(name))

    def counter(self, name: str, total: int) -> Callable[[], None]:
        """What to call after each of `total` steps, from any thread."""
        steps = count(1)
        self.show(name, 0, total)
        return lambda: self.show(name, next(steps), total)

    def line(self, text: str) -> None:
        """One that stays, above the bars."""
        if self.live:
            say(text)
        else:
            with suppress(OSError):  # Many times quicker than rich, which a line for each turn feels.
                print(inert(text), file=progress.file, flush=True)


def _rich_bars() -> "Progress":
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
    from rich.table import Column

    notes = Column(no_wrap=True, ratio=1)
    return Progress(
        TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=36)),
        BarColumn(bar_width=12),
        MofNCompleteColumn(),
        TextColumn("{task.fields[notes]}", markup=False, table_column=notes),
        console=progress,
        refresh_per_second=3,
        transient=True,
        expand=True,
    )
