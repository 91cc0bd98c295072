"""Game Boy and Color on PyBoy. This runs inside the worker."""

import gc
import io
import sys

import numpy as np

from harness.emulator.headers import GB_CHECKSUM, GB_RAM_BYTES, GB_RAM_SIZE, KIB, Cartridge, gb_checksum
from harness.emulator.protocol import Insert
from harness.emulator.screenshots import Pixels

# PyBoy does without its window libraries when they are missing, and they are half of its start-up.
sys.modules.update(dict.fromkeys(["sdl2", "glfw", "OpenGL"]))  # type: ignore[arg-type]

from pyboy import PyBoy

_GREYS = (0xFFFFFF, 0xAAAAAA, 0x555555, 0x000000)
_OPAQUE = np.uint32(0xFF000000)
_BANK = 4 * KIB
_LATCH_PORT = 0x6000

# A state ends with the cartridge's RAM, its clock if it has one, and this much of other things.
_BYTES_AFTER_CARTRIDGE = 10417
# The clock's record is its registers, between two readings of the wall clock.
_CLOCK_BYTES, _WALL_TIME_BYTES, _CLOCK_HALT_AT = 33, 8, 15


def open_core(insert: Insert) -> "PyBoyCore":
    return PyBoyCore(insert.cartridge)


class PyBoyCore:
    def __init__(self, cartridge: Cartridge) -> None:
        self._cartridge = cartridge
        self._pyboy: PyBoy = None
        self._ram_bytes = 0

    def start(self, rom: bytes, battery: bytes, state: bytes | None) -> None:
        self._pyboy = None
        # The old console is a reference cycle of several megabytes, which the collector sees no hurry to free.
        gc.collect()
        self._ram_bytes = max(8 * KIB, GB_RAM_BYTES[rom[GB_RAM_SIZE]])
        clock = state[self._clock_span(state)] if state else b""
        # File objects, because PyBoy reads and writes saves beside a ROM that is given by its path.
        self._pyboy = PyBoy(
            io.BytesIO(rom[:GB_CHECKSUM] + bytes([gb_checksum(rom)]) + rom[GB_CHECKSUM + 1 :]),
            ram_file=io.BytesIO(battery.ljust(self._ram_bytes, b"\xff")),
            rtc_file=io.BytesIO(_halted(clock)) if clock else None,
            window="null",
            sound_emulated=False,
            no_input=True,
            color_palette=_GREYS,
            log_level="CRITICAL",
        )
        self._pyboy.set_emulation_speed(0)
        if state and clock:
            self._load_with_clock(state)
        elif state:
            self._pyboy.load_state(io.BytesIO(state))

    def run(self, frames: int, button: str | None = None) -> None:
        if button:
            self._pyboy.button_press(button)
            self._pyboy.tick(frames, False, False)
            self._pyboy.button_release(button)
            return
        # Drawing is most of the cost, but the first frame drawn after a gap can be wrong: draw the last two.
        if frames > 1:
            self._pyboy.tick(frames - 1, True, False)
        if frames > 0:
            self._pyboy.tick(1, True, False)

    def raw_screen(self) -> Pixels:
        pixels: Pixels = self._pyboy.screen.ndarray.view(np.uint32)[..., 0] | _OPAQUE
        return pixels

    screen = raw_screen

    def save(self) -> tuple[bytes, bytes]:
        # With no cycle run since its last tick, the clock would take wall time instead.
        if self._cartridge.has_clock and self._pyboy.frame_count:
            self._tick_clock()
        file = io.BytesIO()
        self._pyboy.save_state(file)
        state = bytearray(file.getvalue())
        clock = self._clock_span(state)
        if self._cartridge.has_clock:
            no_time = bytes(_WALL_TIME_BYTES)
            state[clock] = no_time + state[clock][_WALL_TIME_BYTES:-_WALL_TIME_BYTES] + no_time
        ram = state[clock.start - self._ram_bytes : clock.start]
        return bytes(state), bytes(ram[: self._cartridge.save_bytes])

    def work_ram(self, offset: int, length: int) -> bytes:
        memory = self._pyboy.memory
        bank, start = divmod(offset, _BANK)
        if bank == 0 or self._cartridge.console == "gb":
            return bytes(memory[0xC000 + offset : 0xC000 + offset + length])
        # A slice of a bank cannot reach its last byte.
        return bytes(memory[bank, 0xD000 + place] for place in range(start, start + length))

    def _clock_span(self, state: bytes | bytearray) -> slice:
        end = len(state) - _BYTES_AFTER_CARTRIDGE
        return slice(end - _CLOCK_BYTES * self._cartridge.has_clock, end)

    def _load_with_clock(self, state: bytes) -> None:
        """Left alone, loading adds the wall time since the save, and then every cycle since power-on again."""
        # A state lacks the latched time, so latch the halted copy that this console was made with.
        self._pyboy.memory[_LATCH_PORT] = 1
        self._pyboy.memory[_LATCH_PORT] = 0
        self._pyboy.rtc_lock_experimental(True)
        self._pyboy.load_state(io.BytesIO(state))
        self._tick_clock()
        self._pyboy.rtc_lock_experimental(False)

    def _tick_clock(self) -> None:
        """The clock catches up with the processor whenever its port is written. 2 is no command."""
        self._pyboy.memory[_LATCH_PORT] = 2


def _halted(clock: bytes) -> bytes:
    return clock[:_CLOCK_HALT_AT] + b"\x01" + clock[_CLOCK_HALT_AT + 1 :]
