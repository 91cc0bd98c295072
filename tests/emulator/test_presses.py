"""Presses and waiting, through the real loop, on a cartridge with the timings of FireRed and Red."""

import pytest
from msgspec.structs import replace

import harness
from harness import prompts
from harness.emulator.cores import choose_core
from harness.emulator.interface import FIRST_CONTROLS, STANDARD_CONTROLS
from harness.emulator.lost_presses import compare_lists
from harness.emulator.rom import load_rom
from harness.memory import editions
from tests.support.command import harness as command
from tests.support.walker import FIRERED, RED, counts, walker_file

SLOW_REDRAW = {"step": 26, "unseen": True}


@pytest.fixture
def seen(monkeypatch):
    """Plays lists of presses, and returns the counts on the screenshot that follows each."""

    def play(rom, lists, controls=STANDARD_CONTROLS):
        monkeypatch.setitem(editions.BY_NAME, "new", replace(prompts.NEW, controls=controls))
        shown, left = [], iter(lists)

        def player(request):
            shown.append(counts(request.screenshot.png))
            return harness.act(*next(left, ["b"]))

        harness.play(player, rom=rom, rule="new", turns=len(lists) + 1, out=f"run-{id(controls)}")
        return shown[1:]

    return play


@pytest.mark.parametrize(
    ("game", "buttons", "right", "first_timing"),
    [
        (SLOW_REDRAW, ["down"] * 4, (4, 0), (2, 0)),
        ({"step": 52, "unseen": True}, ["down"] * 4, (4, 0), (1, 0)),
        (FIRERED, ["left", "a"], (1, 1), (1, 0)),
        ({**FIRERED, "flowers": True}, ["left", "right", "left", "a"], (3, 1), (3, 0)),
        (RED, ["up"] * 11, (11, 0), (10, 0)),
        ({**FIRERED, "waits": [20], "letter": 4}, ["a", "up"], (1, 1), (0, 1)),
    ],
    ids=["slow redraw", "slower redraw", "FireRed", "FireRed outdoors", "Red", "a step after text"],
)
def test_a_list_loses_no_press(seen, game, buttons, right, first_timing):
    rom = walker_file(**game)
    assert seen(rom, [buttons]) == [right]
    assert seen(rom, [buttons], FIRST_CONTROLS) == [first_timing]


@pytest.mark.parametrize("game", [FIRERED, RED, SLOW_REDRAW], ids=["FireRed", "Red", "slow redraw"])
def test_one_press_is_one_step(seen, game):
    assert seen(walker_file(**game), [["up"], ["left"], ["left"], ["a"]]) == [(1, 0), (2, 0), (3, 0), (3, 1)]


@pytest.mark.parametrize(
    ("game", "buttons"),
    [
        ({"waits": [64]}, ["a"]),
        ({"waits": [340], "letter": 0}, ["a"]),
        ({"waits": [64, 80, 340, 64, 220], "flowers": True}, ["a"]),
        ({"waits": [340, 340], "letter": 8}, ["a", "a", "b"]),
        ({"waits": [160], "ambush": True}, ["up"]),
        ({"waits": [160], "ambush": True, "letter": 0}, ["up"]),
        ({"waits": [160], "ambush": True}, ["up", "up", "select"]),
    ],
    ids=["message", "badge", "a chain outdoors", "slow text", "after a step", "untyped", "amid a walk"],
)
def test_no_turn_is_paid_for_while_the_game_only_waits(seen, game, buttons):
    rom = walker_file(**FIRERED, **game)
    assert seen(rom, [buttons])[0].talks >= 1
    assert seen(rom, [buttons], FIRST_CONTROLS)[0].talks == 0


def frames_of(rom, *buttons):
    return harness.play(lambda request: harness.act(*buttons), rom=rom, turns=1, out="run").turns[0].frames


def test_a_walk_is_spared_the_long_wait():
    assert frames_of(walker_file(**FIRERED), "up", "up") < 150


def test_a_falling_block_is_not_left_to_fall():
    assert frames_of(walker_file(fall=60), "a") < 3 * 60


def test_endless_messages_are_cut_short_within_the_watchdogs_budget():
    frames = frames_of(walker_file(waits=[330] * 20, letter=8), "a")
    assert STANDARD_CONTROLS.settle_messages.max_frames < frames <= STANDARD_CONTROLS.most_frames(1)


def test_check_reports_a_game_that_still_loses_presses():
    shown = command("check", walker_file(step=70, unseen=True), expect=1).stdout
    assert "Presses      FAILED. The game loses presses" in shown


@pytest.mark.parametrize("fall", [5, 45, 200])
def test_a_game_on_a_clock_is_not_said_to_lose_presses(fall):
    rom = load_rom(walker_file(**FIRERED, fall=fall, flowers=True))
    assert compare_lists(rom, choose_core(rom, None), None, STANDARD_CONTROLS, 2).lost == []
