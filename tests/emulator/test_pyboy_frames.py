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


@pytest.mark.parametrize(
    ("colour", "writes"),
    [
        (True, {0x8000 + at: 0x5A for at in range(0x1800)}),
        (True, {0x9800 + at: 65 for at in range(0x800)}),
        (True, {0xFF4F: 1, **{0x9800 + at: 0x60 for at in range(0x800)}}),
        (True, {0xFF68: 0, 0xFF69: 0x15}),
        (True, {0xFF43: 3}),
        (False, {0xFF47: 0x1B}),
    ],
    ids=["tiles", "map", "attributes", "colours", "scroll", "greys"],
)
def test_a_sleeping_game_is_drawn_again_when_any_part_of_its_scene_changes(colour, writes):
    rom = load_rom("clerk")
    core = PyBoyCore(rom.cartridge, None)
    core.start(rom.data if colour else rom.data[:0x143] + b"\0" + rom.data[0x144:], b"", None)
    for frames in (600, 8, 8):
        core.run(frames)
    before = core.screen().tobytes()
    assert core._frames._scene_on_screen
    for address, value in writes.items():
        core._pyboy.memory[address] = value
    core.run(1)
    assert core.screen().tobytes() != before
