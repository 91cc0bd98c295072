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

# Rows of pixels, each pixel one integer: RGBA in memory order, unless a core's own format is meant.
Pixels: TypeAlias = "NDArray[Any]"


def frame_of(pixels: Pixels, scale: int) -> str:
    height, width = pixels.shape
    return _name(pixels.tobytes(), (width, height), scale)


def frame_of_png(png: bytes) -> str:
    """The name of the pixels in a PNG, however it was encoded."""
    from PIL import Image, PngImagePlugin

    try:
        image: Image.Image = PngImagePlugin.PngImageFile(io.BytesIO(png))
        if image.width * image.height > MAX_PIXELS:
            raise InputError(f"A screenshot of {image.width} x {image.height} is over {MAX_PIXELS:,} pixels.")
        image.load()
        for width, height in set(SCREEN_SIZES.values()):
            scale = image.width // width
            if image.size == (width * scale, height * scale):
                if image.mode != "P" or not _is_enlarged(image, scale):
                    # Two entries of a palette may be the same colour.
                    image = image.convert("RGBA")
                    if not _is_enlarged(image, scale):
                        break
                small = image.resize((width, height), Image.Resampling.NEAREST)
                return _name(small.convert("RGBA").tobytes(), small.size, scale)
        return _name(image.convert("RGBA").tobytes(), image.size, 1)
    except InputError:
        raise
    except Exception as error:
        # Pillow has no one exception for a damaged file.
        raise InputError(f"A screenshot is not a readable PNG: {error}") from error


def encode_png(pixels: Pixels, scale: int) -> bytes:
    """With a palette wherever one is lossless, since that is the smallest and quickest PNG."""
    import numpy as np
    from PIL import Image

    height, width = pixels.shape
    image = Image.frombuffer("RGBA", (width, height), pixels, "raw", "RGBA", 0, 1)
    if counted := image.getcolors(256):
        colours = np.sort(np.array([colour for _, colour in counted], np.uint8).view(np.uint32).ravel())
        image = Image.fromarray(colours.searchsorted(pixels).astype(np.uint8))
        image.putpalette(colours.tobytes(), "RGBX")
    else:
        image = image.convert("RGB")
    file = io.BytesIO()
    image.resize((width * scale, height * scale), Image.Resampling.NEAREST).save(file, "PNG")
    return file.getvalue()


def _is_enlarged(image: "Image", scale: int) -> bool:
    from PIL.Image import Resampling

    small = image.resize((image.width // scale, image.height // scale), Resampling.NEAREST)
    return small.resize(image.size, Resampling.NEAREST).tobytes() == image.tobytes()


def _name(rgba: bytes, size: tuple[int, int], scale: int) -> str:
    digest = hashlib.sha256(f"{size[0]}x{size[1]}*{scale}".encode())
    digest.update(rgba)
    return digest.hexdigest()[:32]
