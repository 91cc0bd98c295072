"""The earlier harness's screenshots: `debug_frames/turn_00001.png` and so on, beside its log."""

import re
from contextlib import suppress
from pathlib import Path

from harness.common.files import read_bytes
from harness.emulator.interface import SCREEN_SIZES, Console
from harness.emulator.screenshots import encode_png, frame_of, frame_of_png, read_png
from harness.errors import InputError
from harness.record.writer import Writer

MAX_SCREENSHOT_BYTES = 16 << 20
_SCALE = 2
_NAME = re.compile(r"turn_([0-9]{1,9})\.png", re.IGNORECASE)


def screenshot_files(log: Path) -> dict[int, Path]:
    paths = sorted(log.parent.glob("debug_frames/*"))
    return {int(match[1]): path for path in paths if (match := _NAME.fullmatch(path.name)) and path.is_file()}


def console_shown(files: dict[int, Path]) -> Console | None:
    """By the shape of the first screenshot that can be read."""
    for path in files.values():
        with suppress(InputError):
            image = read_png(read_bytes(path, MAX_SCREENSHOT_BYTES))
            return "gba" if image.width * 2 == image.height * 3 else "gb"
    return None


def store_screenshot(writer: Writer, path: Path) -> str | None:
    """Its frame, or None if it cannot be read.

    Where no pixel changes, it is stored as a played run's is, which is smaller and quicker to read.
    """
    import numpy as np
    from PIL import Image, ImageOps

    try:
        png = read_bytes(path, MAX_SCREENSHOT_BYTES)
        image = read_png(png).convert("RGBA")
    except InputError:
        return None
    native = image.convert("RGB").reduce(_SCALE).convert("RGBA")
    enlarged = ImageOps.scale(native, _SCALE, Image.Resampling.NEAREST)
    is_exact = native.size in SCREEN_SIZES.values() and enlarged.tobytes() == image.tobytes()
    pixels = np.asarray(native).view(np.uint32)[..., 0]
    frame = frame_of(pixels, _SCALE) if is_exact else frame_of_png(png)
    if not writer.has_frame(frame):
        writer.store_frame(frame, encode_png(pixels, _SCALE) if is_exact else png)
    return frame
