"""Progress on standard error: a bar in a terminal, and otherwise a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from harness.common.terminal import progress, say

# `track(task, total)` begins a task, and gives what to call after each of its steps.
Track = Callable[[str, int], Callable[[], None]]

_LINE_SECONDS = 5


@contextmanager
def tracking() -> Iterator[Track]:
    if not progress.is_terminal:
        yield _in_lines
        return
    from rich.progress import Progress

    with Progress(console=progress, transient=True) as bars:

        def in_bar(task: str, total: int) -> Callable[[], None]:
            bar = bars.add_task(task, total=total, visible=total > 0)
            return lambda: bars.advance(bar)

        yield in_bar


def _in_lines(task: str, total: int) -> Callable[[], None]:
    done, said_at = 0, time.monotonic()

    def advance() -> None:
        nonlocal done, said_at
        done += 1
        if done == total or (done < total and time.monotonic() - said_at > _LINE_SECONDS):
            said_at = time.monotonic()
            say(f"{task}: {done / total:.0%}")

    return advance
