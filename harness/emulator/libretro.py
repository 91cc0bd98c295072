"""A minimal libretro front end: one core, one joypad, no sound. This runs inside the worker."""

import ctypes
from collections.abc import Sequence
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int16, c_size_t, c_uint, c_uint64, c_void_p

import numpy as np

from harness.emulator.screenshots import Pixels

SAVE_RAM = 0
SYSTEM_RAM = 2

_JOYPAD = {
    "b": 0,
    "select": 2,
    "start": 3,
    "up": 4,
    "down": 5,
    "left": 6,
    "right": 7,
    "a": 8,
    "l": 10,
    "r": 11,
}
_SET_PIXEL_FORMAT = 10
_GET_VARIABLE = 15
_SET_MEMORY_MAPS = 0x10000 | 36
_RGB565 = 2


class _GameInfo(ctypes.Structure):
    _fields_ = (("path", c_char_p), ("data", c_char_p), ("size", c_size_t), ("meta", c_char_p))


class _Region(ctypes.Structure):
    _fields_ = (
        ("flags", c_uint64),
        ("pointer", c_void_p),
        ("offset", c_size_t),
        ("start", c_size_t),
        ("select", c_size_t),
        ("disconnect", c_size_t),
        ("length", c_size_t),
        ("address_space", c_char_p),
    )


class _MemoryMap(ctypes.Structure):
    _fields_ = (("regions", POINTER(_Region)), ("count", c_uint))


class Libretro:
    """A core keeps its console in globals, so a process can have only one of these."""

    def __init__(self, library: str, options: dict[bytes, bytes]) -> None:
        self.regions: dict[int, int] = {}
        self._options = options
        self._held: set[int] = set()
        self._video = (0, 0, 0, 0)
        self._pixel_format = 0
        self._loaded = False
        self._core = core = ctypes.CDLL(library)
        for function in (core.retro_load_game, core.retro_serialize, core.retro_unserialize):
            function.restype = c_bool
        core.retro_serialize_size.restype = c_size_t
        core.retro_get_memory_data.restype = c_void_p
        # Kept here because the core holds only their addresses.
        self._callbacks = {
            "environment": CFUNCTYPE(c_bool, c_uint, c_void_p)(self._environment),
            "video_refresh": CFUNCTYPE(None, c_void_p, c_uint, c_uint, c_size_t)(self._video_refresh),
            "audio_sample": CFUNCTYPE(None, c_int16, c_int16)(lambda left, right: None),
            "audio_sample_batch": CFUNCTYPE(c_size_t, c_void_p, c_size_t)(lambda samples, count: count),
            "input_poll": CFUNCTYPE(None)(lambda: None),
            "input_state": CFUNCTYPE(c_int16, c_uint, c_uint, c_uint, c_uint)(
                lambda port, device, index, button: button in self._held
            ),
        }
        for name, callback in self._callbacks.items():
            getattr(core, f"retro_set_{name}")(callback)

    def load(self, rom: bytes) -> None:
        """Replace the console with a new one."""
        if self._loaded:
            self._core.retro_unload_game()
            self._core.retro_deinit()
        self._core.retro_init()
        self._loaded = self._core.retro_load_game(ctypes.byref(_GameInfo(None, rom, len(rom), None)))
        if not self._loaded:
            raise RuntimeError("the core refused the ROM")
        if self._pixel_format != _RGB565:
            raise RuntimeError("the core was not built to draw in RGB565")

    def run(self, frames: int, buttons: Sequence[str] = ()) -> None:
        self._held = {_JOYPAD[button] for button in buttons}
        for _ in range(frames):
            self._core.retro_run()

    def screen(self) -> Pixels:
        address, width, height, pitch = self._video
        buffer = memoryview((ctypes.c_char * (height * pitch)).from_address(address))
        return np.frombuffer(buffer, np.uint16).reshape(height, -1)[:, :width].copy()

    def serialize(self) -> bytes:
        state = ctypes.create_string_buffer(self._core.retro_serialize_size())
        if not self._core.retro_serialize(state, c_size_t(len(state))):
            raise RuntimeError("the core could not save its state")
        return state.raw

    def unserialize(self, state: bytes) -> bool:
        return bool(self._core.retro_unserialize(state, c_size_t(len(state))))

    def address_of(self, memory: int) -> int:
        return int(self._core.retro_get_memory_data(memory))

    def _video_refresh(self, address: int | None, width: int, height: int, pitch: int) -> None:
        if address:
            self._video = (address, width, height, pitch)

    def _environment(self, command: int, data: int) -> bool:
        if command == _SET_PIXEL_FORMAT:
            self._pixel_format = c_uint.from_address(data).value
            return True
        if command == _GET_VARIABLE:
            variable = (c_char_p * 2).from_address(data)
            variable[1] = self._options.get(variable[0] or b"")
            return variable[1] is not None
        if command == _SET_MEMORY_MAPS:
            memory_map = _MemoryMap.from_address(data)
            regions = memory_map.regions[: memory_map.count]
            self.regions = {
                region.start: region.pointer + region.offset for region in regions if region.pointer
            }
            return True
        return False
