"""Where a study's runs begin: each game from power-on or a save, or each moment of an earlier run."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness.emulator.cores import choose_core
from harness.emulator.interface import CoreInfo, RomInfo
from harness.emulator.rom import default_rom, load_rom
from harness.emulator.saves import load_save
from harness.record.header import Header
from harness.record.locate import LOGS, find_moment, run_folders
from harness.record.manifest import Conditions
from harness.record.run import EVENTS, Run, digest
from harness.referee.files import table_for, table_for_fork
from harness.session.launch import game_of, state_to_fork
from harness.session.options import Options
from harness.state import State
from harness.sweeps.study import Study


@dataclass(frozen=True)
class Start:
    """`rom` is what --rom would be given, and `state` is that of the parent at the fork."""

    name: str
    game: RomInfo
    rom: str | None
    conditions: Conditions
    state: State | None = None

    @property
    def parent(self) -> Run | None:
        return self.state.run if self.state else None

    @property
    def turn(self) -> int:
        return self.state.turn if self.state else 0


def find_starts(study: Study) -> list[Start]:
    if study.moments:
        return [_fork(*_find_moment(moment), study) for moment in study.moments]
    return [
        _new_game(name, study.options)
        for name in study.roms or [default_rom(*(each.name for each in study.players))]
    ]


def game_conditions(header: Header) -> Conditions:
    moment = (header.lineage[-1].id, header.lineage[-1].turn) if header.lineage else None
    return _conditions(header.rom, header.core, header.save, header.milestones, moment)


def short(value: object, digits: int = 8) -> str:
    return digest(msgspec.json.encode(value, order="sorted"))[:digits]


def _find_moment(moment: str) -> tuple[Run, int]:
    """`latest` passes over the forks that sweeps have made, so that the same command finds the same run."""
    name, at, turn = moment.partition("@")
    if name == "latest":
        folders = [
            folder
            for folder in run_folders()
            if (folder / EVENTS).exists() and (folder.parent == LOGS or not Run(folder).header.lineage)
        ]
        if folders:
            moment = f"{max(folders, key=lambda folder: (folder / EVENTS).stat().st_mtime_ns)}{at}{turn}"
    return find_moment(moment)


def _new_game(name: str, options: Options) -> Start:
    rom = load_rom(name)
    save = digest(load_save(options.save, rom)) if options.save else None
    core, table = choose_core(rom, options.core).info, table_for(options.milestones, rom)
    return Start(Path(name).stem, rom.info, name, _conditions(rom.info, core, save, table, None))


def _fork(parent: Run, turn: int, study: Study) -> Start:
    """Here --rom only says where the parents' games are."""
    header, state = parent.header, state_to_fork(parent, turn)[0]
    own = [name for name in study.roms if load_rom(name).info.sha256 == header.rom.sha256]
    name = next(iter(own or study.roms), None)
    rom, _, _ = game_of(parent, replace(study.options, rom=name))
    table = table_for_fork(study.options.milestones, rom, header, turn)
    conditions = _conditions(header.rom, header.core, header.save, table, (header.id, turn))
    return Start(f"from-{header.id[:6]}-{turn}", header.rom, name, conditions, state)


def _conditions(
    rom: RomInfo, core: CoreInfo | None, save: str | None, table: object, moment: tuple[str, int] | None
) -> Conditions:
    return {
        "ROM": rom.sha256[:16],
        "core": core.name if core else "unknown",
        "core version": core.version if core else "unknown",
        "save": save[:16] if save else "none",
        "start": f"turn {moment[1]} of run {moment[0][:16]}" if moment else "power-on",
        "milestone file": short(table) if table else "none",
    }
