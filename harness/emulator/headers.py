"""What a ROM says about its cartridge: the console, the battery save and the clock."""

import re
from typing import Literal

from msgspec import Struct

from harness.emulator.interface import Console
from harness.errors import InputError

KIB = 1024
SaveType = Literal["none", "unknown", "sram", "mbc2", "eeprom", "flash"]

GB_LOGO_AT = 0x104
GB_LOGO_START = bytes.fromhex("ceed6666")
GB_CARTRIDGE_TYPE = 0x147
GB_ROM_SIZE = 0x148
GB_RAM_SIZE = 0x149
GB_CHECKSUM = 0x14D
GB_RAM_BYTES = {0: 0, 1: 2 * KIB, 2: 8 * KIB, 3: 32 * KIB, 4: 128 * KIB, 5: 64 * KIB}
_GB_GLOBAL_CHECKSUM = slice(0x14E, 0x150)
_GB_BATTERY_TYPES = {0x03, 0x06, 0x09, 0x0D, 0x0F, 0x10, 0x13, 0x1B, 0x1E, 0x20, 0x22, 0xFC, 0xFD, 0xFE, 0xFF}
_GB_CLOCK_TYPES = {0x0F, 0x10, 0xFD, 0xFE}
_MBC2_WITH_BATTERY = 0x06

# Nintendo's save libraries leave their names in the ROM, which has no other word on the matter.
_GBA_SAVE_LIBRARIES: dict[bytes, tuple[SaveType, int]] = {
    b"EEPROM": ("eeprom", 8 * KIB),
    b"SRAM": ("sram", 32 * KIB),
    b"SRAM_F": ("sram", 32 * KIB),
    b"FLASH": ("flash", 64 * KIB),
    b"FLASH512": ("flash", 64 * KIB),
    b"FLASH1M": ("flash", 128 * KIB),
}
_GBA_CLOCK_LIBRARY = b"SIIRTC_V"
# Ruby, Sapphire, Emerald, the three Boktai games, Rockman EXE 4.5 and Sennen Kazoku, in any language.
_GBA_CLOCK_CODES = ("AXV", "AXP", "BPE", "U3I", "U32", "U33", "BR4", "BKA")
_GBA_CLOCK_PORTS = [address.to_bytes(4, "little") for address in (0x080000C4, 0x080000C6, 0x080000C8)]

ZIPS = (b"PK\x03\x04", b"PK\x05\x06")
ARCHIVES = (*ZIPS, b"7z\xbc\xaf", b"Rar!")
_GZIP = b"\x1f\x8b"
_PATCHES = (b"PATCH", b"UPS1", b"BPS1", b"\xd6\xc3\xc4")


class Cartridge(Struct, frozen=True, kw_only=True):
    """`save_bytes` is 0 where the save type is `none` or `unknown`."""

    console: Console
    title: str
    code: str
    save_type: SaveType
    save_bytes: int
    has_clock: bool


def console_of(data: bytes) -> Console | None:
    """Either mark of a Game Boy ROM will do: translations break the checksum, homebrew omits the logo."""
    if len(data) > GB_CHECKSUM and (
        data.startswith(GB_LOGO_START, GB_LOGO_AT)
        or (data[GB_CHECKSUM] == gb_checksum(data) and data[GB_ROM_SIZE] <= 8 and data[GB_RAM_SIZE] <= 5)
    ):
        return "gbc" if data[0x143] & 0x80 else "gb"
    # An Advance ROM opens with an ARM branch, and has the fixed byte unless its logo was left blank.
    if len(data) >= 0xC0 and data[3] == 0xEA and (data[0xB2] == 0x96 or not any(data[4:0xA0])):
        return "gba"
    return None


def read_cartridge(data: bytes, name: str) -> Cartridge:
    console = console_of(data)
    if console is None:
        raise InputError(f"{name} {what_else(data)}")
    return _advance(data, name) if console == "gba" else _game_boy(data, name, console)


def gb_checksum(data: bytes | bytearray) -> int:
    return -sum(byte + 1 for byte in data[0x134:GB_CHECKSUM]) % 256


def chip_image(rom: bytes, console: Console) -> bytes:
    """The ROM at the size of a real chip, whether the file was padded or trimmed."""
    size = 1 << (len(rom) - 1).bit_length()
    if console == "gba":
        # mGBA can take anything that would fit in work RAM for a multiboot image.
        size = max(size, 512 * KIB)
    elif not rom[_declared_bytes(rom) :].strip(b"\x00\xff"):
        size = _declared_bytes(rom)
    return rom[:size].ljust(size, b"\xff")


def _declared_bytes(data: bytes) -> int:
    return 32 * KIB << data[GB_ROM_SIZE] if data[GB_ROM_SIZE] <= 8 else 32 * KIB


def what_else(data: bytes) -> str:
    if not data:
        return "is empty."
    if data.startswith(_PATCHES):
        return "is a patch, not a ROM. Apply it to the game it was made for."
    if data.startswith((*ARCHIVES, _GZIP)):
        return "is an archive that cannot be read. Unpack it first."
    if data.startswith(b"\x56\xcf", 0x15C):
        return "is a Nintendo DS ROM. Only Game Boy, Color and Advance games can be played."
    return "is not a Game Boy, Color or Advance ROM: it has no cartridge header."


def _game_boy(data: bytes, name: str, console: Console) -> Cartridge:
    if len(data) < (declared := _declared_bytes(data)) and not _sums_as_whole(data):
        raise InputError(
            f"{name} is cut short: it has {len(data):,} bytes, and its header says {declared:,}."
        )
    kind = data[GB_CARTRIDGE_TYPE]
    size = GB_RAM_BYTES.get(data[GB_RAM_SIZE], 0) if kind in _GB_BATTERY_TYPES else 0
    save: tuple[SaveType, int] = ("sram", size) if size else ("none", 0)
    if kind == _MBC2_WITH_BATTERY:
        save = ("mbc2", 512)
    return Cartridge(
        console=console,
        title=_text(data[0x134:0x144]),
        code="",
        save_type=save[0],
        save_bytes=save[1],
        has_clock=kind in _GB_CLOCK_TYPES,
    )


def _sums_as_whole(data: bytes) -> bool:
    """Some linkers leave out the unused end of the chip, and take the global checksum of what is left."""
    stated = data[_GB_GLOBAL_CHECKSUM]
    summed = (sum(data) - sum(stated)) % 65536
    return len(data) > _GB_GLOBAL_CHECKSUM.stop and summed == int.from_bytes(stated)


def _advance(data: bytes, name: str) -> Cartridge:
    if 8 + 4 * int.from_bytes(data[:3], "little", signed=True) >= len(data):
        raise InputError(f"{name} is cut short: its first instruction jumps past its end.")
    code = _text(data[0xAC:0xB0])
    named = b" ".join(data[at.start() - 8 : at.end()] for at in re.finditer(rb"_V(?=\d\w\w)", data))
    saves = {save for library, save in _GBA_SAVE_LIBRARIES.items() if library + b"_V" in named}
    save_type, save_bytes = saves.pop() if len(saves) == 1 else ("unknown", 0)
    # mGBA gives every altered Pokémon game a clock, but only some hacks have code that reads it.
    is_pokemon = data.startswith(b"pokemon ", 0x108)
    hack_with_clock = is_pokemon and (_GBA_CLOCK_LIBRARY in named or _addresses_clock_ports(data))
    return Cartridge(
        console="gba",
        title=_text(data[0xA0:0xAC]),
        code=code,
        save_type=save_type,
        save_bytes=save_bytes,
        has_clock=code.startswith(_GBA_CLOCK_CODES) or hack_with_clock,
    )


def _addresses_clock_ports(data: bytes) -> bool:
    """Code that drives the clock holds all three addresses as aligned words; chance gives one at most."""
    return all(
        any(found.start() % 4 == 0 for found in re.finditer(re.escape(port), data))
        for port in _GBA_CLOCK_PORTS
    )


def _text(field: bytes) -> str:
    return re.split(rb"[^ -~]", field)[0].decode("ascii").strip()
