"""Parts of PyBoy 2.8.1 that its API does not reach. Each structure follows the `.pxd` file of its class."""

import gc
from array import array
from ctypes import Structure, c_double, c_int, c_uint8, c_uint64, c_void_p, sizeof

from pyboy import PyBoy
from pyboy.core import sgb_border
from pyboy.core.cartridge.base_mbc import BaseMBC
from pyboy.core.cartridge.rtc import RTC
from pyboy.core.cpu import CPU
from pyboy.core.lcd import LCD, LCDCRegister, PaletteColorRegister, PaletteRegister, Renderer, STATRegister
from pyboy.core.mb import Motherboard

_VERTICAL_BLANK = 1
_STATUS_INTERRUPTS = 0b0111_1000
_LAST_LINE = 143
_LINE_CYCLES = 456
_FRAME_CYCLES = 70_224
# Each line opens with a search for its sprites.
_SEARCH_CYCLES = 80
# The Color's second bank of tiles, with the flags before it and the five pointers that end the structure.
_COLOUR_BYTES = 8248

# Otherwise half the time of making a console goes to copying lists of zeros for a border that is never drawn.
sgb_border.array = lambda kind, zeros: array(kind, bytes(len(zeros)))


class Clock(Structure):
    """Copied directly, because PyBoy's own way does not repeat.

    Loading a state drops the latched time, adds the wall time since the save, and then adds every cycle
    since power-on a second time.
    """

    _fields_ = (
        ("latch_enabled", c_int),
        ("wall_time", c_double),
        ("locked", c_int),
        ("registers_and_latches", c_uint8 * 12),
        ("cycles_into_second", c_uint64),
        ("last_cycle", c_uint64),
    )


class _Cpu(Structure):
    _fields_ = (
        ("interrupt_master_enable", c_int),
        ("interrupt_queued", c_int),
        ("halted", c_int),
        ("unused", c_uint8 * 16),
        ("raised_interrupts", c_uint8),
        ("enabled_interrupts", c_uint8),
    )


class _Lcd(Structure):
    _fields_ = (
        ("disable_renderer", c_int),
        ("tiles_and_sprites", c_uint8 * 8352),
        ("scroll", c_int),
        ("flags", c_int * 6),
        ("line", c_uint8),
        ("clock", c_uint64),
        ("next_event", c_uint64),
    )


class FrameRunner:
    """Runs frames to the same pixels and the same state as PyBoy's `tick`, with less work.

    Many games sleep from the top of a frame to its vertical blank. Nothing can then see the lines pass,
    so a frame that is not drawn goes straight to its last line. Nor can anything change while it is drawn,
    so a scene that is already on the screen is not drawn again.
    """

    def __init__(self, pyboy: PyBoy) -> None:
        self._tick = pyboy.tick
        self._cpu = _Cpu.from_buffer(_fields(pyboy, CPU)[0])
        (lcd,) = _fields(pyboy, LCD)
        self._lcd = _Lcd.from_buffer(lcd)
        (self._status,) = _fields(pyboy, LCD, STATRegister)
        (self._control,) = _fields(pyboy, LCD, LCDCRegister)
        self._window_line = _fields(pyboy, LCD, Renderer)[0].cast("i")[-2:]
        palettes = _fields(pyboy, LCD, PaletteRegister) + _fields(pyboy, LCD, PaletteColorRegister)
        self._scene = [
            lcd[_Lcd.tiles_and_sprites.offset : _Lcd.scroll.offset],
            lcd[-_COLOUR_BYTES:],
            *palettes,
        ]
        self._scene_on_screen = b""
        self._last_layout: tuple[int, int] | None = None
        if self._lcd.next_event != _FRAME_CYCLES:
            raise RuntimeError("this build of PyBoy is laid out in an unknown way; use --core mgba")

    def run(self, frames: int, draw: bool) -> None:
        """`draw` leaves the picture of the last frame on the screen."""
        # Only a whole drawn frame resets the window's count of lines. Until then a picture can be wrong.
        drawn = min(frames, 1 if self._window_line[0] == -1 else 2) if draw else 0
        while frames and self._cpu.enabled_interrupts == _VERTICAL_BLANK:
            layout, draws = self._layout_if_asleep(), frames <= drawn
            # A state records the layout of every line, so one frame must have passed in full with it.
            repeats = layout and layout == self._last_layout
            if not repeats:
                self._last_layout, self._scene_on_screen = layout, b""
            if draws and layout and drawn == 1:
                scene = b"".join(self._scene)
                draws, self._scene_on_screen = scene != self._scene_on_screen, scene
            if repeats and not draws:
                self._lcd.line = _LAST_LINE
                self._lcd.next_event = _LAST_LINE * _LINE_CYCLES + _SEARCH_CYCLES
            self._tick(1, draws, False)
            frames -= 1
        if frames:
            self._last_layout = None
            if frames > 1:
                self._tick(frames - 1, drawn == 2, False)
            self._tick(1, draw, False)

    def _layout_if_asleep(self) -> tuple[int, int] | None:
        cpu = self._cpu
        is_waking = cpu.interrupt_queued or cpu.raised_interrupts & _VERTICAL_BLANK
        is_at_top = self._lcd.next_event == _SEARCH_CYCLES
        if cpu.halted and not is_waking and is_at_top and not self._status[0] & _STATUS_INTERRUPTS:
            return self._lcd.scroll, self._control[0]
        return None


def clock_of(pyboy: PyBoy) -> Clock:
    (fields,) = _fields(pyboy, BaseMBC, RTC)
    if len(fields) != sizeof(Clock):
        raise RuntimeError("this build of PyBoy has a clock that cannot be pinned; use --core mgba")
    return Clock.from_buffer(fields)


def _fields(pyboy: PyBoy, *path: type) -> list[memoryview]:
    """The memory of each part to which `path` leads, after Python's header and a pointer to its methods."""
    parts = [pyboy]
    for kind in (Motherboard, *path):
        parts = [held for held in gc.get_referents(*parts) if isinstance(held, kind)]
    wholes = [(c_uint8 * type(part).__basicsize__).from_address(id(part)) for part in parts]
    return [memoryview(whole).cast("B")[object.__basicsize__ + sizeof(c_void_p) :] for whole in wholes]
