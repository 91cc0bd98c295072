"""ROMs as users really have them."""

import random
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.emulator.cores import choose_core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import STANDARD_CONTROLS, Step
from harness.emulator.rom import MAX_ROM_BYTES, default_rom, find_rom, load_rom, rom_from_bytes
from harness.errors import InputError
from tests.support.roms import advance_rom, core_for, game_boy_rom, rom_of

GB = game_boy_rom()
OTHER_GB = game_boy_rom(title=b"OTHER")
# A DS header has the Advance's logo at 0xC0, and that logo's checksum at 0x15C.
DS = b"GAME".ljust(0xC0, b"\0") + b"\x24\xff\xae\x51".ljust(0x9C, b"\x01") + b"\x56\xcf" + bytes(4000)


def write(name, data):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return str(path)


def zipped(name, entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(name, "w", method) as archive:
        for entry, data in entries.items():
            archive.writestr(entry, data)
    return name


def refusal(name):
    with pytest.raises(InputError) as caught:
        load_rom(name)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def screens(data, which):
    rom = load_rom(write("game", data))
    with EmulatedGame(rom, core_for(rom, which)) as game:
        return [
            game.step(Step("boot", STANDARD_CONTROLS)),
            game.step(Step("press", STANDARD_CONTROLS, ("a",))),
        ]


@pytest.mark.parametrize("name", ["GAME.GB", "game.gba", "game.zip", "game", "my games/宝可梦 水晶.gbc"])
def test_the_header_decides_not_the_name(name):
    rom = load_rom(write(name, GB))
    assert (rom.data, rom.info.console, rom.info.title, rom.info.name) == (GB, "gb", "PROBE", Path(name).name)


def test_each_console_is_recognised():
    assert rom_of(game_boy_rom(colour=True)).info.console == "gbc"
    assert rom_of(GB[:0x104] + bytes(4) + GB[0x108:]).info.console == "gb"
    info = rom_of(advance_rom(code=b"BPRE")).info
    assert (info.console, info.title, info.code) == ("gba", "PROBE", "BPRE")


@pytest.mark.parametrize("name", ["game.zip", "GAME.ZIP", "game.gb"])
def test_a_zip_gives_the_game_among_its_other_files(name):
    entries = {"readme.txt": b"hello", "__MACOSX/._水晶.bin": GB, "folder/": b"", "folder/水晶.bin": GB}
    rom = load_rom(zipped(name, entries))
    assert rom.info == rom_from_bytes(GB, "水晶.bin").info


@pytest.mark.parametrize("which", ["pyboy", "mgba-0.7"])
def test_a_padded_or_mistranslated_game_boy_rom_plays_as_the_clean_one(which):
    clean = screens(GB, which)
    assert clean[0] != clean[1]
    assert screens(GB + b"\xff" * 100_001, which) == clean
    assert screens(GB[:0x14D] + b"\x00\x12\x34" + GB[0x150:], which) == clean
    assert screens(GB[:0x104] + bytes(4) + GB[0x108:], which)[1].settled


@pytest.mark.parametrize("which", ["pyboy", "mgba-0.7"])
@pytest.mark.parametrize("length", [5000, 16384])
def test_a_short_game_boy_rom_is_whole_if_its_global_checksum_says_so(which, length):
    short = GB[:0x14E] + (sum(GB[:length]) % 65536).to_bytes(2) + GB[0x150:length]
    assert screens(short, which) == screens(GB, which)
    assert "cut short" in refusal(write("cut.gb", short[:0x180]))


def test_a_padded_or_trimmed_advance_rom_plays_as_the_clean_one():
    trimmed = advance_rom()
    clean = screens(trimmed.ljust(1 << 20, b"\xff"), "mgba-0.7")
    assert clean[0] != clean[1]
    assert screens(trimmed, "mgba-0.7") == screens(trimmed.ljust(3 << 20, b"\0"), "mgba-0.7") == clean


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (game_boy_rom(size=2)[:65536], "cut short: it has 65,536 bytes, and its header says 131,072"),
        (b"\x00\x10\x00\xea".ljust(1000, b"\0"), "cut short"),
        (DS, "Nintendo DS"),
        (b"PATCH\x00\x01\x00\x00\x01xEOF", "a patch"),
        (b"UPS1" + bytes(900), "a patch"),
        (b"BPS1" + bytes(900), "a patch"),
        (b"7z\xbc\xaf\x27\x1c" + bytes(900), "Unpack it"),
        (random.Random(0).randbytes(40_000), "no cartridge header"),
        (bytes(40_000), "no cartridge header"),
        (b"PK\x03\x04 cut off", "Cannot unpack"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_rom_gets_one_line_with_the_cause(data, cause):
    assert cause in refusal(write("game.gba", data))


def test_a_zip_without_exactly_one_game_says_what_it_holds():
    assert "several games (a.gb, b.gb)" in refusal(zipped("two.zip", {"a.gb": GB, "b.gb": OTHER_GB}))
    assert "a patch" in refusal(zipped("hack.zip", {"hack.ups": b"UPS1" + bytes(99), "readme": b"hi"}))
    assert "Nintendo DS" in refusal(zipped("ds.zip", {"game.nds": DS}))
    assert "holds no game" in refusal(zipped("empty.zip", {}))


def test_limits_are_enforced():
    too_large = GB.ljust(MAX_ROM_BYTES + 1, b"\0")
    assert "limit of 33,554,432 bytes" in refusal(write("large.gb", too_large))
    assert "limit of 33,554,432 bytes" in refusal(zipped("bomb.zip", {"large.gb": too_large}))
    assert "limit of 1,000 files" in refusal(zipped("many.zip", {str(n): b"" for n in range(1001)}))
    assert "unusual method" in refusal(zipped("bzip.zip", {"game.gb": GB}, zipfile.ZIP_BZIP2))
    assert "Nintendo DS" in refusal(write("large.nds", DS.ljust(MAX_ROM_BYTES + 1, b"\0")))


def test_a_missing_rom_or_a_folder_is_named():
    assert "Did you mean 'courier'?" in refusal("curier")
    assert "is not a file" in refusal(".")


@given(st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_a_damaged_zip_gives_the_rom_or_an_input_error(from_end, junk):
    data = bytearray(Path(zipped("game.zip", {"game.gb": GB})).read_bytes())
    at = max(0, len(data) - from_end)
    data[at : at + len(junk)] = junk
    with suppress(InputError):
        assert load_rom(write("game.zip", data)).data == GB


def test_the_default_is_the_one_rom_in_the_folder():
    assert default_rom() == "courier"
    for name, data in {"README.md": b"# ROMs", "game.sav": bytes(32768), "._game.gb": GB}.items():
        write(f"roms/{name}", data)
    assert default_rom() == "courier"
    only = write("roms/no extension", GB)
    assert default_rom() == only
    write("roms/broken.GBA", b"")
    with pytest.raises(InputError, match=r"several ROMs .*--rom"):
        default_rom()


def test_a_rom_is_found_again_by_its_hash_alone():
    path = write("elsewhere/game.gb", GB)
    info = load_rom(path).info
    assert find_rom(info, None).data == GB

    write(path, OTHER_GB)
    with pytest.raises(InputError, match="Give it with --rom"):
        find_rom(info, None)
    with pytest.raises(InputError, match="is not the ROM of this run"):
        find_rom(info, path)

    write("roms/junk.gb", b"junk")
    zipped("roms/renamed.zip", {"other name.gb": GB})
    assert find_rom(info, None).data == GB


def test_a_recorded_name_is_never_opened():
    write("game.gb", GB)
    with pytest.raises(InputError, match="Cannot find"):
        find_rom(rom_from_bytes(GB, "game.gb").info, None)


def test_nothing_is_read_or_written_beside_a_rom():
    rom = load_rom(write("roms/game.gb", game_boy_rom(kind=0x10)))

    def play():
        with EmulatedGame(rom, choose_core(rom, None)) as game:
            game.step(Step("boot", STANDARD_CONTROLS))
            return game.checkpoint()

    alone = play()
    assert [path.name for path in Path("roms").iterdir()] == ["game.gb"]
    for stray in ("game.gb.ram", "game.gb.rtc", "game.sav"):
        write(f"roms/{stray}", b"\x07" * 32768)
    assert play() == alone
