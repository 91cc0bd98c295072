"""Settling, on scenes drawn with the timings of the games that users bring."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from harness.emulator.interface import STANDARD_CONTROLS
from harness.emulator.settling import Settling

PAPER, INK, SHADOW = 1000, 1, 2
PAUSE, CAP = STANDARD_CONTROLS.settle_pause_frames, STANDARD_CONTROLS.settle_max_frames


def texture(seed, height, width):
    return np.random.default_rng(seed).integers(10, 26, (height, width), np.uint16)


GROUND = texture(0, 160, 240)


def settled(*layers, controls=STANDARD_CONTROLS):
    """Each layer is `draw(picture, frame)`. Returns the frames run, and whether the screen settled."""
    now = 0

    def run(frames):
        nonlocal now
        now += frames

    def screen():
        picture = GROUND.copy()
        for draw in layers:
            draw(picture, now)
        return picture

    settling = Settling(run, screen, controls)
    rested = settling.rest()
    assert settling.frames == now
    return now, rested


def dialogue(times, opens=0):
    """A box, and a letter six pixels wide at each of `times`."""
    glyphs = np.random.default_rng(1).choice([PAPER, PAPER, INK, SHADOW], (len(times), 10, 5))

    def draw(picture, frame):
        if frame >= opens:
            picture[112:] = PAPER
        for place, time in enumerate(times):
            if frame >= time:
                y, x = 120 + 16 * (place // 36), 9 + 6 * (place % 36)
                picture[y : y + 10, x : x + 5] = glyphs[place]

    return draw


def tiles(every, phases, area, offset=0):
    def draw(picture, frame):
        picture[area] = texture(100 + (frame + offset) // every % phases, *picture[area].shape)

    return draw


def bobbing_arrow(picture, frame):
    y = 148 + (0, 1, 2, 1)[frame // 9 % 4]
    picture[y : y + 6, 228:236] = INK


def wanderer(seed):
    """Takes a step of 16 frames, and rests for 32 to 128."""
    lots, sprite = random.Random(seed), texture(seed, 20, 14) + 100
    x, y, path = 64 + 48 * (seed % 3), 48, []
    while len(path) < 2 * CAP:
        path += [(x, y)] * lots.choice([32, 64, 96, 128])
        dx, dy = lots.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
        path += [(x + dx * step, min(y + dy * step, 88)) for step in range(1, 17)]
        x, y = (max(16, min(path[-1][0], 208)), max(16, path[-1][1]))
    start = lots.randrange(128)

    def draw(picture, frame):
        x, y = path[start + frame]
        picture[y : y + 20, x : x + 14] = sprite

    return draw


def fade(level_at, colour=0):
    """`level_at(frame)` runs from 0, the scene, to 16, nothing but `colour`."""

    def draw(picture, frame):
        level = max(0, min(16, level_at(frame)))
        picture[:] = (picture.astype(int) * 8 * (16 - level) + colour * level) // 16

    return draw


POND = tiles(16, 8, np.s_[16:64, 16:80])
FLOWERS = tiles(16, 5, np.s_[80:96, 160:208], offset=2)


def test_a_still_screen_costs_one_pause():
    assert settled() == (PAUSE, True)


@pytest.mark.parametrize("frames_per_letter", range(1, 9))
@pytest.mark.parametrize("scenery", [(), (POND, FLOWERS)], ids=["indoors", "outdoors"])
def test_text_is_finished_at_every_speed(frames_per_letter, scenery):
    times = [10 + frames_per_letter * place for place in range(28)]
    frames, rested = settled(*scenery, dialogue(times, opens=6))
    assert rested
    assert times[-1] <= frames <= times[-1] + PAUSE + 16


@given(st.lists(st.sampled_from([1, 2, 4, 8, 8, 16, 30, 35]), min_size=1, max_size=12))
def test_text_is_finished_across_pauses(gaps):
    times = np.cumsum(gaps).tolist()
    frames, _ = settled(dialogue(times))
    assert frames >= min(times[-1], CAP)


@pytest.mark.parametrize("half_period", [1, 4, 8, 16, 30, 32, 60])
def test_a_blinking_cursor_is_no_reason_to_wait(half_period):
    def cursor(picture, frame):
        if frame // half_period % 2:
            picture[148:156, 228:236] = INK

    frames, rested = settled(dialogue([0]), cursor)
    assert rested
    assert frames <= 2 * PAUSE


def test_a_bobbing_arrow_after_text_adds_little():
    def arrow(picture, frame):
        if frame > 80:
            bobbing_arrow(picture, frame)

    frames, rested = settled(dialogue(range(0, 80, 4)), arrow)
    assert rested
    assert 80 <= frames <= 80 + PAUSE + 8


def test_water_and_flowers_cost_little_more_than_a_still_screen():
    frames, rested = settled(POND, FLOWERS)
    assert rested
    assert frames <= PAUSE + 20


def test_a_sea_falls_silent_after_one_cycle():
    frames, rested = settled(tiles(16, 8, np.s_[:, :]))
    assert rested
    assert frames <= 128 + PAUSE


def test_a_town_of_wanderers_does_not_run_to_the_cap():
    turns = [settled(*(wanderer(3 * town + n) for n in range(3))) for town in range(30)]
    assert all(rested for _, rested in turns)
    assert sum(frames for frames, _ in turns) / len(turns) < 2 * PAUSE


def test_a_long_walk_is_followed_to_its_end():
    def scroll(picture, frame):
        picture[:] = np.roll(picture, min(frame, 96), axis=1)

    frames, rested = settled(scroll)
    assert rested
    assert frames >= 96


@pytest.mark.parametrize("colour", [0, 30_000], ids=["black", "white"])
@pytest.mark.parametrize(("frames_per_level", "held"), [(1, 4), (2, 30), (4, 60), (1, 200)])
def test_a_fade_is_waited_out_even_if_it_returns_to_the_same_scene(colour, frames_per_level, held):
    dark = 16 * frames_per_level
    end = 2 * dark + held
    frames, rested = settled(fade(lambda frame: min(frame, end - frame) // frames_per_level, colour))
    assert rested
    assert frames >= end


def test_a_game_boy_fade_of_four_slow_steps_is_waited_out():
    frames, rested = settled(fade(lambda frame: 16 - frame // 24 * 4))
    assert rested
    assert frames >= 96


def test_a_blank_screen_and_noise_run_to_the_cap():
    assert settled(fade(lambda frame: 16)) == (CAP, False)
    assert settled(tiles(1, 10_000, np.s_[:, :])) == (CAP, False)


@given(st.integers(0, 50), st.integers(1, 60), st.sampled_from([4, 8, 16]))
def test_the_cap_is_exact_under_any_rule(cap, sample, cell):
    rule = replace(
        STANDARD_CONTROLS, settle_max_frames=cap, settle_sample_frames=sample, settle_cell_pixels=cell
    )
    assert settled(tiles(1, 10_000, np.s_[:32]), controls=replace(rule, settle_pause_frames=61)) == (
        cap,
        False,
    )
