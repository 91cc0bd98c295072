import gzip
import io
import random
import zipfile
import zlib
from pathlib import Path

import pytest

from harness.emulator.saves import load_save
from harness.errors import InputError
from tests.support.roms import advance_rom, game_boy_rom, rom_of

KIB = 1024
CHIP = random.Random(0).randbytes(128 * KIB)
FOOTER = bytes(range(1, 49))


def loaded(data, rom):
    Path("我的 save.srm").write_bytes(data)
    return load_save(Path("我的 save.srm"), rom_of(rom))


def advance(library):
    return advance_rom(libraries=[library])


@pytest.mark.parametrize(
    ("libraries", "kind", "size"),
    [
        ([b"FLASH1M_V103"], "flash", 128 * KIB),
        ([b"FLASH512_V131"], "flash", 64 * KIB),
        ([b"FLASH_V126"], "flash", 64 * KIB),
        ([b"SRAM_F_V102"], "sram", 32 * KIB),
        ([b"EEPROM_V124"], "eeprom", 8 * KIB),
        ([], "unknown", 0),
        ([b"SRAM_V113", b"FLASH1M_V103"], "unknown", 0),
    ],
)
def test_the_advance_save_type_is_read_from_the_rom(libraries, kind, size):
    cartridge = rom_of(advance_rom(libraries=libraries)).cartridge
    assert (cartridge.save_type, cartridge.save_bytes) == (kind, size)


@pytest.mark.parametrize(
    "extra", [b"", FOOTER, FOOTER[:44], b"\xff" * 96 * KIB, FOOTER.ljust(96 * KIB, b"\0")], ids=len
)
def test_a_game_boy_save_is_the_same_with_any_footer_or_padding(extra):
    assert loaded(CHIP[: 32 * KIB] + extra, game_boy_rom(kind=0x10)) == CHIP[: 32 * KIB]


def test_advance_saves_of_other_emulators():
    flash, sram, eeprom = advance(b"FLASH1M_V103"), advance(b"SRAM_V113"), advance(b"EEPROM_V124")
    assert loaded(CHIP, flash) == loaded(CHIP + FOOTER[:16], flash) == CHIP
    assert loaded(CHIP + b"\xff" * 8 * KIB, flash) == CHIP
    assert loaded(CHIP[: 64 * KIB], flash) == CHIP[: 64 * KIB] + b"\xff" * 64 * KIB
    assert loaded(CHIP[: 32 * KIB] * 2, sram) == CHIP[: 32 * KIB]
    assert loaded(b"\xff" * 128 * KIB + CHIP[: 8 * KIB], eeprom) == CHIP[: 8 * KIB]
    assert loaded(CHIP[:512], eeprom) == CHIP[:512].ljust(8 * KIB, b"\xff")


def test_a_save_that_retroarch_compressed():
    chunks = [zlib.compress(CHIP[at : at + 64 * KIB]) for at in (0, 64 * KIB)]
    header = b"#RZIPv\x01#" + (64 * KIB).to_bytes(4, "little") + len(CHIP).to_bytes(8, "little")
    data = header + b"".join(len(chunk).to_bytes(4, "little") + chunk for chunk in chunks)
    assert loaded(data, advance(b"FLASH1M_V103")) == CHIP
    with pytest.raises(InputError, match="damaged"):
        loaded(data[: len(data) // 2 + 30_000], advance(b"FLASH1M_V103"))


def zipped(entries):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def sharkport(chip, code=b"PRBX"):
    def field(data):
        return len(data).to_bytes(4, "little") + data

    texts = field(b"PROBE") + field(b"01/02/2004") + field(b"Before the last gym")
    game = (b"PROBE".ljust(12, b"\0") + code).ljust(0x1C, b"\0")
    return field(b"SharkPortSave") + b"\0\0\x0f\0" + texts + field(game + chip) + bytes(4)


@pytest.mark.parametrize(
    "data",
    [
        zipped(
            {"read me.txt": b"hello", "game.gba": bytes(5 << 20), "__MACOSX/._a.sav": b"", "x/A.SAV": CHIP}
        ),
        zipped({"battery": CHIP}),
        sharkport(CHIP),
        sharkport(CHIP, b"PRBJ"),
        zipped({"read me.txt": b"hello", "game.sps": sharkport(CHIP)}),
    ],
    ids=["zip", "zip of one file", "sps", "sps of another language", "zipped sps"],
)
def test_a_wrapped_save_is_read(data):
    assert loaded(data, advance(b"FLASH1M_V103")) == CHIP


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"a.sav": CHIP, "b.srm": CHIP}), r"several saves \(a.sav, b.srm\)"),
        (zipped({"BizState 1.0": b"", "Core.bin": CHIP}), "holds no .sav"),
        (zipped({}), "holds no .sav"),
        (zipped({"a.sav": bytes(5 << 20)}), "larger than the limit"),
        (zipped({"a.sav": CHIP})[:-40], "Cannot unpack"),
        (zipped({"a.zip": zipped({"a.sav": CHIP})}), "Unpack it first"),
        (b"7z\xbc\xaf" + bytes(99), "Unpack it first"),
        (sharkport(CHIP)[:70_000], "damaged GameShark"),
        (sharkport(CHIP)[:20], "damaged GameShark"),
        (sharkport(CHIP, b"BPRE"), "of another game"),
        (sharkport(CHIP[: 8 * KIB]), "GameShark save of an EEPROM"),
        (b"ADVSAVEG".ljust(0x430, b"\0") + CHIP, "GameShark SP"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrapped_save_that_cannot_be_read_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        loaded(data, advance(b"FLASH1M_V103"))


def test_both_forms_of_an_mbc2_save_agree():
    rom = game_boy_rom(kind=6, ram=0)
    assert loaded(b"\x21" * 256, rom) == loaded(b"\xf1\xf2" * 256, rom)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(9000), "is a save state"),
        (gzip.compress(CHIP), "is a save state"),
        (b"RASTATE\x01" + CHIP, "is a save state"),
        (CHIP[:50_000] + b"BESS", "is a save state"),
        (b"\x02\x00\x00\x01".ljust(0x61000, b"\0"), "is a save state"),
        (b"\x17".ljust(153_526, b"\0"), "no cartridge holds 153,526 bytes"),
        (CHIP, "holds 131,072 bytes, and the cartridge 32,768"),
        (CHIP[: 8 * KIB], "holds 8,192 bytes, and the cartridge 32,768"),
        (bytes(5 << 20), "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_this_games_save_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        loaded(data, game_boy_rom())


def test_a_cartridge_without_a_battery_takes_no_save():
    with pytest.raises(InputError, match="has no battery"):
        loaded(CHIP[: 8 * KIB], game_boy_rom(kind=0, ram=0))
