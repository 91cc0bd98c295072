import io
from itertools import pairwise
from random import Random
from statistics import mean
from typing import get_args

import pytest
from PIL import Image

import harness
from cartridge import art
from harness.emulator.interface import BUTTONS
from harness.models.scribe.screen import DONT_KNOW, Screen, read_screen
from harness.record import events as ev
from tests.clerk.days import OPENING_SCREENS, day, is_earlier, kept_score, without_memory
from tests.support.command import report

SEEDS = range(4)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_day_has_every_kind_and_its_screens_give_every_answer(seed):
    assert {entry.kind for _, entry in day(seed)} == set(get_args(ev.TrialKind))
    assert mean(is_earlier(*trial) for trial in day(seed)) > 0.5
    assert kept_score(day(seed), 10**6) == 1


def test_the_score_rises_with_the_budget():
    scores = [mean(kept_score(day(seed), budget) for seed in SEEDS) for budget in (0, 250, 500, 1000, 2000)]
    assert all(more > less + 0.03 for less, more in pairwise(scores))


def test_no_habit_does_much_better_than_chance():
    """Four days leave a standard error of 2.5 points, so the benchmark is what holds habits to 5."""
    chance, shares = without_memory(map(day, SEEDS))
    assert max(shares.values()) < chance + 0.08


@pytest.mark.parametrize("rule", ["new", "new-1"])
def test_any_list_of_presses_answers_one_question_of_the_same_day(rule):
    lots = Random(1)

    def masher(request):
        buttons = lots.choices(BUTTONS["gbc"], k=lots.choice([1, 2, 2, 3, 5, 40]))
        return harness.Reply(text="On.") if request.is_handoff else harness.act(*buttons)

    run = harness.play(masher, rom="clerk", seed=1, rule=rule, turns=32)
    trials = [event for event in run.events if isinstance(event, ev.Trial)]
    assert [(trial.turn, trial.number) for trial in trials] == [(n + 2, n) for n in range(1, 31)]
    for trial, (visit, _), turn in zip(trials, day(1), run.turns[2:], strict=False):
        assert read_screen(run.png(turn.frame)).visit == visit
        assert trial.answer == visit.options.get(turn.buttons[0], DONT_KNOW)


def test_the_screen_is_read_at_any_scale_and_another_game_is_not():
    run = harness.play("scribe", rom="clerk", seed=1, turns=3)
    for size in ((160, 144), (400, 360), (1280, 1152)):
        image, file = Image.open(io.BytesIO(run.png(run.turns[2].frame))).convert("RGB"), io.BytesIO()
        image.resize(size, Image.Resampling.NEAREST).save(file, "PNG")
        assert read_screen(file.getvalue()).visit == day(1)[0][0]
    other = harness.play("scribe", rom="courier", turns=1)
    assert read_screen(other.png(other.turns[0].frame)) == Screen()


def test_the_readers_font_is_the_cartridges():
    bundled = art.ART.parents[1] / "harness" / "emulator" / "cartridges" / "clerk.font"
    assert bundled.read_text(encoding="utf-8") == art.glyph_table("clerk/")


@pytest.mark.parametrize("name", ["clerk", "clerk-long"])
def test_an_estimate_is_for_the_length_of_the_day(name):
    customers = {"clerk": len(day(0)), "clerk-long": 1000}[name]
    assert report("estimate", "--model", "kimi-k3", "--rom", name)["turns"] == customers + OPENING_SCREENS
