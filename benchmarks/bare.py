"""The bare cores, as the yardstick for the harness: no settling, screenshots, checkpoints or worker."""

import io
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from harness.emulator import seeds
from harness.emulator.checkpoints import Snapshot
from harness.emulator.cores import Core
from harness.emulator.interface import STANDARD_CONTROLS, Step
from harness.emulator.rom import Rom

# The buttons of a turn, and all the frames that it ran.
Turn = tuple[Sequence[str], int]
Runner = Callable[[int, str | None], None]


def bare_seconds(
    rom: Rom,
    core: Core,
    turns: Sequence[Turn],
    *,
    boot_frames: int = STANDARD_CONTROLS.boot_frames,
    seed: int = 0,
) -> float:
    """CPU seconds for `turns`, after a boot that is not counted. PyBoy draws only a turn's last frame.

    The presses of a turn follow one another at once and its other frames come last, so a game that loses
    such presses goes another way than it did in the run.
    """
    with ProcessPoolExecutor(1, get_context("spawn")) as own_process:
        return own_process.submit(_measure, rom, core, list(turns), boot_frames, seed).result()


def at_fixed_length(turns: Sequence[Turn], frames: int = 130) -> list[Turn]:
    """The same presses in turns of one length, as the Game Boy's targets are stated."""
    return [(buttons, frames) for buttons, _ in turns]


def frames_alone_seconds(rom: Rom, steps: Sequence[Step]) -> float:
    """CPU seconds for the very frames of the steps after the boot, on PyBoy with nothing drawn."""
    from harness.emulator.machine import Machine
    from harness.emulator.pyboy_core import PyBoyCore

    calls: list[tuple[int, Sequence[str]]] = []

    class NotingCore(PyBoyCore):
        def run(self, frames: int, buttons: Sequence[str] = ()) -> None:
            calls.append((frames, buttons))
            super().run(frames, buttons)

    machine = Machine(NotingCore, None, rom.data, rom.cartridge, Snapshot(rom.info.sha256, "pyboy"))
    boot = machine.step(steps[0])
    calls.clear()
    for step in steps[1:]:
        machine.step(step)
    run, _ = _pyboy(seeds.with_seed(rom.data, steps[0].seed) if seeds.takes_seed(rom.data) else rom.data)
    run(boot.frames, None)
    started = time.process_time()
    for frames, buttons in calls:
        run(frames, buttons[0] if buttons else None)
    return time.process_time() - started


def _measure(rom: Rom, core: Core, turns: list[Turn], boot_frames: int, seed: int) -> float:
    data = seeds.with_seed(rom.data, seed) if seeds.takes_seed(rom.data) else rom.data
    run, finish = _mgba(data, rom, core) if core.path else _pyboy(data)
    hold, release = STANDARD_CONTROLS.hold_frames, STANDARD_CONTROLS.release_frames
    finish(boot_frames, None)
    started = time.process_time()
    for buttons, frames in turns:
        for button in buttons:
            run(hold, button)
            run(release, None)
        finish(max(0, frames - len(buttons) * (hold + release)), None)
    return time.process_time() - started


def _mgba(data: bytes, rom: Rom, core: Core) -> tuple[Runner, Runner]:
    from harness.emulator.headers import chip_image
    from harness.emulator.mgba_core import MgbaCore

    mgba = MgbaCore(rom.cartridge, core.path)
    mgba.start(chip_image(data, rom.info.console), b"", None)

    def run(frames: int, button: str | None) -> None:
        mgba.run(frames, [button] if button else [])

    return run, run


def _pyboy(data: bytes) -> tuple[Runner, Runner]:
    from harness.emulator.pyboy_core import PyBoy

    pyboy = PyBoy(io.BytesIO(data), window="null", sound_emulated=False, no_input=True, log_level="CRITICAL")
    pyboy.set_emulation_speed(0)
    pyboy.screen.image.readonly = True  # As in the harness, to spare a copy with each `tick`.

    def run(frames: int, button: str | None) -> None:
        if button:
            pyboy.button(button, frames)
        pyboy.tick(frames, False, False)

    return run, lambda frames, _: pyboy.tick(frames, True, False)
