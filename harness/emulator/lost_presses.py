"""Finding out whether a game loses presses that come in a list.

From one checkpoint, a list is pressed at once and then one at a time. A game that runs on a clock ends on
two pictures even if it loses nothing, so the presses are also made singly with other delays. Only cells on
which all of those agree are evidence.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from harness.emulator.cores import Core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import DIRECTIONS, Controls, Step
from harness.emulator.rom import Rom
from harness.emulator.screenshots import read_png
from harness.emulator.seeds import MAX_IDLE_FRAMES

# Start and A get past most titles.
OPENING: tuple[tuple[str, ...], ...] = (("start",), ("a",), ("a",)) * 2

_CELL = 8
# Idle frames before each turn: enough for a slow game, and primes, to miss the period of any loop.
_DELAYS = (61, 83, 137, 211)
# The share of the cells that must not depend on time, for a list to be judged.
_LEAST_STEADY = 0.9

Cells = np.typing.NDArray[np.uint8]


class _Outcome(NamedTuple):
    cells: Cells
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
    found, controls = PressFindings(), replace(controls, scale=1)
    with EmulatedGame(rom, core, save) as game:
        game.step(Step("boot", controls))
        for buttons in OPENING:
            game.step(Step("press", controls, buttons))
        for buttons in islice(_lists(), count):
            _compare(game, controls, buttons, found)
    return found


def _lists() -> Iterator[tuple[str, ...]]:
    """Walks, every other one with an A at its end, drawn by lot the same way every time."""
    lots = random.Random(0)
    while True:
        yield (lots.choice(DIRECTIONS),) * 4
        yield (*lots.choices(DIRECTIONS, k=3), "a")


def _compare(game: EmulatedGame, controls: Controls, buttons: tuple[str, ...], found: PressFindings) -> None:
    start, before = game.checkpoint(), _cells(game)
    singly = [(button,) for button in buttons]
    single = _play(game, controls, singly, _DELAYS[0])
    game.restore(start)
    # With as much time in all, a clock on the screen reads the same.
    listed = _play(game, controls, [buttons], _DELAYS[0], single.frames)
    found.frames += listed.turn_frames
    if np.array_equal(listed.cells, single.cells):
        found.judged += not np.array_equal(single.cells, before)
        return
    steady, differs = np.ones(len(before), bool), ~_same(listed.cells, single.cells)
    for delay in _DELAYS[1:]:
        game.restore(start)
        other = _play(game, controls, singly, delay)
        steady &= _same(other.cells, single.cells)
        if not (single.settled and other.settled) or steady.mean() < _LEAST_STEADY:
            return
    end = game.checkpoint()
    for delay in _DELAYS[1:]:
        if (steady & differs).any():
            game.restore(start)
            differs &= ~_same(_play(game, controls, [buttons], delay, single.frames).cells, single.cells)
    game.restore(end)
    evidence = np.count_nonzero(steady & differs)
    # Among things that wander, a few cells agree by chance.
    if 2 * evidence > np.count_nonzero(~steady):
        found.lost.append(buttons)
        found.judged += 1
    elif not evidence:
        found.judged += bool((steady & ~_same(single.cells, before)).any())


def _play(
    game: EmulatedGame,
    controls: Controls,
    turns: Sequence[tuple[str, ...]],
    delay: int = 0,
    least_frames: int = 0,
) -> _Outcome:
    """A `reseed` step idles for as many frames as its seed."""
    screens = []
    for buttons in turns:
        game.step(Step("reseed", controls, seed=delay))
        screens.append(game.step(Step("press", controls, buttons)))
    turn_frames = sum(screen.frames for screen in screens)
    frames = turn_frames + delay * len(turns)
    end = max(least_frames, frames + delay)
    while frames < end:
        frames += game.step(Step("reseed", controls, seed=min(end - frames, MAX_IDLE_FRAMES))).frames
    return _Outcome(_cells(game), frames, turn_frames, all(screen.settled for screen in screens))


def _cells(game: EmulatedGame) -> Cells:
    """A row for each cell."""
    pixels = np.asarray(read_png(game.png()).convert("RGB"))
    height, width, _ = pixels.shape
    cells = pixels.reshape(height // _CELL, _CELL, width // _CELL, -1).swapaxes(1, 2)
    return cells.reshape(-1, 3 * _CELL * _CELL)


def _same(one: Cells, other: Cells) -> np.typing.NDArray[np.bool_]:
    return np.asarray((one == other).all(axis=1))
