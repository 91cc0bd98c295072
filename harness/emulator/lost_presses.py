"""Finding out whether a game loses presses that come in a list.

From one checkpoint, a list is pressed at once and then one at a time. A game that runs on a clock ends on
two pictures even if it loses nothing, so the presses are also made singly with other delays. Only cells on
which all of those agree are evidence.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from harness.emulator.cores import Core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import DIRECTIONS, Controls, Step
from harness.emulator.rom import Rom
from harness.emulator.screenshots import Pixels, read_png
from harness.emulator.seeds import MAX_IDLE_FRAMES
from harness.emulator.settling import cut_into_cells

# Start and A get past most titles.
OPENING: tuple[tuple[str, ...], ...] = (("start",), ("a",), ("a",)) * 2

_CELL = 8
# Idle frames before each turn: enough for a slow game, and primes, to miss the period of any loop.
_DELAYS = (61, 83, 137, 211)
# The share of the cells that must not depend on time, for a list to be judged.
_LEAST_STEADY = 0.9


class _Outcome(NamedTuple):
    cells: Pixels
    frames: int
    turn_frames: int
    settled: bool


@dataclass
class PressFindings:
    """`judged` counts the lists whose single presses led to a new picture that did not depend on time."""

    judged: int = 0
    lost: list[tuple[str, ...]] = field(default_factory=list)
    frames: int = 0


def compare_lists(rom: Rom, core: Core, save: bytes | None, controls: Controls, count: int) -> PressFindings:
    """Walks, every other one with an A at its end, drawn by lot the same way every time."""
    found = PressFindings()
    controls = replace(controls, scale=1)
    lots = random.Random(0)
    with EmulatedGame(rom, core, save) as game:
        game.step(Step("boot", controls))
        for buttons in OPENING:
            game.step(Step("press", controls, buttons))
        for place in range(count):
            buttons = (*lots.choices(DIRECTIONS, k=3), "a") if place % 2 else (lots.choice(DIRECTIONS),) * 4
            _compare(game, controls, buttons, found)
    return found


def _compare(game: EmulatedGame, controls: Controls, buttons: tuple[str, ...], found: PressFindings) -> None:
    start = game.checkpoint()
    before = _cells(game)

    def play(turns: Sequence[tuple[str, ...]], delay: int, least_frames: int = 0) -> _Outcome:
        """A `reseed` step idles for as many frames as its seed."""
        game.restore(start)
        screens = []
        for presses in turns:
            game.step(Step("reseed", controls, seed=delay))
            screens.append(game.step(Step("press", controls, presses)))
        turn_frames = sum(screen.frames for screen in screens)
        frames = turn_frames + delay * len(turns)
        end = max(least_frames, frames + delay)
        for at in range(frames, end, MAX_IDLE_FRAMES):
            game.step(Step("reseed", controls, seed=min(end - at, MAX_IDLE_FRAMES)))
        return _Outcome(_cells(game), end, turn_frames, all(screen.settled for screen in screens))

    singly = [(button,) for button in buttons]
    single = play(singly, _DELAYS[0])
    # With as much time in all, a clock on the screen reads the same.
    listed = play([buttons], _DELAYS[0], single.frames)
    found.frames += listed.turn_frames
    changed = single.cells != before
    differs = single.cells != listed.cells
    steady = np.ones(len(before), bool)
    if differs.any():
        for delay in _DELAYS[1:]:
            other = play(singly, delay)
            steady &= other.cells == single.cells
            if not (single.settled and other.settled) or steady.mean() < _LEAST_STEADY:
                return
        end = game.checkpoint()
        for delay in _DELAYS[1:]:
            if (steady & differs).any():
                differs &= play([buttons], delay, single.frames).cells != single.cells
        game.restore(end)
    evidence = np.count_nonzero(steady & differs)
    # Among things that wander, a few cells agree by chance.
    if 2 * evidence > np.count_nonzero(~steady):
        found.lost.append(buttons)
        found.judged += 1
    elif not evidence:
        found.judged += bool((steady & changed).any())


def _cells(game: EmulatedGame) -> Pixels:
    """One value for each cell."""
    pixels = np.asarray(read_png(game.png()).convert("RGBA")).view(np.uint32)[..., 0]
    cells = cut_into_cells(pixels, _CELL)
    return cells.view(f"V{cells[0].nbytes}").ravel()
