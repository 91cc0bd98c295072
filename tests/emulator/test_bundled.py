"""A new bundled game is one folder, tried on a copy of the package with the manual's own example."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness.emulator.bundled import GAMES
from harness.emulator.rom import load_rom
from harness.errors import InputError
from harness.referee.files import choose_file
from tests.support.roms import GB_PRESSES, game_boy_rom, rom_of

PLAYER = """
from harness.models.interface import Reply, ToolCall

class Tapper:
    def ask(self, request, body, supervisor):
        return Reply(calls=(ToolCall("tap", request.tools[0].name, '{"buttons": ["a"]}'),), cost_usd=0.0)

    def close(self):
        pass
"""
REFEREE = f"""
name = "Dots"
consoles = ["gb"]
titles = ["{rom_of(game_boy_rom()).info.title}"]
[[milestone]]
name = "Tapped thrice"
when = [{{ address = {GB_PRESSES}, at_least = 3 }}]
final = true
"""


def in_the_copy(*arguments):
    command, env = [sys.executable, "-m", "harness", *arguments], os.environ | {"PYTHONPATH": str(Path.cwd())}
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout


@pytest.mark.slow
def test_a_folder_brings_its_rom_player_referee_and_length():
    manual = (GAMES.parents[1] / "docs/games.md").read_text(encoding="utf-8")
    folder = shutil.copytree(GAMES.parent, Path("harness")) / "games/dots"
    (folder / "referee").mkdir(parents=True)
    (folder / "dots.gb").write_bytes(game_boy_rom())
    (folder / "game.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    (folder / "__init__.py").touch()
    (folder / "player.py").write_text(PLAYER, encoding="utf-8")
    (folder / "referee/dots.toml").write_text(REFEREE, encoding="utf-8")

    in_the_copy("--model", "tapper", "--out", "run")
    assert "3 turns" in in_the_copy("replay", "run")
    assert json.loads(Path("run/events.jsonl").read_bytes().splitlines()[-1])["outcome"] == "won"
    assert json.loads(in_the_copy("estimate", "--model", "random", "--rom", "dots", "--json"))["turns"] == 50


def test_no_code_lies_outside_a_package_where_the_import_contract_would_not_see_it():
    folders = {path.parent for path in GAMES.rglob("*.py")}
    assert GAMES / "clerk" in folders and all((folder / "__init__.py").is_file() for folder in folders)


@pytest.mark.parametrize("name", ["courier", "os", "../clerk", ""])
def test_trials_can_name_only_a_bundled_game_that_has_them(name):
    Path("mine.toml").write_text(f'trials = "{name}"\n[[number]]\nname = "n"\naddress = 0xC000', "utf-8")
    with pytest.raises(InputError, match="no bundled game of that name has trials"):
        choose_file(Path("mine.toml"), load_rom("clerk"))
