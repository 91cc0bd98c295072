"""Deciding, from pixels alone, when a screen has come to rest.

The screen is sampled every `settle_sample_frames` and cut into cells of `settle_cell_pixels`. Only a cell
that shows something it has not yet shown in this turn is news, so cursors, water and other loops fall
silent after one cycle. The screen has settled when no news has come for a while:

- `settle_pause_frames` after the last press, after writing, and after news in more than
  `settle_large_percent` of the cells, since dialogues and fades pause and then go on;
- `settle_motion_frames` after any other news, so that wandering people do not hold up the turn.

A screen that stands still is sampled only every `settle_still_sample_frames`.
A screen of one colour is the middle of a fade, and has never settled.

A game may also hold a message on a still picture for seconds, and then go on by itself. No picture tells
that from a game that waits for a press, so with `settle_messages` it is given `still_frames` to go on.
A further line, which is news across `line_pixels` of one row of cells, starts that wait again. Smaller news
in a new place ends it: the world is moving, and a falling block must not be left to fall.
"""

from collections.abc import Callable

import numpy as np

from harness.emulator.interface import Controls
from harness.emulator.screenshots import Pixels

CellFlags = np.typing.NDArray[np.bool_]


class Settling:
    """The wait after one press. `before` is the picture that the press was made on."""

    def __init__(
        self,
        run: Callable[[int], None],
        screen: Callable[[], Pixels],
        controls: Controls,
        before: "Pixels | None" = None,
    ) -> None:
        self._run = run
        self._screen = screen
        self._controls = controls
        self.frames = self._news_at = 0
        first = screen()
        # The first rules do not look at what happened while the button was down.
        looks_back = controls.settle_step_frames is not None or controls.settle_messages is not None
        self._before = before if looks_back and before is not None else first
        self._watcher = _Watcher(self._before, controls)
        self.answered = bool(self._watcher.wait_after(first))

    @property
    def picture(self) -> Pixels:
        return self._watcher.picture

    @property
    def saw_line(self) -> bool:
        return self._has_line(self._watcher.news)

    @property
    def saw_text(self) -> bool:
        """Whether a line was written on paper or a box opened, which a scroll or a cursor does not do."""
        box_rows = self._controls.settle_cell_pixels
        opened_box = _flat_rows(self._before) < box_rows <= _flat_rows(self.picture)
        return opened_box or self._has_line(self._watcher.writing)

    def rest(self, pause_frames: int | None = None) -> bool:
        """Run until the screen rests, or for `settle_max_frames`. Returns whether it rested.

        `pause_frames` shortens `settle_pause_frames`, once the game has answered the press with news.
        """
        controls = self._controls
        watcher = self._watcher
        pause = controls.settle_pause_frames if pause_frames is None else pause_frames
        quiet_at = self.frames + pause
        cap = self.frames + controls.settle_max_frames
        answer_by = self.frames + controls.settle_pause_frames
        while self.frames < (end := quiet_at if self.answered else max(quiet_at, answer_by)) or watcher.blank:
            if self.frames == cap:
                return False
            stride = controls.settle_sample_frames
            if controls.settle_still_sample_frames and self.frames < end:
                # Nobody sees the picture between two steps, so only its end matters.
                if watcher.still or pause_frames is not None:
                    stride = controls.settle_still_sample_frames
                stride = min(stride, end - self.frames)
            wait = self._sample(min(stride, cap - self.frames))
            quiet_at = max(quiet_at, self.frames + (wait if pause_frames is None else min(wait, pause)))
        return True

    def wait_out_messages(self) -> bool:
        """After `rest`, follow a game that goes on by itself. Returns whether it came to rest again."""
        messages = self._controls.settle_messages
        watcher = self._watcher
        if messages is None:
            return True
        cap = self.frames + messages.max_frames
        still_until = self._news_at + messages.still_frames
        while self.frames < still_until:
            if self.frames >= cap:
                return False
            familiar = watcher.start_counting()
            # Drawing is dear, so each stride is as long as the quiet before it.
            stride = max(self.frames - self._news_at, self._controls.settle_sample_frames)
            wait = self._sample(min(stride, min(still_until, cap) - self.frames))
            if wait or watcher.blank:
                if not self.rest():
                    return False
                if self.saw_line:
                    still_until = self._news_at + messages.still_frames
                elif (watcher.news & ~familiar).any():
                    break
        return True

    def _has_line(self, news: CellFlags) -> bool:
        messages = self._controls.settle_messages
        side = self._controls.settle_cell_pixels
        if messages is None or not self.answered:
            return False
        return bool(news.sum(axis=1).max() * side >= messages.line_pixels)

    def _sample(self, frames: int) -> int:
        self._run(frames)
        self.frames += frames
        wait = self._watcher.wait_after(self._screen())
        if wait:
            self.answered = True
            self._news_at = self.frames
        return wait


class _Watcher:
    """`news` marks the cells that have had any, and `writing` those where it was writing.

    `still` is whether the last two samples were the same.
    """

    def __init__(self, first: Pixels, controls: Controls) -> None:
        self._controls = controls
        self.picture = first
        self._bytes = first.tobytes()
        self._cells = cut_into_cells(first, controls.settle_cell_pixels)
        self._seen: set[tuple[int, bytes]] = set()
        self.blank = _is_one_colour(first)
        self.still = True
        self.news = np.zeros([length // controls.settle_cell_pixels for length in first.shape], bool)
        self.writing = self.news.copy()
        self._earlier_news = self.news.copy()

    def start_counting(self) -> CellFlags:
        """Clear `news`. Returns all the cells that have had any so far."""
        self._earlier_news |= self.news
        self.news[:] = False
        return self._earlier_news

    def wait_after(self, pixels: Pixels) -> int:
        """Take the next sample, and say how many quiet frames must follow it."""
        previous_bytes = self._bytes
        self._bytes = pixels.tobytes()
        self.still = self._bytes == previous_bytes
        if self.still:
            return 0
        before = self._cells
        after = cut_into_cells(pixels, self._controls.settle_cell_pixels)
        self.picture = pixels
        self._cells = after
        was_blank = self.blank
        self.blank = _is_one_colour(pixels)
        if was_blank:
            # A fade in may retrace the steps of the fade out.
            self._seen.clear()
        differs = before != after
        changed = np.flatnonzero(differs.any(axis=1))
        self._seen.update(_contents(before, changed))
        news = [place for place, _ in set(_contents(after, changed)) - self._seen]
        if not news:
            return 0
        self.news.flat[news] = True
        is_large = 100 * len(news) > self._controls.settle_large_percent * len(after)
        # Writing covers paper, which has one colour. Anything that moves covers a part of itself.
        is_writing = not is_large and _is_one_colour(before[news][differs[news]])
        if is_writing:
            self.writing.flat[news] = True
        if was_blank or is_large or is_writing:
            return self._controls.settle_pause_frames
        return self._controls.settle_motion_frames


def cut_into_cells(pixels: Pixels, side: int) -> Pixels:
    """A row for each cell."""
    strips = pixels.view(f"V{side * pixels.itemsize}").reshape(len(pixels) // side, side, -1)
    return strips.swapaxes(1, 2).copy().view(pixels.dtype).reshape(-1, side * side)


def _contents(cells: Pixels, places: np.typing.NDArray[np.intp]) -> "zip[tuple[int, bytes]]":
    as_bytes = cells.view(f"V{cells[0].nbytes}")[places, 0]
    return zip(places.tolist(), as_bytes.tolist(), strict=True)


def _is_one_colour(pixels: Pixels) -> bool:
    return bool((pixels == pixels.flat[0]).all())


def _flat_rows(pixels: Pixels) -> int:
    """The rows of pixels that have one colour, margins aside, as those between the lines of a box do."""
    margin = pixels.shape[1] // 8
    middle = pixels[:, margin:-margin]
    return int(np.count_nonzero((middle == middle[:, :1]).all(axis=1)))
