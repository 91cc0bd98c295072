"""What `game.answer` says that a turn earned."""

from itertools import pairwise
from pathlib import Path

import pytest

import harness
from harness.analysis.scorecard import scorecard
from harness.record.events import Milestone, Number, Trial
from tests.support import habits
from tests.support.courier_player import courier_player
from tests.support.sculpting import decide, turn_of
from tests.support.server import Server


def drive(player, run=None, answers=10**6, **options):
    steps = []
    with harness.start(run, **options) as game:
        while len(steps) < answers and (request := game.request()):
            steps.append(game.answer(player(request)))
    return game.run, steps


def of_kind(run, kind):
    return [event for event in run.events if isinstance(event, kind)]


def rewarded(steps):
    return [(step.turn, step.reward) for step in steps if step.reward]


def retention_trials(seed):
    run = harness.play("scribe", rom="clerk", seed=seed)
    kinds = ("recall", "update", "errand", "incidental")
    return sum(each.kind in kinds and each.lag >= 20 for each in of_kind(run, Trial))


def dawdling(turn, screen, buttons):
    """A pause puts 20 turns between a telling and a question that are not 20 customers apart."""
    return [] if screen and 30 <= turn < 50 else buttons


@pytest.mark.slow
@pytest.mark.parametrize("habit", [habits.guessing(1), dawdling])
def test_the_rewards_of_a_day_come_to_its_retention(habit):
    run, steps = drive(habits.keeper(habit, 200), rom="clerk", seed=1)
    earned = sum(step.reward for step in steps)
    assert earned > 0 and earned / retention_trials(1) == pytest.approx(scorecard(run).retention)
    assert [step.done for step in steps] == [False] * (len(steps) - 1) + [True]
    assert steps[19].turn == 20 and steps[20] == harness.GameStep(0, 20, False)  # The handoff.


@pytest.mark.slow
def test_skipped_customers_earn_what_retention_gives_them():
    def skipping(turn, screen, buttons):
        return buttons and [*buttons, "wait:120", "b"] if turn % 7 == 0 else buttons

    run, steps = drive(habits.keeper(skipping), rom="clerk", seed=1, rule="new", set={"chords": True})
    earned = sum(step.reward for step in steps)
    assert len(of_kind(run, Trial)) < 110
    assert earned > 0 and earned / retention_trials(1) == pytest.approx(scorecard(run).retention)


@pytest.mark.slow
def test_a_run_that_is_taken_up_earns_the_same():
    options = {"rom": "clerk", "seed": 1, "turns": 62}
    _, whole = drive(habits.keeper(habits.guessing(1), 200), **options)
    player = habits.keeper(habits.guessing(1), 200)
    run, first = drive(player, answers=48, **options)
    _, rest = drive(player, run)
    assert rewarded(first) and rewarded(rest) and first + rest == whole


@pytest.mark.slow
def test_a_rewound_repeat_earns_nothing(monkeypatch):
    def sculptor(prompt):
        return decide("rollback", turn=41) if turn_of(prompt) == 55 else decide("pass_through")

    with Server(sculptor) as server:
        monkeypatch.setenv("MOONSHOT_API_KEY", server.env["MOONSHOT_API_KEY"])
        _, steps = drive(
            habits.keeper(habits.abstaining),
            rom="clerk",
            seed=1,
            turns=80,
            sculptor="kimi-k3",
            sculptor_base_url=server.base_url("kimi-k3"),
            sculptor_policy="conservative",
            rewind_game=True,
            max_cost=50,
        )
    turns = {turn for turn, _ in rewarded(steps)}
    assert turns & set(range(42, 56)) and not turns & set(range(56, 70)) and max(turns) >= 70


@pytest.mark.slow
@pytest.mark.parametrize("save", [None, "blank.sav"])
def test_a_milestone_earns_1_unless_the_start_held_it(save):
    Path("blank.sav").write_bytes(bytes(8192))
    run, steps = drive(courier_player, rom="courier", seed=1, turns=15, save=save)
    (reached,) = (each for each in of_kind(run, Milestone) if each.number)
    assert rewarded(steps) == [(reached.turn, 1)]


@pytest.mark.slow
def test_without_milestones_the_first_number_counts():
    number = '[[number]]\nname = "{}"\naddress = 0xC005\nsize = {}\n'
    Path("room.toml").write_text(number.format("room", 1) + number.format("more", 2), encoding="utf-8")
    run, first = drive(courier_player, answers=10, rom="courier", seed=1, turns=30, milestones="room.toml")
    _, rest = drive(courier_player, run)
    rooms = [each for each in of_kind(run, Number) if each.name == "room"]
    gains = [(after.turn, after.value - before.value) for before, after in pairwise(rooms)]
    assert rewarded(rest) and rewarded(first + rest) == gains


def test_a_reask_and_a_game_with_no_referee_earn_nothing():
    with harness.start(rom="courier", turns=1, milestones="none") as game:
        assert game.answer(harness.Reply(text="Hm.")) == harness.GameStep(reward=0, turn=0, done=False)
        assert game.answer(harness.act("a")) == harness.GameStep(reward=0, turn=1, done=True)
