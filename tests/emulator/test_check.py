import json
from itertools import count
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image

from harness.cli.app import dispatch
from harness.emulator import rom_check as checkup
from harness.emulator.cores import choose_core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import STANDARD_CONTROLS, EmulatorError, Step
from tests.support.command import harness, report
from tests.support.roms import advance_rom, game_boy_rom, rom_of


def failures(monkeypatch, capsys, game_type):
    monkeypatch.setattr(checkup, "EmulatedGame", game_type)
    monkeypatch.setattr(checkup, "LISTS", 0)
    Path("game.gb").write_bytes(game_boy_rom())
    with pytest.raises(SystemExit, match="1"):
        dispatch(["check", "game.gb", "--core", "mgba", "--out", "sheet.png", "--json"])
    found = json.loads(capsys.readouterr().out)
    assert not found["ok"]
    return [finding["name"] for finding in found["findings"] if not finding["passed"]]


def test_courier_passes_and_leaves_a_sheet():
    shown = harness("check", "courier-gba").stdout
    for fact in ("Game Boy Advance", "mGBA 0.7.0", "SRAM, 32,768 bytes", "Clock        none"):
        assert fact in shown
    assert shown.count("ok. ") == 5
    assert len(Image.open("logs/check-courier.gba.png").getcolors()) > 4


def test_a_game_with_a_clock_and_a_save_passes():
    Path("水晶.gbc").write_bytes(game_boy_rom(kind=0x10, colour=True))
    Path("水晶.sav").write_bytes(bytes(32768 + 48))
    found = report("check", "水晶.gbc", "--save", "水晶.sav", "--out", "new/sheet.png")
    assert (found["ok"], found["clock"], found["core"]["name"], found["turns"]) == (True, True, "pyboy", 29)
    assert Path(found["sheet"]) == Path("new/sheet.png")
    assert Path("new/sheet.png").is_file()
    assert Path("水晶.sav").read_bytes() == bytes(32768 + 48)


def test_a_game_that_shows_nothing_fails(monkeypatch):
    monkeypatch.setattr(checkup, "STANDARD_CONTROLS", replace(STANDARD_CONTROLS, settle_max_frames=0))
    # The entry point becomes a jump to itself.
    rom = rom_of(game_boy_rom().replace(b"\x00\xc3\x50\x01", b"\xf3\x76\x18\xfd", 1))
    played, *_ = checkup.RomCheck(rom, choose_core(rom, "mgba"), None).run()
    assert not played.passed
    assert "blank" in played.detail


def test_a_bad_file_is_one_line():
    Path("game.gba").write_bytes(advance_rom()[:100])
    assert harness("check", "game.gba", expect=2).stderr.count("\n") == 1


def test_a_checkpoint_that_does_not_hold_is_caught(monkeypatch, capsys):
    class Slipping(EmulatedGame):
        def restore(self, state):
            super().restore(state)
            self.step(Step("reseed", STANDARD_CONTROLS, seed=1))

    assert failures(monkeypatch, capsys, Slipping) == ["checkpoints"]


def test_a_lost_save_is_caught(monkeypatch, capsys):
    assert failures(monkeypatch, capsys, lambda rom, core, save=None: EmulatedGame(rom, core)) == ["battery"]


def test_a_boot_that_varies_is_caught(monkeypatch, capsys):
    boots = count()

    class Drifting(EmulatedGame):
        def step(self, step):
            return super().step(replace(step, seed=next(boots)) if step.kind == "boot" else step)

    assert failures(monkeypatch, capsys, Drifting) == ["replay"]


def test_a_hang_is_a_finding(monkeypatch, capsys):
    class Hanging(EmulatedGame):
        def checkpoint(self):
            raise EmulatorError("The emulator hung.")

    assert failures(monkeypatch, capsys, Hanging) == ["play"]
    assert Path("sheet.png").is_file()
