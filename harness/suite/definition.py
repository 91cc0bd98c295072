"""What the suite plays. None of it ever changes: another game, budget or seed needs another number."""

import secrets

from harness.emulator.rom import Rom, load_rom
from harness.errors import InputError

NAME = "clerk-1"
GAME = "clerk"
GAME_SHA256 = "cb6990dd78de50001808d3ab8b2317e9052296536e54ac890de0e7e2f4ffd496"
TURNS = 122
BUDGETS = (250, 500, 1000)
SEEDS = range(9001, 9007)
# Fresh seeds run on from one of these, so a result shows where its seeds began.
_FIRST_FRESH_SEEDS = range(1_000_001, 1 << 31, 10)

# For the figure: the retention of two built-in players under `new`, for each budget and seed.
BASELINES = {
    "scribe": {
        250: (0.078, 0.329, 0.207, 0.247, 0.172, 0.317),
        500: (0.427, 0.512, 0.480, 0.414, 0.344, 0.556),
        1000: (0.734, 0.821, 0.803, 0.823, 0.818, 0.788),
    },
    "random": dict.fromkeys(BUDGETS, (0.052, -0.039, -0.010, -0.032, 0.047, -0.101)),
}


def installed_game() -> Rom:
    rom = load_rom(GAME)
    if rom.info.sha256 != GAME_SHA256:
        raise InputError(
            f"The installed {GAME} is not the game of the suite {NAME}. Install the harness again."
        )
    return rom


def fresh_seeds() -> range:
    first = secrets.choice(_FIRST_FRESH_SEEDS)
    return range(first, first + len(SEEDS))


def seeds_around(seed: int) -> range | None:
    """The suite's seeds or the draw of fresh ones that `seed` belongs to, if any."""
    first = seed - (seed - 1) % _FIRST_FRESH_SEEDS.step
    seeds = range(first, first + len(SEEDS)) if first in _FIRST_FRESH_SEEDS else SEEDS
    return seeds if seed in seeds else None
