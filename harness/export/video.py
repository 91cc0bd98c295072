"""A timelapse, encoded one turn at a time."""

import io
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Literal

import av
import numpy as np
from av.video.reformatter import Colorspace
from PIL import Image

from harness.emulator.interface import SCREEN_SIZES
from harness.emulator.screenshots import MAX_PIXELS
from harness.errors import InputError
from harness.export.captions import Captions
from harness.export.rows import each_turn
from harness.record.run import Run
from harness.record.turns import Turn

Kind = Literal["mp4", "gif"]

# Even for mp4, whose colours have half the resolution of its picture.
_WIDTHS: dict[Kind, int] = {"mp4": 640, "gif": 480}
_SIGNS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
_TEXT_SHADES = 16
_BT709 = 1


def write_video(
    run: Run, path: Path, kind: Kind, *, turns: range, fps: float, thoughts: bool, advance: Callable[[], None]
) -> None:
    native = SCREEN_SIZES[run.header.rom.console]
    scale = -(-_WIDTHS[kind] // native[0])
    scale += kind == "mp4" and scale % 2
    size = native[0] * scale, native[1] * scale
    captions, label = Captions(size[0], thoughts=thoughts), " (assisted)" if run.assisted else ""
    compose = _paletted if kind == "gif" else _full_colour
    options = {"movflags": "+faststart"} if kind == "mp4" else {}
    with av.open(str(path), "w", format=kind, options=options) as container:
        stream = _add_stream(container, kind, Fraction(fps).limit_denominator(100))
        stream.width, stream.height = size[0], size[1] + captions.size[1]
        for turn in each_turn(run):
            if turn.turn >= turns.stop:
                break
            if turn.turn in turns:
                buttons = " ".join(_SIGNS.get(button, button.upper()) for button in turn.buttons) or "waits"
                thought = (turn.text or turn.thinking) if thoughts else ""
                caption = captions.draw(f"Turn {turn.turn:,}{label}", buttons, thought)
                frame = compose(_screen(run, turn, native), caption, size)
                frame.pts = turns.index(turn.turn)
                container.mux(stream.encode(frame))
                advance()
        container.mux(stream.encode())


def _add_stream(container: av.container.OutputContainer, kind: Kind, rate: Fraction) -> av.VideoStream:
    if kind == "gif":
        stream = container.add_stream("gif", rate)
        assert isinstance(stream, av.VideoStream)
        stream.pix_fmt = "pal8"
        return stream
    stream = container.add_stream("h264", rate, {"crf": "20", "preset": "superfast"})
    stream.pix_fmt = "yuv420p"
    # Players guess the colours of an untagged video from its height.
    stream.codec_context.colorspace = _BT709
    return stream


def _screen(run: Run, turn: Turn, native: tuple[int, int]) -> Image.Image:
    """An imported run may lack a screenshot here and there."""
    if turn.frame is None:
        return Image.new("RGB", native)
    try:
        with Image.open(io.BytesIO(run.png(turn.frame)), formats=["PNG"]) as image:
            if image.width * image.height > MAX_PIXELS:
                raise ValueError("it is too large")
            return image.resize(native, Image.Resampling.NEAREST).convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"The screenshot of turn {turn.turn} in {run.name} is damaged.") from error


def _full_colour(screen: Image.Image, caption: Image.Image, size: tuple[int, int]) -> av.VideoFrame:
    picture = Image.new("RGB", (size[0], size[1] + caption.height))
    picture.paste(screen.resize(size, Image.Resampling.NEAREST))
    picture.paste(caption, (0, size[1]))
    frame = av.VideoFrame.from_ndarray(np.asarray(picture), format="rgb24")
    return frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709)


def _paletted(screen: Image.Image, caption: Image.Image, size: tuple[int, int]) -> av.VideoFrame:
    """The game's own colours, exactly if they fit, after a ramp of greys for the text."""
    screen = screen.quantize(256 - _TEXT_SHADES, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    colours = np.array(screen.getpalette(), np.uint8).reshape(-1, 3)[: 256 - _TEXT_SHADES]
    palette = np.full((256, 4), 255, np.uint8)  # Alpha comes first.
    palette[:_TEXT_SHADES, 1:] = np.linspace(0, 255, _TEXT_SHADES)[:, np.newaxis]
    palette[_TEXT_SHADES : _TEXT_SHADES + len(colours), 1:] = colours
    game = np.asarray(screen.resize(size, Image.Resampling.NEAREST)) + np.uint8(_TEXT_SHADES)
    text = np.asarray(caption) // np.uint8(256 // _TEXT_SHADES)
    return av.VideoFrame.from_ndarray((np.vstack([game, text]), palette), format="pal8")  # type: ignore[arg-type]
