"""The short cuts through PyBoy's frames change no pixel and no byte of its state."""

import random

import pytest

from harness.emulator.pyboy_core import PyBoyCore
from harness.emulator.rom import load_rom


def run_plainly(core, frames, buttons):
    """Every line of every frame, and two frames drawn for a picture."""
    pyboy = core._pyboy
    for button in buttons:
        pyboy.button_press(button)
    pyboy.tick(frames - 1, not buttons, False)
    pyboy.tick(1, not buttons, False)
    for button in buttons:
        pyboy.button_release(button)


@pytest.mark.parametrize("name", ["clerk", "courier"])
def test_frames_lead_to_the_same_pictures_and_states_as_plain_ticks(name):
    rom, lots = load_rom(name), random.Random(0)
    quick, plain = cores = [PyBoyCore(rom.cartridge, None) for _ in range(2)]
    pictures, state, slept = set(), None, 0
    for _ in range(3):
        for core in cores:
            core.start(rom.data, b"", state)
        for _ in range(40):
            button = lots.choice(["start", "a", "up", "down", "left", "right"])
            for frames, buttons in ((10, [button]), (lots.choice([1, 2, 6, 40, 200]), [])):
                quick.run(frames, buttons)
                run_plainly(plain, frames, buttons)
            picture = quick.screen().tobytes()
            assert picture == plain.screen().tobytes()
            pictures.add(picture)
            slept += quick._frames._last_layout is not None
        state, _ = quick.save()
        assert state == plain.save()[0]
    assert len(pictures) > 10 and slept > 10
