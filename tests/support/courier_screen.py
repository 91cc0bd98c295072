"""Reads a screenshot of Courier: its text, and what stands in each cell of the room.

Pictures are told apart by which of their pixels share a colour, so every core and palette reads alike.
"""

import io
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from cartridge import art

ROOM_WIDTH, ROOM_HEIGHT = 10, 7
GROUND = {"grass", "tuft", "flowers", "road", "road_across", "road_down", "road_open"}
UNREADABLE = "#"


class View(NamedTuple):
    """`lines` is all the text, a row of tiles to a line. `room` is empty unless the courier can walk."""

    lines: list[str]
    place: str = ""
    speaker: str = ""
    page: str = ""
    menu: tuple[str, ...] = ()
    cursor: int = 0
    room: dict[tuple[int, int], str] = {}  # noqa: RUF012

    def shows(self, text):
        return any(text in line for line in self.lines)

    def find(self, thing):
        return next((cell for cell, held in self.room.items() if held == thing), None)


def _shape(pixels):
    colours = {}
    return tuple(colours.setdefault(pixel, len(colours)) for pixel in pixels)


def _figures():
    for name, person in art.pictures("people").items():
        for pose in art.poses(person):
            for rows in (pose, [row[::-1] for row in pose]):
                marks = "".join(rows)
                opaque = [index for index, mark in enumerate(marks) if mark != "."]
                kind = "courier" if name.startswith("courier") else "person"
                yield kind, opaque, _shape(marks[index] for index in opaque)


_LETTERS = {_shape("".join(glyph)): name for name, glyph in art.pictures("font").items() if len(name) == 1}
_SCENERY = {name.split(":")[0]: picture for name, picture in art.pictures("scenery").items()}
_LANDMARKS = {_shape("".join(_SCENERY[name])): name for name in ("bell", "gate")}
_GROUND_QUARTERS = {_shape("".join(tile)) for name in GROUND for tile in art.quarters(_SCENERY[name])}
_FIGURES = list(_figures())


@lru_cache(maxsize=4096)
def _letter(tile):
    return _LETTERS.get(_shape(np.frombuffer(tile, np.uint32).tolist()), UNREADABLE)


@lru_cache(maxsize=4096)
def _thing(cell):
    pixels = np.frombuffer(cell, np.uint32)
    if all(
        _shape(tile) in _GROUND_QUARTERS for tile in _cut(pixels.reshape(16, 16), 8).reshape(4, 64).tolist()
    ):
        return "ground"
    for kind, opaque, shape in _FIGURES:
        if _shape(pixels[opaque].tolist()) == shape:
            return kind
    return _LANDMARKS.get(_shape(pixels.tolist()), "wall")


def _cut(pixels, size):
    """Rows of squares."""
    return np.ascontiguousarray(pixels.reshape(len(pixels) // size, size, -1, size).swapaxes(1, 2))


def _words(lines):
    return " ".join(" ".join(lines).replace(UNREADABLE, " ").split())


def read_tiles(png):
    """The pixels at the console's own size, and the text, a row of tiles to a line."""
    image = Image.open(io.BytesIO(png))
    wide = image.width * 2 == image.height * 3
    image = image.resize((240, 160) if wide else (160, 144), Image.Resampling.NEAREST)
    pixels = np.asarray(image.convert("RGBA")).view(np.uint32)[:, :, 0]
    return pixels, ["".join(_letter(tile.tobytes()) for tile in row) for row in _cut(pixels, 8)]


def read_screen(png):
    pixels, lines = read_tiles(png)
    wide = len(lines[0]) > 20
    room_top, box_top = (0, 14) if wide else (1, 10)
    place = _words(line[20:] for line in lines[2:4]) if wide else _words(lines[:1])

    menu = [line[-9:-1] for line in lines[box_top - 8 : box_top - 1]]
    if "No idea" not in menu[0]:
        menu = []
    if menu or "@" in lines[-1]:
        return View(
            lines,
            place,
            speaker=_words([lines[box_top]]),
            page=_words(lines[box_top + 1 : -1]),
            menu=tuple(entry[1:].strip() for entry in menu),
            cursor=next((index for index, entry in enumerate(menu) if entry[0] == ">"), 0),
        )
    cells = _cut(pixels[room_top * 8 :][: ROOM_HEIGHT * 16, : ROOM_WIDTH * 16], 16)
    room = {(x, y): _thing(cell.tobytes()) for y, row in enumerate(cells) for x, cell in enumerate(row)}
    return View(lines, place, room=room if "courier" in room.values() else {})
