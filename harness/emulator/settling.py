"""Deciding, from pixels alone, when a screen has come to rest.

The screen is sampled every `settle_sample_frames` and cut into cells of `settle_cell_pixels`. Only a cell
that shows something it has not yet shown in this turn is news, so cursors, water and other loops fall
silent after one cycle. The screen has settled when no news has come for a while:

- `settle_pause_frames` after the last press, after writing, and after news in more than
  `settle_large_percent` of the cells, since dialogues and fades pause and then go on;
- `settle_motion_frames` after any other news, so that wandering people do not hold up the turn.

A screen of one colour is the middle of a fade, and has never settled.
"""

from collections.abc import Callable

import numpy as np

from harness.emulator.interface import Controls
from harness.emulator.screenshots import Pixels


def settle(run: Callable[[int], None], screen: Callable[[], Pixels], controls: Controls) -> tuple[int, bool]:
    """Run until the screen rests or `settle_max_frames` have passed. Returns the frames, and which it was."""
    watcher = _Watcher(screen(), controls)
    frames, quiet_at = 0, controls.settle_pause_frames
    while frames < quiet_at or watcher.blank:
        if frames == controls.settle_max_frames:
            return frames, False
        stride = min(controls.settle_sample_frames, controls.settle_max_frames - frames)
        run(stride)
        frames += stride
        quiet_at = max(quiet_at, frames + watcher.wait_after(screen()))
    return frames, True


class _Watcher:
    def __init__(self, first: Pixels, controls: Controls) -> None:
        self._controls = controls
        self._bytes = first.tobytes()
        self._cells = self._cut(first)
        self._seen: set[tuple[int, bytes]] = set()
        self.blank = _is_one_colour(first)

    def wait_after(self, pixels: Pixels) -> int:
        """Take the next sample, and say how many quiet frames must follow it."""
        previous_bytes, self._bytes = self._bytes, pixels.tobytes()
        if self._bytes == previous_bytes:
            return 0
        before, after = self._cells, self._cut(pixels)
        self._cells = after
        was_blank, self.blank = self.blank, _is_one_colour(pixels)
        if was_blank:
            # A fade in may retrace the steps of the fade out.
            self._seen.clear()
        differs = before != after
        changed = np.flatnonzero(differs.any(axis=1))
        self._seen.update(_contents(before, changed))
        news = [place for place, _ in set(_contents(after, changed)) - self._seen]
        if not news:
            return 0
        is_large = 100 * len(news) > self._controls.settle_large_percent * len(after)
        # Writing covers paper, which has one colour. Anything that moves covers a part of itself.
        if was_blank or is_large or _is_one_colour(before[news][differs[news]]):
            return self._controls.settle_pause_frames
        return self._controls.settle_motion_frames

    def _cut(self, pixels: Pixels) -> Pixels:
        """A row for each cell."""
        side = self._controls.settle_cell_pixels
        strips = pixels.view(f"V{side * pixels.itemsize}").reshape(len(pixels) // side, side, -1)
        return strips.swapaxes(1, 2).copy().view(pixels.dtype).reshape(-1, side * side)


def _contents(cells: Pixels, places: np.typing.NDArray[np.intp]) -> "zip[tuple[int, bytes]]":
    as_bytes = cells.view(f"V{cells[0].nbytes}")[places, 0]
    return zip(places.tolist(), as_bytes.tolist(), strict=True)


def _is_one_colour(pixels: Pixels) -> bool:
    return bool(pixels.min() == pixels.max())
