"""Holds and chords, from the player's words to the console's keys."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.emulator.chords import parse_press
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import ACTION_CONTROLS, BUTTONS, Step
from harness.referee.game_memory import read_memory
from tests.support.roms import GB_PRESSES, GBA_KEYS, advance_rom, core_for, game_boy_rom, rom_of


def played(rule, *presses):
    replies = [harness.act(*presses), harness.act("b")]
    told = []
    Path("probe.gb").write_bytes(game_boy_rom())
    run = harness.play(
        lambda request: told.append(request.new_text) or replies.pop(0), rom="probe.gb", rule=rule, turns=1
    )
    return run, told[-1]


def test_holds_and_chords_are_played_for_their_frames_and_replay():
    run, _ = played("action", "Right + A : 30", "right:20", "wait:5", "a")
    assert run.turns[0].buttons == ("right+a:30", "right:20", "wait:5", "a")
    assert run.turns[0].frames == 30 + 20 + 5 + 4 + 8 + 4
    assert harness.replay(run).ok


@pytest.mark.parametrize(
    "press", ["right:0", "right:121", "left+right", "a+b+up+start", "l+a", "a:", "a+", "a:1.5"]
)
def test_a_press_out_of_bounds_is_refused_with_the_bounds(press):
    run, told = played("action", press)
    assert run.turns[0].buttons == ("b",) and "from 1 to 120" in told


def test_other_rules_take_no_chords():
    assert "There is no button" in played("new", "right+a")[1]


@pytest.mark.parametrize("core", ["pyboy", "mgba-0.7"])
@pytest.mark.parametrize(
    ("presses", "count"), [(("right+a:9", "a+b:9"), 1), (("right+a:9", "right:9", "a:9"), 2), (("a", "a"), 2)]
)
def test_a_button_stays_down_between_two_timed_presses(core, presses, count):
    rom = rom_of(game_boy_rom())
    with EmulatedGame(rom, core_for(rom, core)) as game:
        game.step(Step("boot", ACTION_CONTROLS))
        game.step(Step("press", ACTION_CONTROLS, presses))
        assert read_memory(game, [(GB_PRESSES, 1)]) == [bytes([count])]


def test_the_advance_sees_each_key_of_a_chord():
    rom = rom_of(advance_rom())
    with EmulatedGame(rom, core_for(rom, "mgba-0.7")) as game:
        game.step(Step("boot", ACTION_CONTROLS))
        game.step(Step("press", ACTION_CONTROLS, ("right+a+l:3",)))
        assert read_memory(game, [(GBA_KEYS, 2)]) == [(0x10 | 0x1 | 0x200).to_bytes(2, "little")]


@given(st.lists(st.sampled_from([*BUTTONS["gba"], "wait", "+", ":", "1", "0"]), max_size=6).map("".join))
def test_a_press_reads_back_as_it_is_recorded(text):
    press = parse_press(text, BUTTONS["gba"])
    assert press is None or parse_press(str(press)) == press
