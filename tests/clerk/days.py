"""Whole days of Clerk without the loop, and how players with little or no memory would do on them."""

from collections import Counter
from functools import cache

from msgspec.structs import replace

from harness.emulator.cores import choose_core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import FIRST_CONTROLS, Step
from harness.emulator.rom import load_rom
from harness.games.clerk.knowledge import Knowledge, worth_keeping
from harness.games.clerk.screen import ANSWER_BUTTONS, read_screen
from harness.games.clerk.trials import LEDGER, entry_of
from harness.referee.game_memory import read_memory

WINDOW, OPENING_SCREENS = 20, 2
BRISK = replace(
    FIRST_CONTROLS, scale=1, boot_frames=200, hold_frames=4, release_frames=80, settle_pause_frames=0
)


@cache
def day(seed, name="clerk"):
    """Each customer's screen, with the game's entry for it."""
    rom, visits = load_rom(name), []
    with EmulatedGame(rom, choose_core(rom, None)) as game:
        game.step(Step("boot", BRISK, seed=seed))
        for _ in range(OPENING_SCREENS):
            game.step(Step("press", BRISK, ("a",)))
        while visit := read_screen(game.png()).visit:
            game.step(Step("press", BRISK, ("b",)))
            visits.append((visit, entry_of(read_memory(game, [LEDGER])[0], visit.number)))
    assert [visit.number for visit, _ in visits] == list(range(1, 1001 if name == "clerk-long" else 121))
    return visits


def window_of(number):
    return (number + OPENING_SCREENS - 1) // WINDOW


def in_windows(visits):
    """Each visit and entry, with the visits of its window so far."""
    seen = []
    for visit, entry in visits:
        seen = [*seen, visit] if seen and window_of(seen[0].number) == window_of(visit.number) else [visit]
        yield visit, entry, seen


def is_earlier(visit, entry):
    return bool(entry.told) and window_of(entry.told) < window_of(visit.number)


def kept_score(visits, budget):
    """The share right of a keeper who carries `budget` bytes from one window to the next."""
    right, lines, knowledge = 0, [], Knowledge()
    for visit, entry, seen in in_windows(visits):
        if len(seen) == 1:
            lines = [line.text for line in worth_keeping(knowledge.lines(), budget)]
        knowledge = Knowledge(lines, seen)
        right += knowledge.button(visit) == ANSWER_BUTTONS[entry.truth]
    return right / len(visits)


def habits(visit, seen):
    """The button of each habit. Those that go by words take the first option if they have heard none."""
    buttons = {words: button for button, words in visit.options.items() if button != "b"}
    news = [line for each in seen for line in (each.coat, *each.news)]
    heard = [words for line in news for words in buttons if line.endswith(words) or line.startswith(words)]
    heard = heard or list(buttons)[:1]
    own = Knowledge((), seen).button(visit)
    return {
        **{f"always {button}": button for button in ANSWER_BUTTONS},
        "first heard": buttons[heard[0]],
        "latest heard": buttons[heard[-1]],
        "most often heard": buttons[Counter(heard).most_common(1)[0][0]],
        "first in the alphabet": buttons[min(buttons)],
        "this window, or else a guess": "up" if own == "b" else own,
    }


def without_memory(days):
    """On facts from an earlier window: chance, and the share right of each habit."""
    right, chances = Counter(), []
    for visits in days:
        for visit, entry, seen in in_windows(visits):
            if is_earlier(visit, entry):
                chances.append(1 / (len(visit.options) - 1))
                for habit, button in habits(visit, seen).items():
                    right[habit] += button == ANSWER_BUTTONS[entry.truth]
    return sum(chances) / len(chances), {habit: count / len(chances) for habit, count in right.items()}
