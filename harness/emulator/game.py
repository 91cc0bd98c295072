"""A game in progress: buttons in, pixels out, and nothing else."""

from contextlib import AbstractContextManager
from types import NoneType

from harness.emulator.checkpoints import Snapshot, unpack
from harness.emulator.chords import parse_press
from harness.emulator.cores import Core, check_plays
from harness.emulator.interface import BUTTONS, CONSOLE_NAMES, Screen, Step
from harness.emulator.process import Worker
from harness.emulator.rom import Rom
from harness.emulator.seeds import MAX_IDLE_FRAMES
from harness.errors import InputError

# mGBA 0.7 leaks 16 kB with each console, which only a new process gives back.
CHECKPOINTS_PER_WORKER = 80


class EmulatedGame(AbstractContextManager["EmulatedGame"]):
    """Starts with a `boot` step or with `restore`. After an EmulatorError it can only be closed."""

    def __init__(self, rom: Rom, core: Core, save: bytes | None = None) -> None:
        check_plays(core, rom)
        self._rom = rom
        self._core = core
        self._switched_off = Snapshot(rom.info.sha256, core.info.name, battery=save or b"")
        self._start_worker()

    @property
    def is_sound(self) -> bool:
        return self._worker.is_sound

    def step(self, step: Step) -> Screen:
        console = self._rom.info.console
        controls = step.controls
        frames = controls.most_frames(max(1, len(step.buttons)))
        for button in step.buttons:
            if (press := parse_press(button, BUTTONS[console])) is None:
                raise InputError(f"The {CONSOLE_NAMES[console]} has no button {button!r}.")
            frames += press.frames or 0
        if step.kind != "press":
            frames += controls.boot_frames + MAX_IDLE_FRAMES
        return self._worker.ask(Screen, "step", step, frames=frames)

    def png(self) -> bytes:
        """The screen that the latest step, or the restored checkpoint, led to."""
        return self._worker.ask(bytes, "png")

    def checkpoint(self) -> bytes:
        """The game goes on from this checkpoint, exactly as a fresh one does after `restore`."""
        state = self._worker.ask(bytes, "checkpoint")
        self._checkpoints_left -= 1
        if not self._checkpoints_left:
            self.close()
            self._start_worker()
            self.restore(state)
        return state

    def restore(self, state: bytes) -> None:
        """A damaged or foreign checkpoint raises InputError, and leaves the game as it was."""
        snapshot = unpack(state)
        if (snapshot.rom_sha256, snapshot.core_name) != (self._rom.info.sha256, self._core.info.name):
            raise InputError("The checkpoint is of another ROM or another core.")
        self._worker.ask(NoneType, "restore", snapshot)

    def close(self) -> None:
        self._worker.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start_worker(self) -> None:
        rom = self._rom
        core = self._core
        self._worker = Worker(core.info.name, core.path, rom.data, rom.cartridge, self._switched_off)
        self._checkpoints_left = CHECKPOINTS_PER_WORKER
