"""The games in `harness/games/`, found by their `game.toml`. Their code is loaded only when it is needed."""

from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from msgspec import Struct

from harness.common.toml import convert, read_toml
from harness.emulator.interface import RomInfo

GAMES = Path(__file__).parents[1] / "games"


class BundledRom(Struct, frozen=True):
    """`turns` is the length of a game that ends by itself."""

    file: str
    turns: int | None = None


class BundledGame(Struct, frozen=True):
    """`roms` are by their name for --rom, and `players`, each "MODULE:CLASS", by their name for --model."""

    folder: str
    roms: dict[str, BundledRom]
    players: dict[str, str] = {}

    def load(self, name: str) -> Any:
        """A module of the game's folder, or "MODULE:NAME"."""
        return resolve_name(f"harness.games.{self.folder}.{name}")


@cache
def bundled_games() -> dict[str, BundledGame]:
    """By the name of their folder."""
    return {
        path.parent.name: convert({**read_toml(path), "folder": path.parent.name}, BundledGame, path)
        for path in sorted(GAMES.glob("*/game.toml"))
    }


def bundled_roms() -> dict[str, Path]:
    games = bundled_games().values()
    return {name: GAMES / game.folder / rom.file for game in games for name, rom in game.roms.items()}


def games_by_player() -> dict[str, BundledGame]:
    return {player: game for game in bundled_games().values() for player in game.players}


def likely_last_turn(rom: RomInfo, limit: int) -> int:
    """A bundled game may end by itself, long before the usual limit."""
    lengths = {each.file: each.turns for game in bundled_games().values() for each in game.roms.values()}
    return min(limit, lengths.get(rom.name) or limit) if rom.bundled else limit
