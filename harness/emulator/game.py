"""A game in progress: buttons in, pixels out, and nothing else."""

import os
from types import NoneType
from typing import Self, TypeVar

from harness.emulator import checkpoints
from harness.emulator.chords import parse_press
from harness.emulator.cores import Core, check_plays
from harness.emulator.interface import BUTTONS, CONSOLE_NAMES, Screen, Step
from harness.emulator.process import Worker
from harness.emulator.protocol import Insert
from harness.emulator.rom import Rom
from harness.emulator.seeds import MAX_IDLE_FRAMES
from harness.errors import InputError

# mGBA 0.7 leaks 16 kB with each console, which only a new process gives back.
CHECKPOINTS_PER_WORKER = 80

T = TypeVar("T")


class EmulatedGame:
    """Starts with a `boot` step or with `restore`. After an EmulatorError it can only be closed."""

    def __init__(self, rom: Rom, core: Core, save: bytes | None = None) -> None:
        check_plays(core, rom)
        self._rom, self._core, self._save = rom, core, save or b""
        self._start_worker()

    def step(self, step: Step) -> Screen:
        console, controls = self._rom.info.console, step.controls
        frames = controls.most_frames(max(1, len(step.buttons)))
        for button in step.buttons:
            if (press := parse_press(button, BUTTONS[console])) is None:
                raise InputError(f"The {CONSOLE_NAMES[console]} has no button {button!r}.")
            frames += press.frames or 0
        if step.kind != "press":
            frames += controls.boot_frames + MAX_IDLE_FRAMES
        return self._ask(Screen, "step", step, frames=frames)

    def png(self) -> bytes:
        """The screen that the latest step, or the restored checkpoint, led to."""
        return self._ask(bytes, "png")

    def checkpoint(self) -> bytes:
        """The game goes on from this checkpoint, exactly as a fresh one does after `restore`."""
        snapshot = self._ask(checkpoints.Snapshot, "checkpoint")
        self._checkpoints_left -= 1
        if not self._checkpoints_left:
            self._worker.close()
            self._start_worker()
            self._ask(NoneType, "restore", snapshot)
        return checkpoints.pack(snapshot)

    def restore(self, state: bytes) -> None:
        """A damaged or foreign checkpoint raises InputError, and leaves the game as it was."""
        snapshot = checkpoints.unpack(state)
        if (snapshot.rom_sha256, snapshot.core_name) != (self._rom.info.sha256, self._core.info.name):
            raise InputError("The checkpoint is of another ROM or another core.")
        self._ask(NoneType, "restore", snapshot)

    def close(self) -> None:
        self._worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start_worker(self) -> None:
        self._worker = Worker(self._core.info.name)
        self._checkpoints_left = CHECKPOINTS_PER_WORKER
        self._inserted = False

    def _ask(self, result_type: type[T], method: str, *arguments: object, frames: int = 0) -> T:
        # The ROM goes with the first request, so that the constructor need not wait for the worker.
        if not self._inserted:
            rom, library = self._rom, os.fsencode(self._core.path or "")
            self._worker.ask(Insert(rom.data, rom.info.sha256, rom.cartridge, self._save, library), NoneType)
            self._inserted = True
        return self._worker.ask((method, arguments), result_type, frames)


Game = EmulatedGame  # This goes once tests/session/test_resume.py has the new name.
