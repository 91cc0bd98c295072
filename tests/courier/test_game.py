"""The game's own promises, on the real cores."""

from random import Random

import pytest

from harness.emulator import checkpoints
from harness.emulator.cores import mgba_libraries
from tests.support.courier_game import Courier, presses

ROMS = ["courier", "courier-gba"]
OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}
INTRODUCTION = ("start", "a", "a", "a", "a")


def until(run, text):
    """The presses of a run, up to the turn in which the player first says `text`."""
    return presses(run.turns[: next(i for i, turn in enumerate(run.turns) if text in turn.text)])


def hear_out(game):
    pages = []
    while page := game.view.page:
        pages.append(page)
        game.press("a")
    return pages


def test_the_seed_alone_deals_the_world_and_each_of_its_bytes_counts():
    def first_errand(rom, seed, waits=0):
        with Courier(rom, seed) as game:
            for _ in range(waits):
                game.press()
            game.press(*INTRODUCTION, "a")
            return tuple(hear_out(game))

    errands = [first_errand("courier-gba", seed) for seed in (0, 1, 1 << 8, 1 << 16, 1 << 24)]
    assert len(set(errands)) == len(errands)
    assert first_errand("courier", 1 << 24, waits=3) == errands[-1]


@pytest.mark.parametrize("rom", ROMS)
def test_every_mgba_core_runs_it_without_the_logo(rom):
    if len(mgba_libraries()) < 2:
        pytest.skip("needs a second mGBA core, such as Debian's libretro-mgba")
    for library in mgba_libraries():
        with Courier(rom, 1, str(library)) as game:
            game.press(*INTRODUCTION, "a", "a")
            assert game.view.place == "Post Office"
            assert game.view.page == "Folk here trust those who know the right words."


@pytest.mark.parametrize("rom", ROMS)
def test_a_list_of_presses_does_what_they_do_one_at_a_time(rom, solved):
    chance = Random(0)
    start = until(solved(), "so I pick")
    with Courier(rom, 1) as listed, Courier(rom, 1) as singly:
        listed.press(*start)
        singly.press(*start)
        for _ in range(2):
            buttons = chance.choices([*OPPOSITE, "a", "a", "b", "start"], k=40)
            listed.press(*buttons)
            for button in buttons:
                singly.press(button)
            assert listed.progress == singly.progress
            assert listed.view[1:] == singly.view[1:]


@pytest.mark.parametrize("rom", ROMS)
def test_forty_changes_of_room_end_within_their_turn(rom, solved):
    leaving = next(turn for turn in solved().turns if "brings me to" in turn.text)
    out = leaving.buttons[-1]
    with Courier(rom, 1) as game:
        game.press(*presses(solved().turns[: leaving.turn]))
        before = game.progress
        assert game.press(*[OPPOSITE[out], out] * 20).settled
        assert game.progress == before


def test_after_a_wrong_guess_no_other_is_heard(solved):
    with Courier("courier", 1) as game:
        game.press(*until(solved(), "so I pick"))
        stage = game.progress.stage

        game.press("a")  # The cursor starts on "No idea", which is no guess.
        assert hear_out(game)[0].startswith("Get the words")
        game.press("a")
        assert game.view.menu

        game.press("down", "a", "down", "a")
        refusal = hear_out(game)
        assert refusal[0].startswith("Wrong words!")
        game.press("a")
        assert not game.view.menu
        assert hear_out(game) == refusal
        assert game.progress.stage == stage


def test_a_bell_counts_once_and_shows_nothing_of_it(solved):
    with Courier("courier", 1) as game:
        game.press(*until(solved(), "DONG"))
        first, stage = game.view, game.progress.stage
        game.press("a", "a")
        assert (game.view[1:], game.progress.stage) == (first[1:], stage)


def test_the_wood_has_different_rooms_that_look_the_same(solved):
    places, here = {}, "0,0"
    for turn in solved().turns:
        if "Wood. I take" in turn.text:
            places.setdefault(turn.frame, set()).add(here)
        here = turn.text.partition("brings me to ")[2] or here
    assert max(map(len, places.values())) > 1


@pytest.mark.parametrize("rom", ROMS)
def test_a_save_is_continued_only_if_it_is_whole_and_of_this_seed(rom, solved):
    with Courier(rom, 1, "mgba") as game:
        game.press(*until(solved(), "Wood. I take"))
        progress, room = game.progress, game.view.room
        save = checkpoints.unpack(game.checkpoint()).battery[:8192]

    with Courier(rom, 1, save=save) as game:
        assert game.view.shows("to continue")
        game.press("start")
        assert (game.progress, game.view.room) == (progress, room)

    damaged = save[:6] + bytes([save[6] + 1]) + save[7:]
    for seed, ignored in ((2, save), (1, damaged), (0, bytes(8192)), (2**32 - 1, b"\xff" * 8192)):
        with Courier(rom, seed, save=ignored) as game:
            assert game.view.shows("to begin")
            assert game.progress.stage == 0
