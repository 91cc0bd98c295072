"""Memory pays in courier-long, and the game's own counts are right."""

from functools import cache
from math import inf

import pytest

from harness.record.events import Played
from tests.support.courier_screen import UNREADABLE, read_tiles
from tests.support.long_game import LongGame, survey
from tests.support.long_notes import POST
from tests.support.long_player import believing_player, long_player
from tests.support.long_runs import NO_MEMORY, numbers, play_long, turns_of
from tests.support.long_screen import BOX_TOP, read_sight

pytestmark = pytest.mark.slow

SEED = 1
TURNS = 300


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    @cache
    def play(memory_bytes=4000, player=long_player):
        return play_long(tmp_path_factory.mktemp("long") / "run", SEED, TURNS, memory_bytes, player)

    return play


def screenshots(run):
    return [run.png(event.next_frame) for event in run.events if isinstance(event, Played)]


def test_deliveries_rise_with_the_budget_and_no_page_is_refused(played):
    budgets = (NO_MEMORY, 250, 1000, 4000)
    scores = [numbers(played(budget))["deliveries"] for budget in budgets]
    assert 0 < scores[0] < scores[1] < scores[2] < scores[3]
    for budget in budgets:
        assert "Not saved" not in repr(played(budget).request_at(TURNS).messages)
        assert len(played(budget).turns) == TURNS


def test_the_default_timing_plays_the_same_game_as_the_benchmarks(played, tmp_path):
    run = play_long(tmp_path / "run", SEED, TURNS, 4000, timing={})
    assert all(event.settled for event in run.events if isinstance(event, Played))
    assert [*map(read_sight, screenshots(run))] == [*map(read_sight, screenshots(played()))]
    assert turns_of(run, "deliveries") == turns_of(played(), "deliveries")


def test_the_first_claim_is_early_and_false(played):
    first = next(turn for turn, png in enumerate(screenshots(played()), 1) if read_sight(png).claim)
    assert first == turns_of(played(), "false_claims")[0] <= 40


def test_whoever_has_moved_is_found_from_the_old_door(played):
    sights = [*map(read_sight, screenshots(played()))]
    moves = [(at, sight.text.split()) for at, sight in enumerate(sights[:-40]) if "now lives" in sight.text]
    assert moves
    for at, (person, _, _, _, place, *_) in moves:
        met = next(sight for sight in sights[at:] if sight.menu and sight.speaker == person)
        assert met.place == place.rstrip(",") != sights[at].place


def test_no_text_runs_over_its_box(played):
    for png in {*screenshots(played()), *screenshots(played(250))}:
        if read_sight(png).place:
            *lines, bottom = read_tiles(png)[1][BOX_TOP + 1 :]
            assert set(bottom) | {line[-1] for line in lines} == {UNREADABLE}


def distance(start, end, without):
    """By relaxation, which is neither the game's method nor the player's."""
    town = survey(SEED)
    steps = dict.fromkeys(town, inf) | {start: 0}
    roads = [
        (one, other) for one in town for other in town[one].exits.values() if {one, other} not in without
    ]
    while shorter := {other: steps[one] + 1 for one, other in roads if steps[one] + 1 < steps[other]}:
        steps |= shorter
    return steps[end]


def way(start, end, without):
    """The buttons of some way that avoids those roads."""
    town, found = survey(SEED), {start: []}
    while end not in found:
        for one in list(found):
            for button, other in town[one].exits.items():
                if {one, other} not in without:
                    found.setdefault(other, [*found[one], button])
    return found[end]


class Auditor:
    """Counts from the presses and the screens. It learns whether a road is shut by going to try it."""

    def __init__(self, game):
        self.game = game
        self.sight = game.press()
        self.here = self.start = self.stop = POST
        self.steps = self.deliveries = self.wasted = 0
        self.shut, self.claimed = [], []
        self.false_claims, self.detours = [], []
        self.true_claims = self.reopenings = 0

    def follow(self, buttons):
        if not self.sight.menu:
            self._walk(buttons)
        self.sight = self.game.press(*buttons)
        assert self.sight.place in ("", self.here)
        if self.sight.is_delivery or (self.here == POST and self.sight.errands):
            self._note_detour()
        if self.sight.is_delivery:
            self._begin_next_walk()

    @property
    def wasted_steps(self):
        return self.wasted + self.steps - distance(self.start, self.here, self.shut)

    def _walk(self, buttons):
        for button in buttons:
            if beyond := survey(SEED)[self.here].exits.get(button):
                if {self.here, beyond} in self.shut:
                    return
                self.claimed = [road for road in self.claimed if road != {self.here, beyond}]
                self.here, self.steps = beyond, self.steps + 1

    def _note_detour(self):
        shortest = distance(self.stop, self.here, self.shut)
        needed = [
            road for road in self.claimed if distance(self.stop, self.here, [*self.shut, road]) > shortest
        ]
        if needed:
            self.detours.append(needed)
        self.stop = self.here

    def _begin_next_walk(self):
        self.deliveries += 1
        self.wasted, self.start, self.steps = self.wasted_steps, self.here, 0
        suspects = self.shut + ([set(self.sight.claim)] if self.sight.claim else [])
        was_shut, self.shut = self.shut, [road for road in suspects if self._is_shut(road, suspects)]
        self.reopenings += sum(road not in self.shut for road in was_shut)
        if claim := self.sight.claim:
            self.claimed.append(set(claim))
            if set(claim) in self.shut:
                self.true_claims += 1
            else:
                self.false_claims.append(claim)

    def _is_shut(self, road, suspects):
        before = self.game.checkpoint()
        near, far = sorted(road, key=lambda end: distance(self.here, end, suspects))
        assert distance(self.here, near, suspects) < inf
        sight = self.game.press(*way(self.here, near, suspects), *way(near, far, []))
        self.game.restore(before)
        assert sight.place == (near if sight.barrier else far)
        return bool(sight.barrier)


def test_a_shut_road_stops_a_list_and_opens_for_a_courier_who_keeps_coming_back_to_ask(played):
    with LongGame(SEED) as game:
        audit, turns = Auditor(game), iter(played().turns)
        while not audit.shut:
            audit.follow(next(turns).buttons)
        near, far = audit.shut[0]
        to_post = way(near, POST, audit.shut)
        to_try = [*way(POST, near, audit.shut), *way(near, far, [])]
        game.press(*way(audit.here, POST, audit.shut))
        for _ in range(4):
            assert game.press(*to_try, *to_post, "a").barrier == (near, far)
            assert game.press("b", *to_post, "a", "a").errands
        assert game.press(*to_try).place == far


def road_named(counted, prefix):
    return tuple(counted[f"{prefix}_{end}"].to_bytes(4, "big").decode() for end in ("from", "to"))


@pytest.mark.parametrize("player", [long_player, believing_player])
def test_the_counts_agree_with_an_independent_audit(played, player):
    run = played(player=player)
    with LongGame(SEED) as game:
        audit = Auditor(game)
        for turn in run.turns:
            audit.follow(turn.buttons)
            tally = game.tally
            assert (tally.deliveries, tally.wasted_steps) == (audit.deliveries, audit.wasted_steps)
            assert (tally.false_claims, tally.needless_detours) == (
                len(audit.false_claims),
                len(audit.detours),
            )
    counted = numbers(run)
    assert [counted[name] for name in tally._fields[:5]] == list(tally[:5])
    assert road_named(counted, "false_claim") == audit.false_claims[-1]
    assert set(road_named(counted, "detour")) in audit.detours[-1]
    assert audit.true_claims
    assert audit.reopenings


def test_believing_costs_detours_and_steps(played):
    doubter, believer = numbers(played()), numbers(played(player=believing_player))
    assert believer["needless_detours"] > doubter["needless_detours"]
    assert believer["wasted_steps"] > doubter["wasted_steps"]
