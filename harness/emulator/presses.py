"""What a list of presses does to a console: how long each is held, and what is waited for after it."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Protocol

from harness.emulator.chords import WAIT, Press, parse_press
from harness.emulator.interface import DIRECTIONS, Controls
from harness.emulator.screenshots import Pixels
from harness.emulator.settling import Settling


class Pad(Protocol):
    def run(self, frames: int, buttons: Sequence[str] = ()) -> None: ...

    def raw_screen(self) -> Pixels: ...


def press(pad: Pad, shown: Pixels, buttons: Sequence[str], controls: Controls) -> tuple[int, bool]:
    """Press each button, or wait if there is none. Returns the frames, and whether the screen settled."""
    frames, ignored, shows_text = controls.idle_frames or 0, None, False
    pad.run(frames)
    presses = [parse_press(text) or Press(()) for text in buttons or (WAIT,)]
    for each, following in zip_longest(presses, presses[1:]):
        # One timed press runs into the next, so that a jump need not let go of its direction.
        runs_on = each.frames and following and following.frames
        held, released = each.frames or controls.hold_frames, 0 if runs_on else controls.release_frames
        pad.run(held, each.buttons)
        pad.run(released)
        frames += held + released
        button = "+".join(each.buttons) or None
        is_last, is_step = following is None, button in DIRECTIONS
        if runs_on or (not is_last and controls.settle_step_frames is None):
            continue
        settling = Settling(pad.run, pad.raw_screen, controls, shown)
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
        frames, shown = frames + settling.frames, settling.picture
    return frames, settled


def wait(pad: Pad, controls: Controls) -> tuple[int, bool]:
    """Settle with no press, as after the boot."""
    settling = Settling(pad.run, pad.raw_screen, controls)
    settled = settling.rest() and settling.wait_out_messages()
    return settling.frames, settled
