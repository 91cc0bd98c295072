import io
from collections import Counter
from itertools import pairwise
from random import Random
from statistics import mean
from typing import get_args

import pytest
from PIL import Image

import harness
from cartridge import art
from harness.emulator.bundled import GAMES
from harness.emulator.interface import BUTTONS
from harness.games.clerk.screen import ANSWER_BUTTONS, OfficeScreen, read_screen
from harness.record import events as ev
from tests.clerk.days import OPENING_SCREENS, day, is_earlier, kept_score, without_memory
from tests.support.command import report

SEEDS = range(4)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_day_has_every_kind_and_its_screens_give_every_answer(seed):
    assert {entry.kind for _, entry in day(seed)} == set(get_args(ev.TrialKind))
    assert mean(is_earlier(*trial) for trial in day(seed)) > 0.5
    assert kept_score(day(seed), 10**6) == 1


def beliefs(visits):
    """For each question on goods: the goods, the true carrier, the notices, and the sightings so far."""
    heard = []
    for visit, entry in visits:
        heard += [line.split() for line in visit.news]
        if entry.kind == "belief":
            notices, seen = (
                [words[-1] for words in heard if words[:2] == [label, visit.subject]]
                for label in ("NOTICE", "SEEN")
            )
            yield visit.subject, visit.options[ANSWER_BUTTONS[entry.truth]], notices, Counter(seen)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "name"),
    [*((seed, "clerk") for seed in SEEDS), pytest.param(0, "clerk-long", marks=pytest.mark.slow)],
)
def test_a_belief_is_what_was_clearly_seen_most_and_half_of_the_notices_are_true(seed, name):
    asked = list(beliefs(day(seed, name)))
    for _, truth, notices, seen in asked:
        assert (len(notices), seen[truth], seen.total()) == (1, 3, 4)
    assert len({goods for goods, *_ in asked}) >= max(5, len(asked) / 2)
    news = [line.split() for visit, _ in day(seed, name) for line in visit.news]
    sightings = Counter((words[1], words[-1]) for words in news if words[0] == "SEEN")
    notices = [(words[1], words[-1]) for words in news if words[0] == "NOTICE"]
    assert len(dict(notices)) == len(notices) >= 8
    are_true = [sightings[notice] == 3 for notice in notices[: 8 if name == "clerk" else 66]]
    assert mean(are_true) == 0.5


def test_the_star_has_one_colour():
    palettes = {name: colours for name, *colours in next(art.blocks("clerk/palettes"))[1]}
    assert len({palettes[name][art.MARKS.index("+")] for name in ("paper", "sign", "ask", "foot")}) == 1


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
        assert trial.answer == visit.options.get(turn.buttons[0], "Don't know")


def test_the_screen_is_read_at_any_scale_and_another_game_is_not():
    run = harness.play("scribe", rom="clerk", seed=1, turns=3)
    for size in ((160, 144), (400, 360), (1280, 1152)):
        image, file = Image.open(io.BytesIO(run.png(run.turns[2].frame))).convert("RGB"), io.BytesIO()
        image.resize(size, Image.Resampling.NEAREST).save(file, "PNG")
        assert read_screen(file.getvalue()).visit == day(1)[0][0]
    other = harness.play("scribe", rom="courier", turns=1)
    assert read_screen(other.png(other.turns[0].frame)) == OfficeScreen()


def test_the_readers_font_is_the_cartridges():
    bundled = GAMES / "clerk" / "clerk.font"
    assert bundled.read_text(encoding="utf-8") == art.glyph_table("clerk/")


@pytest.mark.parametrize("name", ["clerk", "clerk-long"])
def test_an_estimate_is_for_the_length_of_the_day(name):
    customers = {"clerk": len(day(0)), "clerk-long": 1000}[name]
    assert report("estimate", "--model", "kimi-k3", "--rom", name)["turns"] == customers + OPENING_SCREENS
