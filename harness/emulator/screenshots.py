"""Screenshots: the PNG that a model is shown, and the hash that names its pixels.

A frame's name is the first 32 hex digits of the SHA-256 of "WIDTHxHEIGHT*SCALE" and the RGBA bytes before
scaling. A picture that is not an exact enlargement of a console's screen has a scale of 1.
"""

import hashlib
import io
from typing import TYPE_CHECKING, Any, TypeAlias

from harness.emulator.interface import SCREEN_SIZES
from harness.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL.Image import Image

MAX_PIXELS = 4096 * 4096
_MARGIN = 18

# Rows of pixels, each pixel one integer: RGBA in memory order, unless a core's own format is meant.
Pixels: TypeAlias = "NDArray[Any]"


def frame_of(pixels: Pixels, scale: int) -> str:
    height, width = pixels.shape
    return _name(pixels.tobytes(), (width, height), scale)


def read_png(png: bytes) -> "Image":
    """A stored screenshot, with a plain palette or else in RGBA. It may be damaged or far too large."""
    from PIL.PngImagePlugin import PngImageFile

    try:
        image = PngImageFile(io.BytesIO(png))
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(f"at {image.width} x {image.height} it is over {MAX_PIXELS:,} pixels")
        image.load()
        return image if image.mode == "P" and "transparency" not in image.info else image.convert("RGBA")
    except Exception as error:  # Pillow has no one exception for a damaged file.
        raise InputError(f"A screenshot is not a readable PNG: {error}") from error


def frame_of_png(png: bytes) -> str:
    """The name of the pixels in a PNG, however it was encoded."""
    from PIL.Image import Resampling

    image = read_png(png)
    for size in set(SCREEN_SIZES.values()):
        scale = image.width // size[0]
        if image.size == (size[0] * scale, size[1] * scale):
            small = image.resize(size, Resampling.NEAREST)
            large = small.resize(image.size, Resampling.NEAREST)
            # The first test is quicker, but two entries of a palette may be the same colour.
            if large.tobytes() == image.tobytes() or _rgba(large) == _rgba(image):
                return _name(_rgba(small), size, scale)
    return _name(_rgba(image), image.size, 1)


def encode_png(pixels: Pixels, scale: int) -> bytes:
    """With a palette wherever one is lossless, since that is the smallest and quickest PNG."""
    import numpy as np
    from PIL import Image

    height, width = pixels.shape
    # A screen has far fewer runs of one colour than pixels.
    flat = pixels.ravel()
    starts = np.flatnonzero(np.concatenate(([True], flat[1:] != flat[:-1], [True])))
    runs = flat[starts[:-1]]
    colours = np.array(sorted(set(runs.tolist())), np.uint32)
    values = colours.searchsorted(runs).astype(np.uint8) if len(colours) <= 256 else runs
    large = values.repeat(np.diff(starts) * scale).reshape(height, -1).repeat(scale, axis=0)
    size = (width * scale, height * scale)
    if len(colours) > 256:
        return _png(Image.frombytes("RGB", size, large, "raw", "RGBX"))
    image = Image.frombytes("P", size, large)
    image.putpalette(colours.tobytes(), "RGBX")
    return _png(image)


def sheet_of(pictures: dict[str, "Image"], columns: int) -> bytes:
    """One PNG of all the pictures, each under its caption."""
    from PIL import Image, ImageDraw

    across = max(each.width for each in pictures.values()) + _MARGIN
    down = max(each.height for each in pictures.values()) + _MARGIN
    rows = -(-len(pictures) // columns)
    sheet = Image.new("RGB", (columns * across + _MARGIN, rows * down + _MARGIN), "gray")
    for place, (caption, picture) in enumerate(pictures.items()):
        left = place % columns * across + _MARGIN
        top = place // columns * down
        ImageDraw.Draw(sheet).text((left, top + 4), caption)
        sheet.paste(picture, (left, top + _MARGIN))
    return _png(sheet)


def _png(image: "Image") -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def _rgba(image: "Image") -> bytes:
    return image.convert("RGBA").tobytes()


def _name(rgba: bytes, size: tuple[int, int], scale: int) -> str:
    digest = hashlib.sha256(f"{size[0]}x{size[1]}*{scale}".encode())
    digest.update(rgba)
    return digest.hexdigest()[:32]
