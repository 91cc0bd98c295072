"""Game Boy and Color on PyBoy. This runs inside the worker."""

import ctypes
import gc
import io
import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.emulator.headers import GB_CHECKSUM, GB_RAM_BYTES, GB_RAM_SIZE, KIB, Cartridge, gb_checksum
from harness.emulator.screenshots import Pixels

# PyBoy does without its window libraries when they are missing, and they are half of its start-up.
sys.modules.update(dict.fromkeys(["sdl2", "glfw", "OpenGL"]))  # type: ignore[arg-type]

from pyboy import PyBoy  # noqa: E402
from pyboy.core.cartridge.base_mbc import BaseMBC  # noqa: E402
from pyboy.core.cartridge.rtc import RTC  # noqa: E402
from pyboy.core.mb import Motherboard  # noqa: E402

_GREYS = (0xFFFFFF, 0xAAAAAA, 0x555555, 0x000000)
_OPAQUE = np.uint32(0xFF000000)
# A state ends with the cartridge's RAM, its clock's record if it has one, and the joypad, link and SGB.
_CLOCK_RECORD_BYTES = 33
_BYTES_AFTER_CARTRIDGE = 10_417


class _Clock(ctypes.Structure):
    """The fields of PyBoy's compiled clock, as its `rtc.pxd` declares them.

    They are copied directly because PyBoy's own way does not repeat: loading a state drops the latched
    time, adds the wall time since the save, and then adds every cycle since power-on a second time.
    """

    _fields_ = (
        ("latch_enabled", ctypes.c_int),
        ("wall_time", ctypes.c_double),
        ("locked", ctypes.c_int),
        ("registers_and_latches", ctypes.c_uint8 * 12),
        ("cycles_into_second", ctypes.c_uint64),
        ("last_cycle", ctypes.c_uint64),
    )


class PyBoyCore:
    def __init__(self, cartridge: Cartridge, library: None) -> None:
        self._cartridge = cartridge
        self._pyboy: PyBoy = None

    def start(self, rom: bytes, battery: bytes, state: bytes | None) -> None:
        # The old console is a cycle of references that holds megabytes.
        self._pyboy = None
        gc.collect()
        self._ram_bytes = max(8 * KIB, GB_RAM_BYTES[rom[GB_RAM_SIZE]])
        # File objects, because PyBoy reads and writes saves beside a ROM that is given by its path.
        self._pyboy = PyBoy(
            # PyBoy refuses the wrong checksum that many translations have.
            io.BytesIO(rom[:GB_CHECKSUM] + bytes([gb_checksum(rom)]) + rom[GB_CHECKSUM + 1 :]),
            ram_file=io.BytesIO(battery.ljust(self._ram_bytes, b"\xff")),
            window="null",
            sound_emulated=False,
            no_input=True,
            color_palette=_GREYS,
            log_level="CRITICAL",
        )
        self._pyboy.set_emulation_speed(0)
        if state is not None:
            self._pyboy.load_state(io.BytesIO(state))
            if self._cartridge.has_clock:
                memoryview(self._clock()).cast("B")[:] = state[-ctypes.sizeof(_Clock) :]

    def run(self, frames: int, buttons: Sequence[str] = ()) -> None:
        if buttons:
            for button in buttons:
                self._pyboy.button_press(button)
            self._pyboy.tick(frames, False, False)
            for button in buttons:
                self._pyboy.button_release(button)
            return
        # Drawing is most of the cost, but the first frame drawn after a gap can be wrong: draw two.
        if frames > 1:
            self._pyboy.tick(frames - 1, True, False)
        if frames > 0:
            self._pyboy.tick(1, True, False)

    def raw_screen(self) -> Pixels:
        pixels: Pixels = self._pyboy.screen.ndarray.view(np.uint32)[..., 0] | _OPAQUE
        return pixels

    screen = raw_screen

    def as_raw(self, picture: Pixels) -> Pixels:
        return picture

    def save(self) -> tuple[bytes, bytes]:
        file = io.BytesIO()
        self._pyboy.save_state(file)
        state = bytearray(file.getvalue())
        ram_end = len(state) - _BYTES_AFTER_CARTRIDGE
        if self._cartridge.has_clock:
            ram_end -= _CLOCK_RECORD_BYTES
            state[ram_end : ram_end + _CLOCK_RECORD_BYTES] = bytes(_CLOCK_RECORD_BYTES)
            clock = self._clock()
            # The clock takes the wall time since this moment if it is read before another cycle has run.
            clock.wall_time = math.inf
            state += bytes(clock)
        ram = state[ram_end - self._ram_bytes : ram_end]
        return bytes(state), bytes(ram[: self._cartridge.save_bytes])

    def read(self, bank: int, address: int, length: int) -> bytes:
        memory = self._pyboy.memory
        if not bank or self._cartridge.console == "gb":
            return bytes(memory[address : address + length])
        # A slice of a bank cannot reach its last byte.
        return bytes(memory[bank, at] for at in range(address, address + length))

    def _clock(self) -> _Clock:
        part: Any = self._pyboy
        for kind in (Motherboard, BaseMBC, RTC):
            part = next(held for held in gc.get_referents(part) if isinstance(held, kind))
        fields_at = object.__basicsize__ + ctypes.sizeof(ctypes.c_void_p)
        if RTC.__basicsize__ != fields_at + ctypes.sizeof(_Clock):
            raise RuntimeError("this build of PyBoy has a clock that cannot be pinned; use --core mgba")
        return _Clock.from_address(id(part) + fields_at)
