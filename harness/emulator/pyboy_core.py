"""Game Boy and Color on PyBoy. This runs inside the worker."""

import ctypes
import gc
import io
import math
import sys
from collections.abc import Sequence

import numpy as np

from harness.emulator.headers import GB_CHECKSUM, GB_RAM_BYTES, GB_RAM_SIZE, KIB, Cartridge, gb_checksum
from harness.emulator.screenshots import Pixels

# PyBoy does without its window libraries when they are missing, and they are half of its start-up.
sys.modules.update(dict.fromkeys(["sdl2", "glfw", "OpenGL"]))  # type: ignore[arg-type]

from pyboy import PyBoy  # noqa: E402

from harness.emulator.pyboy_parts import Clock, FrameRunner, clock_of  # noqa: E402

_GREYS = (0xFFFFFF, 0xAAAAAA, 0x555555, 0x000000)
_OPAQUE = np.uint32(0xFF000000)
# A state ends with the cartridge's RAM, its clock's record if it has one, and the joypad, link and SGB.
_CLOCK_RECORD_BYTES = 33
_BYTES_AFTER_CARTRIDGE = 10_417


class PyBoyCore:
    def __init__(self, cartridge: Cartridge, library: None) -> None:
        self._cartridge = cartridge

    def start(self, rom: bytes, battery: bytes, state: bytes | None) -> None:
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
        # Otherwise PyBoy makes this image anew after every `tick`.
        self._pyboy.screen.image.readonly = True
        self._frames = FrameRunner(self._pyboy)
        self._screen = self._pyboy.screen.ndarray.view(np.uint32)[..., 0]
        # The old console is a cycle of references that holds megabytes.
        gc.collect()
        if state is not None:
            self._pyboy.load_state(io.BytesIO(state))
            if self._cartridge.has_clock:
                memoryview(clock_of(self._pyboy)).cast("B")[:] = state[-ctypes.sizeof(Clock) :]

    def run(self, frames: int, buttons: Sequence[str] = ()) -> None:
        for button in buttons:
            self._pyboy.button_press(button)
        self._frames.run(frames, draw=not buttons)
        for button in buttons:
            self._pyboy.button_release(button)

    def raw_screen(self) -> Pixels:
        pixels: Pixels = self._screen | _OPAQUE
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
            clock = clock_of(self._pyboy)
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
