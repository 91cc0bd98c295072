"""The promises of courier-long, on the real cores."""

from random import Random

import pytest

from harness.emulator.interface import BUTTONS, DIRECTIONS
from tests.support.long_game import OPENING, LongGame, survey
from tests.support.long_notes import OPPOSITE, POST, routes_from

pytestmark = pytest.mark.slow


def ways(seed, start, shut=()):
    return routes_from(start, {place: sight.exits for place, sight in survey(seed).items()}, shut)


def choosing(sight, good):
    return ["down"] * (sight.menu.index(good) + 1) + ["a"]


def knock_for_first_errand(game):
    good, person, place, _ = game.press(*OPENING).errands[0]
    sight = game.press(*ways(1, POST)[place], "a")
    assert (sight.place, sight.speaker) == (place, person)
    return sight, good


@pytest.mark.parametrize("seed", [0, 1, 2**32 - 1])
def test_the_town_hangs_together_with_any_short_road_shut(seed):
    town = survey(seed)
    roads = [(place, *road) for place, sight in town.items() for road in sight.exits.items()]
    short = {frozenset((one, other)) for one, _, other in roads if town[one].district != town[other].district}
    assert (len(town), len(short)) == (63, 12)
    assert all(town[other].exits[OPPOSITE[button]] == one for one, button, other in roads)
    assert all(len(ways(seed, POST, {road})) == len(town) for road in short)
    names = [name for sight in town.values() for name in sight.door]
    assert len(set(names)) == len(names) == 62 * 4


def test_the_seed_alone_deals_the_world_on_either_core():
    def opening(seed, core=None, waits=0):
        with LongGame(seed, core) as game:
            for _ in range(waits):
                game.press()
            return game.press(*OPENING)

    sights = [opening(seed) for seed in (0, 1, 1 << 8, 1 << 16, 1 << 24)]
    assert len({sight.text for sight in sights}) == len(sights)
    assert opening(1 << 24, "mgba", waits=3) == sights[-1]


def test_start_explains_the_game_again_at_any_place():
    with LongGame(1) as game:
        first_pages = [game.press("start").text, game.press("a").text]
        button, _ = game.press("a").exits.copy().popitem()
        place = game.press(button)
        assert "START: how to play" in place.text
        assert [game.press("start").text, game.press("a").text] == first_pages
        assert first_pages[0].startswith("HOW TO PLAY")
        assert game.press("a") == place


def test_a_list_of_presses_does_what_they_do_one_at_a_time():
    chance = Random(0)
    with LongGame(1) as listed, LongGame(1) as singly:
        sight, good = knock_for_first_errand(listed)
        knock_for_first_errand(singly)
        buttons = choosing(sight, good)
        for _ in range(4):
            buttons += chance.choices([*BUTTONS["gbc"], *DIRECTIONS * 3], k=40 - len(buttons))
            assert listed.press(*buttons) == [singly.press(button) for button in buttons][-1]
            assert listed.tally == singly.tally
            buttons = []
        assert listed.tally.deliveries


def test_a_wrong_parcel_costs_a_walk_to_the_post_which_then_names_only_the_district():
    with LongGame(1) as game:
        menu, good = knock_for_first_errand(game)
        assert "Knock again" in game.press("a").text
        game.press("a", *choosing(menu, next(other for other in menu.menu if other != good)))
        assert "ask at the Post" in game.press("a").text
        listed = game.press(*ways(1, menu.place)[POST], "a").errands
        assert (good, menu.speaker, "", menu.district) in listed
        assert game.tally.deliveries == 0
        assert game.press(*ways(1, POST)[menu.place], "a", *choosing(menu, good)).is_delivery
        assert game.tally.deliveries == 1


def test_a_finished_errand_is_unmarked_and_each_walk_back_to_it_counts_once():
    with LongGame(1) as game:
        menu, good = knock_for_first_errand(game)
        button = next(iter(game.press(*choosing(menu, good)).exits))
        assert game.press("b") == survey(1)[menu.place]
        assert "already" in game.press("a").text
        assert game.tally.finished_errands_walked_to == 0
        for walks in (1, 2):
            game.press(button, OPPOSITE[button], "a", "a")
            assert game.tally.finished_errands_walked_to == walks


def test_knocking_everywhere_and_guessing_does_not_pay():
    chance = Random(0)
    with LongGame(1) as game:
        game.press(*OPENING)
        for _ in range(100):
            game.press(*chance.choices([*DIRECTIONS, "a"], k=39), "b")
        # A player with no memory that reads the screen makes about eight.
        assert game.tally.deliveries <= 4
