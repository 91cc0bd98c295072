import io
import zlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from harness.emulator.screenshots import encode_png, frame_of, frame_of_png
from harness.errors import InputError


def picture(colours, size=(240, 160)):
    lots = np.random.default_rng(colours)
    palette = lots.integers(0, 1 << 24, colours, np.uint32) | np.uint32(0xFF000000)
    return np.resize(palette, size[0] * size[1]).reshape(size[::-1])


def png_of(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("colours", [1, 2, 4, 17, 256, 257, 5000])
@pytest.mark.parametrize(("size", "scale"), [((160, 144), 1), ((160, 144), 3), ((240, 160), 2)])
def test_a_png_is_lossless_and_has_the_name_of_its_pixels(colours, size, scale):
    pixels = picture(colours, size)
    png = encode_png(pixels, scale)
    image = Image.open(io.BytesIO(png))
    assert image.mode == ("P" if colours <= 256 else "RGB")
    assert image.convert("RGBA").tobytes() == pixels.repeat(scale, 0).repeat(scale, 1).tobytes()
    assert frame_of_png(png) == frame_of_png(png_of(image.convert("RGB"))) == frame_of(pixels, scale)


def test_the_scale_and_every_pixel_count():
    pixels = picture(4)
    names = {frame_of(pixels, 2), frame_of(pixels, 3)}
    for corner in [(0, 0), (0, 1), (1, 0), (1, 1), (479, 319)]:
        image = Image.open(io.BytesIO(encode_png(pixels, 2))).copy()
        image.putpixel(corner, (image.getpixel(corner) + 1) % 4)
        names.add(frame_of_png(png_of(image)))
    assert len(names) == 7


def test_any_size_has_a_name_and_shape_counts():
    sizes = [(1, 1), (2, 8), (8, 2), (159, 144), (481, 320), (1000, 3)]
    assert len({frame_of_png(png_of(Image.new("L", size))) for size in sizes}) == len(sizes)


def test_a_huge_picture_is_refused_before_it_is_decoded():
    png = png_of(Image.new("L", (1, 1)))
    header = b"IHDR" + (60_000).to_bytes(4) * 2 + png[24:29]
    with pytest.raises(InputError, match="60000 x 60000"):
        frame_of_png(png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:])


@given(st.integers(0, 300), st.binary(max_size=6), st.booleans())
def test_a_damaged_png_gives_a_name_or_an_input_error(at, junk, cut):
    png = encode_png(picture(3, (160, 144)), 1)
    with suppress(InputError):
        assert len(frame_of_png(png[:at] + junk + (b"" if cut else png[at + len(junk) :]))) == 32
