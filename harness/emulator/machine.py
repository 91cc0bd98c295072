"""Steps, checkpoints and memory on top of either core. This runs inside the worker."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Protocol

import numpy as np
from msgspec.structs import replace

from harness.emulator import seeds
from harness.emulator.checkpoints import Snapshot, pack
from harness.emulator.chords import WAIT, Press, parse_press
from harness.emulator.headers import Cartridge, chip_image
from harness.emulator.interface import DIRECTIONS, SCREEN_SIZES, Controls, Screen, Step
from harness.emulator.memory_map import parts_in_ram
from harness.emulator.screenshots import Pixels, encode_png, frame_of
from harness.emulator.settling import Settling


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

    def read(self, bank: int, address: int, length: int) -> bytes:
        """One of `parts_in_ram`. Reading it must not change the game."""


class Machine:
    """`_now` has no picture before the boot, and a state only while the game stands at a checkpoint."""

    def __init__(
        self,
        open_core: Callable[[Cartridge, Path | None], Emulator],
        library: Path | None,
        rom: bytes,
        cartridge: Cartridge,
        switched_off: Snapshot,
    ) -> None:
        self._core = open_core(cartridge, library)
        self._console = cartridge.console
        self._rom = chip_image(rom, self._console)
        self._takes_seed = seeds.takes_seed(self._rom)
        self._now = self._switched_off = switched_off

    def step(self, step: Step) -> Screen:
        frames = 0
        settled = self._now.settled
        if step.kind == "boot":
            frames, settled = self._boot(step.seed, step.controls)
        elif step.kind == "press":
            shown = self._core.as_raw(self._picture())
            frames, settled = _press(self._core, shown, step.buttons, step.controls)
        elif step.kind == "reseed":
            frames = self._idle(step.seed)
        if frames:
            self._now = replace(self._now, state=b"", picture=self._core.screen().tobytes())
        self._now = replace(self._now, scale=step.controls.scale, settled=settled)
        return Screen(frame_of(self._picture(), self._now.scale), frames, settled)

    def png(self) -> bytes:
        return encode_png(self._picture(), self._now.scale)

    def checkpoint(self) -> bytes:
        # Until it has run a frame, a restored mGBA saves a state without its pending events.
        if not self._now.state:
            state, battery = self._core.save()
            # No core's state is complete, so only a game that goes on from its checkpoint can be repeated.
            self.restore(replace(self._now, state=state, battery=battery))
        return pack(self._now)

    def restore(self, snapshot: Snapshot) -> None:
        self._now = snapshot
        self._picture()  # One of the wrong size is refused before a reply is bought.
        self._start(snapshot.state)

    def read(self, spans: list[tuple[int, int]]) -> list[bytes]:
        if not self._now.picture:
            return [b""] * len(spans)
        return [
            b"".join(self._core.read(*part) for part in parts_in_ram(self._console, address, length))
            for address, length in spans
        ]

    def _picture(self) -> Pixels:
        if not self._now.picture:
            raise RuntimeError("the game has been neither booted nor restored")
        width, height = SCREEN_SIZES[self._console]
        return np.frombuffer(self._now.picture, np.uint32).reshape(height, width)

    def _start(self, state: bytes | None) -> None:
        rom = seeds.with_seed(self._rom, self._now.seed) if self._takes_seed else self._rom
        self._core.start(rom, self._now.battery, state)

    def _boot(self, seed: int, controls: Controls) -> tuple[int, bool]:
        self._now = replace(self._switched_off, seed=seed)
        self._start(None)
        self._core.run(controls.boot_frames)
        settling = Settling(self._core.run, self._core.raw_screen, controls)
        settled = settling.rest() and settling.wait_out_messages()
        # The wait comes last, because settling would take up the difference between two seeds.
        idled = 0 if self._takes_seed else self._idle(seed)
        return controls.boot_frames + settling.frames + idled, settled

    def _idle(self, seed: int) -> int:
        frames = seeds.idle_frames(seed)
        self._core.run(frames)
        return frames


def _press(core: Emulator, shown: Pixels, buttons: Sequence[str], controls: Controls) -> tuple[int, bool]:
    """Press each button, or wait if there is none. Returns the frames, and whether the screen settled."""
    frames = controls.idle_frames or 0
    ignored = None
    shows_text = False
    core.run(frames)
    presses = [parse_press(text) or Press(()) for text in buttons or (WAIT,)]
    for each, following in zip_longest(presses, presses[1:]):
        # One timed press runs into the next, so that a jump need not let go of its direction.
        runs_on = each.frames and following and following.frames
        held = each.frames or controls.hold_frames
        released = 0 if runs_on else controls.release_frames
        core.run(held, each.buttons)
        core.run(released)
        frames += held + released
        button = "+".join(each.buttons) or None
        is_last = following is None
        is_step = button in DIRECTIONS
        if runs_on or (not is_last and controls.settle_step_frames is None):
            continue
        settling = Settling(core.run, core.raw_screen, controls, shown)
        if is_last or not is_step:
            settled = settling.rest()
        # A slow game may take a whole pause to answer, but a wall need be found only once.
        elif settling.answered or button != ignored:
            settled = settling.rest(controls.settle_step_frames)
        ignored = None if settling.answered else button
        if settling.saw_line:
            shows_text = settling.saw_text
        # This wait costs as much as ten steps, so it is kept for the end, and for where a message is likely.
        # After A or a wait, a jingle may even begin with nothing to see.
        may_be_waiting = shows_text or button in ("a", None) or (settling.saw_line and not is_step)
        if is_last and settled and may_be_waiting:
            settled = settling.wait_out_messages()
        frames += settling.frames
        shown = settling.picture
    return frames, settled
