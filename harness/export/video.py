"""A timelapse, encoded one turn at a time."""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from harness.analysis.screens import at_console_size
from harness.emulator.interface import SCREEN_SIZES
from harness.export.captions import Captions
from harness.record.run import Run
from harness.record.turns import Turn, turns_in

VideoFormat = Literal["mp4", "gif"]
# A screenshot at the console's own size, and the caption that goes under its enlargement.
Still = tuple[Image.Image, Image.Image]

# An mp4 needs an even scale, because its colours have half the resolution of its picture.
_MP4_SCALE = 4
_GIF_WIDTH = 480
_SIGNS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
_TEXT_SHADES = 16
_BT709 = 1
_VIDEO_LEVELS = (16 + np.arange(256) * 219 // 255).astype(np.uint8)


def write_video(
    run: Run,
    path: Path,
    kind: VideoFormat,
    *,
    turns: range,
    fps: float,
    thoughts: bool,
    advance: Callable[[], None],
) -> None:
    width, height = SCREEN_SIZES[run.header.rom.console]
    scale = _MP4_SCALE if kind == "mp4" else _GIF_WIDTH // width
    captions = Captions(width * scale, thoughts=thoughts)
    label = " (assisted)" * run.assisted + " (external)" * run.external

    def stills() -> Iterator[Still]:
        for turn in turns_in(event for event, _ in run.read()):
            if turn.turn >= turns.stop:
                return
            if turn.turn in turns:
                buttons = " ".join(map(_signs, turn.buttons)) or "waits"
                thought = (turn.text or turn.thinking) if thoughts else ""
                yield (
                    _screen(run, turn, (width, height)),
                    captions.draw(f"Turn {turn.turn:,}{label}", buttons, thought),
                )
                advance()

    if kind == "gif":
        _write_gif(path, stills(), scale, fps)
    else:
        _write_mp4(path, stills(), (width * scale, height * scale + captions.size[1]), fps)


def _signs(press: str) -> str:
    """A chord that is held, such as right+a:30, becomes →+A:30."""
    return re.sub("[a-z]+", lambda name: _SIGNS.get(name[0], name[0].upper()), press)


def _screen(run: Run, turn: Turn, native: tuple[int, int]) -> Image.Image:
    """An imported run may lack a screenshot here and there."""
    if turn.frame is None:
        return Image.new("RGB", native)
    screen = at_console_size(f"of turn {turn.turn} in {run.name}", run.png(turn.frame))
    return screen.resize(native, Image.Resampling.NEAREST)


def _write_mp4(path: Path, stills: Iterator[Still], size: tuple[int, int], fps: float) -> None:
    import av

    with av.open(str(path.resolve()), "w", format="mp4", options={"movflags": "+faststart"}) as container:
        rate = Fraction(fps).limit_denominator(100)
        stream = container.add_stream("h264", rate, {"crf": "20", "preset": "superfast"})
        stream.width, stream.height = size
        stream.pix_fmt = "yuv420p"
        # Players guess the colours of an untagged video from its height.
        stream.codec_context.colorspace = _BT709
        for number, (screen, caption) in enumerate(stills):
            # Colours are converted before the enlargement, which is quicker and keeps edges sharp.
            small = av.VideoFrame.from_ndarray(np.asarray(screen.convert("RGB")), format="rgb24")
            light, *colours = small.to_ndarray(format="yuv444p", dst_colorspace="itu709")
            grey = np.full(caption.width * caption.height // 4, 128, np.uint8)
            planes = [_enlarged(light, _MP4_SCALE), _VIDEO_LEVELS[np.asarray(caption)]]
            planes += [part for plane in colours for part in (_enlarged(plane, _MP4_SCALE // 2), grey)]
            frame = av.VideoFrame.from_ndarray(
                np.concatenate(planes, axis=None).reshape(-1, size[0]), "yuv420p"
            )
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _write_gif(path: Path, stills: Iterator[Still], scale: int, fps: float) -> None:
    """Frame by frame, because Pillow's `save` holds all of an animation in memory."""
    with path.open("wb") as file:
        for screen, caption in stills:
            picture = _paletted(screen, caption, scale)
            if not file.tell():
                file.writelines(GifImagePlugin.getheader(picture.copy(), info={"loop": 0})[0])
            file.writelines(
                blocks := GifImagePlugin.getdata(picture, duration=1000 / fps, include_color_table=True)
            )
            blocks.clear()  # The list belongs to a class, which only the garbage collector frees.
        file.write(b";")


def _paletted(screen: Image.Image, caption: Image.Image, scale: int) -> Image.Image:
    """The game's own colours, exactly if they fit, after a ramp of greys for the text."""
    room = 256 - _TEXT_SHADES
    if screen.mode != "P" or np.asarray(screen).max() >= room:
        screen = screen.convert("RGB").quantize(room, dither=Image.Dither.NONE)
    game = _enlarged(np.asarray(screen) + np.uint8(_TEXT_SHADES), scale)
    picture = Image.fromarray(np.vstack([game, np.asarray(caption) // np.uint8(256 // _TEXT_SHADES)]))
    greys = np.linspace(0, 255, _TEXT_SHADES, dtype=np.uint8).repeat(3)
    picture.putpalette(greys.tobytes() + bytes(screen.getpalette() or ())[: 3 * room])
    return picture


def _enlarged(plane: NDArray[Any], scale: int) -> NDArray[Any]:
    return plane.repeat(scale, axis=1).repeat(scale, axis=0)
