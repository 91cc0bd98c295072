"""All three consoles on mGBA, through libretro. This runs inside the worker."""

import ctypes
import struct
from pathlib import Path

import numpy as np

from harness.emulator.headers import GB_LOGO_AT, GB_LOGO_START, KIB, Cartridge
from harness.emulator.libretro import SAVE_RAM, SYSTEM_RAM, Libretro
from harness.emulator.memory_map import FIXED_BANK, HIGH_RAM
from harness.emulator.saves import pack_nibbles, unpack_nibbles
from harness.emulator.screenshots import Pixels

# When a cartridge's clock starts: 10:00 on 1 January 2020, so that a game with nights begins by day.
CLOCK_START = 1_577_872_800

_BATTERY_BYTES = 128 * KIB

# A state is a fixed part and, in newer cores, a table of further records: tag, size and offset.
_ADVANCE_STATE_BYTES = 0x61000
_ADVANCE_STATE_RAM = slice(0x19000, 0x61000)
_GAME_BOY_STATE_BYTES = 0x11800
_GAME_BOY_STATE_RAM = slice(0x4400, 0xC400)
_GAME_BOY_STATE_HIGH_RAM = 0x380
_RECORD = struct.Struct("<IIQ")
_BATTERY_TAG = 2
_CLOCK_TAG = 4
_CLOCK_FOLLOWS_FRAMES = struct.pack("<iiq", 2, 0, CLOCK_START * 1000)
_ADVANCE_DEVICES_AT = 0x2B7
_ADVANCE_CLOCK_DEVICE = 1
_GAME_BOY_CLOCK = slice(0x17F, 0x184)
_GAME_BOY_LAST_LATCH = slice(0x184, 0x18C)


class MgbaCore:
    def __init__(self, cartridge: Cartridge, library: Path) -> None:
        self._cartridge = cartridge
        self._is_advance = cartridge.console == "gba"
        self._fixed_bytes = _ADVANCE_STATE_BYTES if self._is_advance else _GAME_BOY_STATE_BYTES
        options = {
            b"mgba_gb_model": b"Game Boy Color" if cartridge.console == "gbc" else b"Game Boy",
            b"mgba_sgb_borders": b"OFF",
            b"mgba_use_bios": b"OFF",
        }
        self._core = Libretro(str(library), options)
        self._colours = _rgba_of_rgb565()
        self.run = self._core.run
        self.raw_screen = self._core.screen

    def start(self, rom: bytes, battery: bytes, state: bytes | None) -> None:
        if not self._is_advance:
            # mGBA knows a Game Boy ROM by the start of the logo, which homebrew may leave out.
            rom = rom[:GB_LOGO_AT] + GB_LOGO_START + rom[GB_LOGO_AT + len(GB_LOGO_START) :]
        # Always a new console: a used one goes astray after loading a state, and can hang.
        self._core.load(rom)
        if self._cartridge.save_type == "mbc2":
            battery = pack_nibbles(battery)
        # A blank chip reads 0xFF, though mGBA 0.7 starts it at zero.
        chip = battery.ljust(_BATTERY_BYTES, b"\xff")
        ctypes.memmove(self._core.address_of(SAVE_RAM), chip, _BATTERY_BYTES)
        power_on = bytearray(self._core.serialize())
        self._has_records = len(power_on) > self._fixed_bytes
        if state is not None:
            self._load(state)
        elif self._has_records:
            if self._cartridge.has_clock and not self._is_advance:
                # This clock counts from its last latch, which the core has just set from the wall.
                power_on[_GAME_BOY_CLOCK] = bytes(5)
                power_on[_GAME_BOY_LAST_LATCH] = CLOCK_START.to_bytes(8, "little")
            self._load(bytes(power_on))
        elif self._is_advance and power_on[_ADVANCE_DEVICES_AT] & _ADVANCE_CLOCK_DEVICE:
            # mGBA 0.7 gives an altered FireRed a clock that reads the wall. The real cartridge has none.
            power_on[_ADVANCE_DEVICES_AT] &= ~_ADVANCE_CLOCK_DEVICE
            self._load(bytes(power_on))

    def screen(self) -> Pixels:
        return self._colours.take(self.raw_screen())

    def as_raw(self, picture: Pixels) -> Pixels:
        rgb565 = (picture & 0xF8) << 8 | (picture & 0xF800) >> 5 | (picture & 0xF80000) >> 19
        return rgb565.astype(np.uint16)

    def save(self) -> tuple[bytes, bytes]:
        state = self._core.serialize()
        if not self._is_advance and not self._cartridge.has_clock:
            # Pokémon Red writes to the latch of a clock that it lacks, and mGBA notes the wall time there.
            state = state[: _GAME_BOY_CLOCK.start] + bytes(5) + state[_GAME_BOY_CLOCK.stop :]
        battery = ctypes.string_at(self._core.address_of(SAVE_RAM), _BATTERY_BYTES)
        if self._cartridge.save_type == "mbc2":
            battery = unpack_nibbles(battery[:256])
        return self._pinned(state), battery

    def read(self, bank: int, address: int, length: int) -> bytes:
        regions = self._core.regions
        if self._is_advance:
            start = regions[address & 0xFF000000] + (address & 0xFFFFFF)
        elif address not in HIGH_RAM:
            work_ram = regions.get(FIXED_BANK.start) or self._core.address_of(SYSTEM_RAM)
            start = work_ram + bank * len(FIXED_BANK) + address % len(FIXED_BANK)
        elif HIGH_RAM.start in regions:
            start = regions[HIGH_RAM.start] + address - HIGH_RAM.start
        else:
            # mGBA 0.7 maps none of a Game Boy's memory, but a state shows this part. Making one runs nothing.
            start = _GAME_BOY_STATE_HIGH_RAM + address - HIGH_RAM.start
            return self._core.serialize()[start : start + length]
        return ctypes.string_at(start, length)

    def _load(self, state: bytes) -> None:
        ram = _ADVANCE_STATE_RAM if self._is_advance else _GAME_BOY_STATE_RAM
        accepted = len(state) >= self._fixed_bytes and self._core.unserialize(self._pinned(state))
        # mGBA 0.7 reports success even when it has refused a state.
        if not accepted or self._core.serialize()[ram] != state[ram]:
            raise RuntimeError("the core refused the checkpoint, which may be of another version of mGBA")

    def _pinned(self, state: bytes) -> bytes:
        """With a clock that follows frames, and no battery record, which would hide the battery's buffer."""
        if not self._has_records:
            return state
        records = {}
        for at in range(self._fixed_bytes, len(state) - _RECORD.size + 1, _RECORD.size):
            tag, size, offset = _RECORD.unpack_from(state, at)
            if not tag:
                break
            records[tag] = state[offset : offset + size]
        records.pop(_BATTERY_TAG, None)
        records[_CLOCK_TAG] = _CLOCK_FOLLOWS_FRAMES
        table = b""
        offset = self._fixed_bytes + _RECORD.size * (len(records) + 1)
        for tag, record in records.items():
            table += _RECORD.pack(tag, len(record), offset)
            offset += len(record)
        return b"".join([state[: self._fixed_bytes], table, bytes(_RECORD.size), *records.values()])


def _rgba_of_rgb565() -> Pixels:
    """The consoles have five bits of green, not six, so the sixth is dropped and greys stay grey."""
    channels = np.arange(1 << 16, dtype=np.uint16)[:, None] >> np.array([11, 6, 0], np.uint16) & 31
    rgba = np.full((1 << 16, 4), 255, np.uint8)
    rgba[:, :3] = channels << 3 | channels >> 2
    return rgba.view(np.uint32).ravel()
