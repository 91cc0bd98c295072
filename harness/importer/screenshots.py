"""The earlier harness's screenshots: `debug_frames/turn_00001.png` and so on, beside its log."""

import io
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec import Struct

from harness.common.files import read_bytes
from harness.emulator.interface import SCREEN_SIZES, Console
from harness.emulator.screenshots import encode_png, frame_of, frame_of_png
from harness.errors import InputError

MAX_SCREENSHOT_BYTES = 16 << 20
_SCALE = 2
_BATCH = 64
_NAME = re.compile(r"turn_([0-9]{1,9})\.png", re.IGNORECASE)
# Pillow has no one exception for a damaged file.
_DAMAGED = Exception


class Picture(Struct, frozen=True):
    frame: str
    png: bytes


def screenshot_files(log: Path) -> dict[int, Path]:
    folder = log.parent / "debug_frames"
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    return {int(match[1]): path for path in paths if (match := _NAME.fullmatch(path.name)) and path.is_file()}


def console_shown(paths: list[Path]) -> Console | None:
    """By the shape of the first screenshot that can be read."""
    for path in paths:
        from PIL.PngImagePlugin import PngImageFile

        try:
            with PngImageFile(path) as image:
                return "gba" if image.width * 2 == image.height * 3 else "gb"
        except _DAMAGED:
            continue
    return None


def read_pictures(paths: list[Path]) -> Iterator[Picture | None]:
    """None for a file that cannot be read. Batches keep memory flat, and let Ctrl-C through."""
    with ThreadPoolExecutor(4) as pool:
        for start in range(0, len(paths), _BATCH):
            yield from pool.map(_read_picture, paths[start : start + _BATCH])


def _read_picture(path: Path) -> Picture | None:
    try:
        png = read_bytes(path, MAX_SCREENSHOT_BYTES)
        return _as_played(png) or Picture(frame_of_png(png), png)
    except InputError:
        return None


def _as_played(png: bytes) -> Picture | None:
    """The same pixels as a played run stores them, which is smaller and four times as quick to read."""
    import numpy as np
    from PIL import Image, PngImagePlugin

    try:
        image = PngImagePlugin.PngImageFile(io.BytesIO(png))
        size = (image.width // _SCALE, image.height // _SCALE)
        if image.mode != "RGB" or size not in SCREEN_SIZES.values() or "transparency" in image.info:
            return None
        native = image.resize(size, Image.Resampling.NEAREST)
        enlarged = native.resize((size[0] * _SCALE, size[1] * _SCALE), Image.Resampling.NEAREST)
        if enlarged.tobytes() != image.tobytes():
            return None
    except _DAMAGED:
        return None
    pixels = np.asarray(native.convert("RGBA")).view(np.uint32)[..., 0]
    return Picture(frame_of(pixels, _SCALE), encode_png(pixels, _SCALE))
