"""The questions of a day of Clerk, for a run whose log lacks some: the seed alone decides them."""

from msgspec.structs import replace

from harness.emulator.cores import choose_core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import FIRST_CONTROLS, Step
from harness.emulator.rom import find_rom, rom_from_bytes
from harness.games.clerk.trials import LEDGER, LedgerEntry, entry_of
from harness.record.run import Run
from harness.referee.game_memory import read_memory

# Each press is followed by enough quiet for the next customer to come.
_BRISK = replace(FIRST_CONTROLS, boot_frames=200, hold_frames=4, release_frames=80, settle_max_frames=0)
# The ledger holds the latest 64 answers.
_PRESSES_AT_ONCE = 32

# By ROM and seed: the ledger's entries from customer 1 on, and whether the day ends with them.
_days: dict[tuple[str, int], tuple[list[LedgerEntry], bool]] = {}


def entries_through(run: Run, last: int) -> list[LedgerEntry]:
    """Those of customers 1 to `last`, or to the end of the day if that comes first."""
    key = run.header.rom.sha256, run.header.seed
    entries, is_whole = _days.get(key, ([], False))
    if len(entries) < last and not is_whole:
        entries = _play(run, last)
        _days[key] = entries, len(entries) < last
    return entries[:last]


def _play(run: Run, last: int) -> list[LedgerEntry]:
    info = run.header.rom
    # A run holds its bundled game, which may be an earlier edition.
    rom = (
        rom_from_bytes(run.stored("game", info.sha256[:32]), info.name)
        if info.bundled
        else find_rom(info, None)
    )
    entries: list[LedgerEntry] = []
    with EmulatedGame(rom, choose_core(rom, None)) as game:
        game.step(Step("boot", _BRISK, seed=run.header.seed))
        while (first := len(entries) + 1) <= last:
            game.step(Step("press", _BRISK, ("b",) * _PRESSES_AT_ONCE))
            (ledger,) = read_memory(game, [LEDGER])
            while entry := entry_of(ledger, len(entries) + 1):
                entries.append(entry)
            if len(entries) < first:
                break
    return entries
