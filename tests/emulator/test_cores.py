import _ctypes
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from harness.emulator import cores
from harness.emulator.cores import choose_core, find_core
from harness.errors import InputError
from tests.support.roms import advance_rom, game_boy_rom, mgba_library, rom_of

CLOCK_PORTS = b"".join(port.to_bytes(4, "little") for port in (0x080000C4, 0x080000C6, 0x080000C8))


@pytest.fixture
def installed(monkeypatch):
    def install(*which):
        libraries = [mgba_library(each) for each in which]
        monkeypatch.setattr(cores, "mgba_libraries", lambda: libraries)

    return install


def test_the_default_follows_the_cartridge():
    assert choose_core(rom_of(game_boy_rom()), None).info.name == "pyboy"
    assert choose_core(rom_of(game_boy_rom(kind=0x10)), None).info.name == "pyboy"
    assert choose_core(rom_of(advance_rom()), None).path == mgba_library("mgba-0.7").resolve()
    assert choose_core(rom_of(game_boy_rom()), "mGBA").info.version.startswith("0.7.0")
    assert choose_core(rom_of(game_boy_rom(kind=0x22)), None).info.name == "mgba"


@pytest.mark.parametrize("code", [b"BPRE", b"BPRJ", b"BPGE"])
def test_firered_and_its_translations_play_on_the_default_core(installed, code):
    installed("mgba-0.7")
    rom = rom_of(advance_rom(code=code, pokemon=b"red", libraries=[b"FLASH1M_V103"]))
    assert choose_core(rom, None).info.version.startswith("0.7.0")


@pytest.mark.parametrize(
    "make",
    [
        lambda: advance_rom(code=b"BPEE"),
        lambda: advance_rom(code=b"AXVJ"),
        lambda: advance_rom(code=b"BPRE", pokemon=b"red", libraries=[b"SIIRTC_V001"]),
        lambda: advance_rom(code=b"BPRE", pokemon=b"red", libraries=[CLOCK_PORTS]),
        lambda: game_boy_rom(kind=0x10),
    ],
    ids=["emerald", "ruby", "hack with the library", "hack with its own code", "crystal"],
)
def test_a_game_with_a_clock_gets_a_core_that_pins_it_or_is_refused(installed, make):
    rom, old = rom_of(make()), str(mgba_library("mgba-0.7"))
    installed("mgba-0.7", "mgba-new")
    assert choose_core(rom, "mgba").path == mgba_library("mgba-new").resolve()
    installed("mgba-0.7")
    for requested in ("mgba", old):
        with pytest.raises(InputError, match=r"real-time clock.*apt install libretro-mgba"):
            choose_core(rom, requested)


def test_without_the_wheel_game_boy_games_play_and_an_advance_rom_gets_the_steps(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_retro", None)
    monkeypatch.setattr(cores, "_USUAL_FOLDERS", ["retroarch"])
    assert choose_core(rom_of(game_boy_rom()), None).info.name == "pyboy"
    with pytest.raises(InputError, match=r"libretro-mgba.*RetroArch.*--core PATH"):
        choose_core(rom_of(advance_rom()), None)


def test_without_the_wheel_a_system_core_is_found(monkeypatch):
    system = mgba_library("mgba-new")
    monkeypatch.setitem(sys.modules, "stable_retro", None)
    assert choose_core(rom_of(advance_rom()), None).path == system.resolve()


def test_a_wrong_core_is_named():
    Path("junk.so").write_bytes(b"junk" * 100)
    for requested, cause in {
        "pyboy": "does not emulate Game Boy Advance",
        "mgab": "Did you mean 'mgba'",
        "junk.so": "not a libretro core",
        getattr(_ctypes, "__file__", sys.executable): "not a libretro core",
    }.items():
        with pytest.raises(InputError, match=cause):
            choose_core(rom_of(advance_rom()), requested)


def test_a_core_is_found_again_by_its_hash(installed):
    own = Path(shutil.copy(mgba_library("mgba-new"), "my 核心.so"))
    installed("mgba-0.7")
    played = choose_core(rom_of(advance_rom()), own.name)
    assert find_core(played.info, None) == played
    own.unlink()
    assert find_core(played.info, None).info.version.startswith("0.7.0")


def test_a_missing_core_gives_way_to_one_that_can_read_its_checkpoints(installed):
    installed("mgba-0.7", "mgba-new")
    new = choose_core(rom_of(advance_rom()), str(mgba_library("mgba-new")))
    assert find_core(replace(new.info, sha256="0" * 64, version="0.10.99"), None) == new


def test_a_run_cannot_change_emulator():
    with pytest.raises(InputError, match="played on pyboy"):
        find_core(choose_core(rom_of(game_boy_rom()), None).info, "mgba")


def test_the_parent_loads_nothing_heavy():
    mgba_library("mgba-0.7")
    script = """
import sys
from harness.emulator import bundled, cores, game, interface, rom, saves
for name in bundled.bundled_roms():
    courier = rom.load_rom(name)
    with game.EmulatedGame(courier, cores.choose_core(courier, None)) as playing:
        playing.step(interface.Step("boot", interface.STANDARD_CONTROLS))
        playing.png()
print(*{"numpy", "PIL", "pyboy", "stable_retro", "ctypes"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""
