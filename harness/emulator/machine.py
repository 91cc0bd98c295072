"""Steps, checkpoints and memory on top of either core. This runs inside the worker."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from msgspec.structs import replace

from harness.emulator import presses, seeds
from harness.emulator.checkpoints import Snapshot
from harness.emulator.headers import KIB, gb_declared_bytes
from harness.emulator.interface import SCREEN_SIZES, Console, Screen, Step
from harness.emulator.memory_map import HIGH_RAM, in_high_ram, in_work_ram
from harness.emulator.protocol import Insert
from harness.emulator.screenshots import Pixels, encode_png, frame_of

# mGBA can take anything that would fit in work RAM for a multiboot image.
_SMALLEST_ADVANCE_ROM = 512 * KIB


class Emulator(Protocol):
    """What `pyboy_core` and `mgba_core` have in common."""

    def start(self, rom: bytes, battery: bytes, state: bytes | None) -> None:
        """Replace the console with a new one, at power-on or in `state`."""

    def run(self, frames: int, buttons: Sequence[str] = ()) -> None: ...

    def raw_screen(self) -> Pixels:
        """A copy of the screen in the core's own colour format, which is cheap and enough to compare."""

    def screen(self) -> Pixels: ...

    def as_raw(self, picture: Pixels) -> Pixels:
        """An earlier `screen` as `raw_screen` gave it. A restored console has drawn nothing yet."""

    def save(self) -> tuple[bytes, bytes]:
        """The state and the battery save. The console must be started anew afterwards."""

    def work_ram(self, offset: int, length: int) -> bytes:
        """Game Boy banks follow one another, and on the Advance IWRAM follows EWRAM."""

    def high_ram(self) -> bytes:
        """All of a Game Boy's. Reading it must not change the game."""


class Machine:
    def __init__(self, emulator: Emulator, core_name: str, insert: Insert) -> None:
        self._emulator, self._core_name = emulator, core_name
        self._console = insert.cartridge.console
        self._rom, self._rom_sha256 = chip_image(insert.rom, self._console), insert.rom_sha256
        self._takes_seed = seeds.takes_seed(self._rom)
        self._save = insert.save
        self._seed, self._scale, self._settled = 0, 1, True
        self._latest: Pixels | None = None
        self._standing_at: Snapshot | None = None

    def step(self, step: Step) -> Screen:
        frames = 0
        if step.kind == "boot":
            frames = self._boot(step)
        elif step.kind == "press":
            shown = self._emulator.as_raw(self._picture)
            frames, self._settled = presses.press(self._emulator, shown, step.buttons, step.controls)
        elif step.kind == "reseed":
            frames = self._idle(step.seed)
        if frames:
            self._latest, self._standing_at = self._emulator.screen(), None
        self._scale = step.controls.scale
        return Screen(frame_of(self._picture, self._scale), frames, self._settled)

    def png(self) -> bytes:
        return encode_png(self._picture, self._scale)

    def checkpoint(self) -> Snapshot:
        # Until it has run a frame, a restored mGBA saves a state without its pending events.
        if self._standing_at:
            return replace(self._standing_at, scale=self._scale)
        picture = self._picture.tobytes()
        state, battery = self._emulator.save()
        snapshot = Snapshot(
            rom_sha256=self._rom_sha256,
            core_name=self._core_name,
            seed=self._seed,
            state=state,
            battery=battery,
            picture=picture,
            scale=self._scale,
            settled=self._settled,
        )
        # No core's state is complete, so only a game that goes on from its checkpoint can be repeated.
        self.restore(snapshot)
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        width, height = SCREEN_SIZES[self._console]
        self._latest = np.frombuffer(snapshot.picture, np.uint32).reshape(height, width)
        self._scale, self._settled = snapshot.scale, snapshot.settled
        self._start(snapshot.seed, snapshot.battery, snapshot.state)
        self._standing_at = snapshot

    def read(self, spans: list[tuple[int, int]]) -> list[bytes]:
        return [b"" if self._latest is None else self._read(*span) for span in spans]

    def _read(self, address: int, length: int) -> bytes:
        if in_high_ram(self._console, address, length):
            return self._emulator.high_ram()[address - HIGH_RAM[0] :][:length]
        return b"".join(
            self._emulator.work_ram(*part) for part in in_work_ram(self._console, address, length)
        )

    @property
    def _picture(self) -> Pixels:
        if self._latest is None:
            raise RuntimeError("the game has been neither booted nor restored")
        return self._latest

    def _start(self, seed: int, battery: bytes, state: bytes | None) -> None:
        self._seed = seed
        rom = seeds.with_seed(self._rom, seed) if self._takes_seed else self._rom
        self._emulator.start(rom, battery, state)

    def _boot(self, step: Step) -> int:
        self._start(step.seed, self._save, None)
        self._emulator.run(step.controls.boot_frames)
        frames, self._settled = presses.wait(self._emulator, step.controls)
        frames += step.controls.boot_frames
        # The wait comes last, because settling would take up the difference between two seeds.
        return frames if self._takes_seed else frames + self._idle(step.seed)

    def _idle(self, seed: int) -> int:
        frames = seeds.idle_frames(seed)
        self._emulator.run(frames)
        return frames


def chip_image(rom: bytes, console: Console) -> bytes:
    """The ROM at the size of a real chip, whether the file was padded or trimmed."""
    if console != "gba" and not rom[gb_declared_bytes(rom) :].strip(b"\x00\xff"):
        return rom[: gb_declared_bytes(rom)].ljust(gb_declared_bytes(rom), b"\xff")
    size = 1 << (len(rom) - 1).bit_length()
    return rom.ljust(max(size, _SMALLEST_ADVANCE_ROM) if console == "gba" else size, b"\xff")
