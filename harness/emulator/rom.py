"""Finding and reading ROMs."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from harness.common.files import read_bytes, suggestion
from harness.common.user_index import recall, remember
from harness.emulator.bundled import bundled_roms, games_by_player
from harness.emulator.headers import Cartridge, console_of, read_cartridge, what_else
from harness.emulator.interface import RomInfo
from harness.emulator.zips import HEAD_BYTES, Heads, some_of, unzip_one
from harness.errors import InputError

MAX_ROM_BYTES = 32 << 20
ROM_FOLDER = Path("roms")

_ROM_SUFFIXES = (".gb", ".gbc", ".gba")


@dataclass(frozen=True)
class Rom:
    """`data` is the ROM as the user has it."""

    data: bytes = field(repr=False)
    info: RomInfo
    cartridge: Cartridge


def load_rom(name: str) -> Rom:
    """Read a ROM from a file or a zip, or a bundled one by name, and remember where it is."""
    if path := bundled_roms().get(name):
        return rom_from_bytes(read_bytes(path, MAX_ROM_BYTES), path.name, bundled=True)
    path = Path(name)
    if not path.exists():
        choices = [*bundled_roms(), *map(str, _files_in_rom_folder())]
        raise InputError(f"There is no ROM at {name}.{suggestion(name, choices)}")
    rom = _read(path)
    remember("roms", rom.info.sha256, str(path.resolve()))
    return rom


def rom_from_bytes(data: bytes, name: str, *, bundled: bool = False) -> Rom:
    cartridge = read_cartridge(data, name)
    info = RomInfo(
        # A file name need not be valid Unicode, but the record is.
        name=name.encode(errors="replace").decode(),
        sha256=hashlib.sha256(data).hexdigest(),
        console=cartridge.console,
        title=cartridge.title,
        code=cartridge.code,
        bundled=bundled,
    )
    return Rom(data, info, cartridge)


def default_rom(*players: str) -> str:
    """The game of a player that can play only one, or else the one ROM in `roms/`, or else Courier."""
    for player in players:
        if game := games_by_player().get(player):
            return next(iter(game.roms))
    found = [str(path) for path in _files_in_rom_folder() if _is_meant_as_rom(path)]
    if len(found) > 1:
        raise InputError(f"There are several ROMs ({some_of(found)}). Choose one with --rom.")
    return found[0] if found else "courier"


def find_rom(recorded: RomInfo, requested: str | None) -> Rom:
    """The ROM that a run was played on. Its recorded name is only ever shown, never opened."""
    if requested is not None:
        rom = load_rom(requested)
        if rom.info.sha256 != recorded.sha256:
            raise InputError(
                f"{requested} is not the ROM of this run: its SHA-256 is {rom.info.sha256[:16]}..., "
                f"and that of {recorded.name} is {recorded.sha256[:16]}..."
            )
        return rom
    known = recall("roms", recorded.sha256)
    for path in ([Path(known)] if known else []) + _files_in_rom_folder():
        with suppress(InputError):
            if (rom := _read(path)).info.sha256 == recorded.sha256:
                return rom
    raise InputError(
        f"Cannot find {recorded.name} (SHA-256 {recorded.sha256[:16]}...). "
        "Give it with --rom, or put it in roms/."
    )


def _files_in_rom_folder() -> list[Path]:
    return sorted(path for path in ROM_FOLDER.glob("*") if path.is_file() and not path.name.startswith("."))


def _is_meant_as_rom(path: Path) -> bool:
    """A broken ROM counts too, so that its fault is reported instead of Courier being played."""
    if path.suffix.lower() in (*_ROM_SUFFIXES, ".zip", ".7z", ".rar", ".nds"):
        return True
    head = _head(path)
    return head.startswith(b"PK") or console_of(head) is not None


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(HEAD_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _read(path: Path) -> Rom:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Name the ROM itself.")
    # The head is enough to say what else a file is, and a DS ROM may be far over the limit.
    name = path.name
    data = _head(path)
    if console_of(data):
        data = read_bytes(path, MAX_ROM_BYTES)
    elif data.startswith(b"PK"):
        name, data = unzip_one(path, "games", _games_in, MAX_ROM_BYTES)
    return rom_from_bytes(data, name)


def _games_in(heads: Heads) -> list[str]:
    if games := [name for name, head in heads.items() if console_of(head)]:
        return games
    largest, head = heads.popitem() if heads else ("It", b"")
    raise ValueError(f"it holds no game. {largest} {what_else(head)}")
