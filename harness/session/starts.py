"""Where a run begins: a game at power-on, or a moment of an earlier run."""

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec.structs import replace

from harness.emulator.cores import Core, choose_core, find_core
from harness.emulator.rom import Rom, default_rom, find_rom, load_rom, rom_from_bytes
from harness.emulator.saves import load_save
from harness.errors import InputError
from harness.record.events import Event
from harness.record.header import FORMAT, Ancestor, Header, Setup
from harness.record.run import Run, digest
from harness.record.writer import new_id, versions
from harness.referee.files import table_for, table_for_fork
from harness.session.options import Options
from harness.state import State, load, refuse_imported

# An agent's every command plays the turns since the last checkpoint again.
AGENTS_CHECKPOINT_EVERY = 4


class GameFiles(NamedTuple):
    rom: Rom
    core: Core
    save: bytes | None


@dataclass(frozen=True)
class Start:
    """A fork has its parent's `state`, and the events that a kill may have left `unwritten` in it."""

    game: GameFiles
    milestones: dict[str, Any] | None
    state: State | None = None
    unwritten: tuple[Event, ...] = ()

    @property
    def parent(self) -> Run | None:
        return self.state.run if self.state else None

    @property
    def turn(self) -> int:
        return self.state.turn if self.state else 0

    def header(self, setup: Setup, seed: int | None) -> Header:
        """That of a new run from here."""
        own: dict[str, Any] = {
            "id": new_id(),
            "created": round(time.time(), 3),
            "setup": setup,
            "milestones": self.milestones,
            "versions": versions(),
        }
        if self.state is None:
            rom, core, save = self.game
            return Header(
                format=FORMAT,
                rom=rom.info,
                core=core.info,
                seed=seed or 0,
                player_seed=seed or 0,
                save=None if save is None else digest(save),
                checkpoint_every=AGENTS_CHECKPOINT_EVERY if setup.model.is_agent else core.checkpoint_every,
                **own,
            )
        parent = self.state.run
        forks = self.state.forks
        lineage = parent.header.lineage
        before = [*(each.player_seed for each in lineage), parent.header.player_seed][forks]
        ancestor = Ancestor(
            id=parent.header.id, name=parent.name, turn=self.turn, setup=self.state.setup, player_seed=before
        )
        seed = before if seed is None else seed
        return replace(parent.header, player_seed=seed, lineage=(*lineage[:forks], ancestor), **own)


def power_on(options: Options) -> Start:
    rom = load_rom(options.rom or default_rom(options.model or ""))
    core = choose_core(rom, options.core)
    save = load_save(options.save, rom) if options.save else None
    return Start(GameFiles(rom, core, save), table_for(options.milestones, rom))


def moment_of(parent: Run, turn: int, options: Options) -> Start:
    refuse_altered(parent)
    state = load(parent, turn)
    unwritten = []
    if state.step or state.unheard or state.turn != turn:
        raise InputError(f"{parent.name} has not reached turn {turn}.")
    while state.owed:
        unwritten.append(state.owed[0])
        state.apply(state.owed[0])
    game = game_of(parent, options)
    milestones = table_for_fork(options.milestones, game.rom, parent.header, turn)
    return Start(game, milestones, state, tuple(unwritten))


def game_of(run: Run, options: Options) -> GameFiles:
    """The ROM, core and battery save that a run was played with."""
    refuse_imported(run)
    header = run.header
    if header.core is None:
        raise InputError(f"{run.path} is damaged: its header names no core.")
    if header.rom.bundled and options.rom is None:
        rom = rom_from_bytes(run.stored("game", header.rom.sha256[:32]), header.rom.name, bundled=True)
    else:
        rom = find_rom(header.rom, options.rom)
    core = find_core(header.core, options.core)
    return GameFiles(rom, core, run.stored("game", header.save) if header.save else None)


def refuse_altered(run: Run) -> None:
    refuse_imported(run)
    if not all(setup.intact for setup in run.header.setups):
        raise InputError(f"{run.path} is damaged: its rule or policy no longer has the recorded fingerprint.")
