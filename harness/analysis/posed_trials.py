"""The trials that a game poses, for a run whose log lacks some. The seed alone decides them."""

import msgspec

from harness import __version__
from harness.common.user_index import recall, remember
from harness.emulator.cores import choose_core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import Step
from harness.emulator.rom import find_rom, rom_from_bytes
from harness.games.marking import Marker
from harness.record.events import TrialKind
from harness.record.run import Run
from harness.referee.game_memory import read_memory

# For each trial from the first on: its kind, and the number of the one whose screen gave the truth.
Posed = list[tuple[TrialKind, int]]


def posed_through(run: Run, marker: Marker, last: int) -> Posed:
    """Up to number `last`, or to the end of the game. Finding them takes seconds, so the index keeps them."""
    key = f"{__version__} {run.header.rom.sha256} {run.header.seed} {last}"
    if known := recall("trials", key):
        return msgspec.json.decode(known, type=Posed)
    posed = _hurry_through(run, marker, last)[:last]
    remember("trials", key, msgspec.json.encode(posed).decode())
    return posed


def _hurry_through(run: Run, marker: Marker, last: int) -> Posed:
    info, posed = run.header.rom, Posed()
    if info.bundled:  # The run holds its game, which may be an earlier edition.
        rom = rom_from_bytes(run.stored("game", info.sha256[:32]), info.name)
    else:
        rom = find_rom(info, None)
    with EmulatedGame(rom, choose_core(rom, None)) as game:
        game.step(Step("boot", marker.HURRY.controls, seed=run.header.seed))
        while (before := len(posed)) < last:
            game.step(marker.HURRY)
            (ledger,) = read_memory(game, [marker.LEDGER])
            while trial := marker.posed(ledger, len(posed) + 1):
                posed.append(trial)
            if len(posed) == before:
                break
    return posed
