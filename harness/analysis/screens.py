"""Recognising what a player has seen before, in any game, in fixed memory.

Exact hashes fail because water ripples and people wander, and a coarse hash takes one room for another.
So a screenshot is seen in two ways. Its landmarks are hashes of small patches, chosen by their content, so
that they are found again wherever the camera has scrolled. Its cells are a fixed grid, which shows a new
line of text or a step across a still room.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from PIL import Image

from harness.emulator.interface import SCREEN_SIZES
from harness.emulator.screenshots import read_png
from harness.errors import InputError

_PATCH = 32
_ONE_PATCH_IN_BITS = 5
_TABLE_BITS = 20
# A cell is 8 x 8 samples, of every second pixel.
_CELL = 8
_CHANGED_SAMPLES = 5
_RECENT_SCREENS = 48
_LATEST_SCREENS = 16
_ELSEWHERE_CELLS = 12
_NEW_PLACE_SHARE = 0.5
_RETRODDEN_SHARE = 0.7
_RETRODDEN_AFTER_TURNS = 10
_ODD = np.uint32(0x9E3779B1), np.uint32(0x85EBCA6B)


class Sighting(Struct, frozen=True):
    """`fresh_cells` look like no recent screen, and a screen `just_seen` has nothing that the last few lack.

    A screen is `elsewhere` if much of it differs from each of those few.
    `retrodden` ground has been crossed before since the last new place.
    """

    fresh_cells: int
    just_seen: bool
    elsewhere: bool
    new_place: bool
    retrodden: bool


def _look(png_of: Callable[[str], bytes], frame: str) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    pixels = np.asarray(at_console_size(frame, png_of(frame)).convert("L"))
    return _landmarks(pixels), _cells(pixels)


def at_console_size(called: str, png: bytes) -> Image.Image:
    """A screenshot as the console showed it, whatever the rule's scale."""
    try:
        image = read_png(png)
    except InputError as error:
        raise InputError(f"The screenshot {called} is damaged: {error.__cause__}.") from error
    size = SCREEN_SIZES["gba" if image.width * 2 == image.height * 3 else "gb"]
    return image.resize(size, Image.Resampling.NEAREST)


def _landmarks(pixels: NDArray[np.uint8]) -> NDArray[np.uint32]:
    height, width = pixels.shape
    flat = pixels.astype(np.uint32).ravel() + np.uint32(1)  # One long row is twice as quick as many.
    reach = 1
    while reach < _PATCH:
        for step, odd in zip((reach, reach * width), _ODD, strict=True):
            flat, further = flat[:-step] * odd, flat[step:]
            flat += further
        flat ^= flat >> np.uint32(15)
        reach *= 2
    corners = (height - _PATCH + 1, width - _PATCH + 1)  # Of the patches that do not wrap round an edge.
    hashes = np.ndarray(corners, np.uint32, flat, strides=(4 * width, 4)) * _ODD[0]
    chosen = np.sort(hashes[hashes < 1 << (32 - _ONE_PATCH_IN_BITS)])
    # The first patch stands in for a blank screen, whose one hash may not be chosen.
    return np.append(chosen[1:][chosen[1:] != chosen[:-1]], chosen[:1] if chosen.size else hashes[0, :1])


def _cells(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Shaped (row within a cell, cell, column within it), so that a row of samples is one 64-bit word."""
    samples = pixels[::2, ::2]
    rows = samples.shape[0] // _CELL
    columns = samples.shape[1] // _CELL
    return samples.reshape(rows, _CELL, columns, _CELL).transpose(1, 0, 2, 3).reshape(_CELL, -1, _CELL)


class ScreenMemory:
    """Landmarks share a table of fixed size, in which a newer one may push out an older."""

    def __init__(self, png_of: Callable[[str], bytes]) -> None:
        # Not a bound method: a cycle would keep the tables of each of many runs until a collection.
        self._look = lru_cache(maxsize=64)(partial(_look, png_of))
        self._last_new_place = 0
        self._landmarks = np.zeros(1 << _TABLE_BITS, np.uint32)
        self._first_seen = np.zeros(1 << _TABLE_BITS, np.uint32)
        # When each was first seen again after the last new place.
        self._crossed_at = np.zeros(1 << _TABLE_BITS, np.uint32)
        self._recent = np.zeros(0, np.uint8)
        self._screens = 0

    def see(self, frame: str) -> Sighting:
        """A new place is a screen whose landmarks were mostly first seen lately, and after the last one."""
        self._screens += 1
        now = self._screens
        marks, cells = self._look(frame)
        slots = ((marks >> np.uint32(4)) & np.uint32((1 << _TABLE_BITS) - 1)).astype(np.intp)
        unknown = self._landmarks[slots] != marks
        self._landmarks[slots] = marks
        self._first_seen[slots[unknown]] = now
        seen_lately = self._first_seen[slots] > max(self._last_new_place, now - _LATEST_SCREENS)
        new_place = np.mean(seen_lately) > _NEW_PLACE_SHARE
        if new_place:
            self._last_new_place = now
        self._crossed_at[slots[unknown | (self._crossed_at[slots] < self._last_new_place)]] = now
        crossed_before = self._crossed_at[slots] < max(0, now - _RETRODDEN_AFTER_TURNS)
        retrodden = np.mean(crossed_before) >= _RETRODDEN_SHARE
        return Sighting(*self._compare(cells), bool(new_place), bool(retrodden))

    def _compare(self, cells: NDArray[np.uint8]) -> tuple[int, bool, bool]:
        if self._recent.shape[1:] != cells.shape:
            self._recent = np.repeat(cells[np.newaxis], _RECENT_SCREENS, axis=0)
            return int(cells.shape[1]), False, True
        samples = np.bitwise_count((self._recent != cells).view(np.uint64)).sum(axis=1, dtype=np.uint8)
        changed = samples[..., 0] >= _CHANGED_SAMPLES
        self._recent[self._screens % _RECENT_SCREENS] = cells
        latest = changed.take(range(self._screens - _LATEST_SCREENS, self._screens), axis=0, mode="wrap")
        fresh = np.count_nonzero(changed.all(axis=0))
        elsewhere = latest.sum(axis=1).min() > _ELSEWHERE_CELLS
        return int(fresh), not (elsewhere or latest.all(axis=0).any()), bool(elsewhere)
