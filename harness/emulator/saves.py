"""Battery saves, as other emulators and flash cartridges write them."""

import zlib
from contextlib import suppress
from pathlib import Path

from harness.common.files import read_bytes
from harness.emulator.headers import ARCHIVES, KIB, ZIPS
from harness.emulator.rom import Rom
from harness.emulator.zips import MAX_ZIP_BYTES, Heads, unzip_one
from harness.errors import InputError

MAX_SAVE_BYTES = 4 << 20

_CHIP_SIZES = (256, 512, 2 * KIB, 8 * KIB, 32 * KIB, 64 * KIB, 128 * KIB)
# None; mGBA's on the Advance; the 32-bit and 64-bit forms of VBA's on the Game Boy.
_CLOCK_FOOTER_SIZES = (0, 16, 44, 48)
# RetroArch's VBA cores write 128 KiB for flash or SRAM, then 8 KiB for EEPROM.
_COMBINED_SIZE = 136 * KIB
_RETROARCH_ZIP = b"#RZIPv\x01#"
_SAVE_SUFFIXES = (".sav", ".srm", ".sa1", ".ram", ".saveram", ".fla", ".eep", ".sps", ".xps", ".gsv")
# GameShark's .sps, which Action Replay calls .xps, and the .gsv of the GameShark SP.
_SHARKPORT = b"\x0d\0\0\0SharkPortSave"
_GAMESHARK_SP = b"ADVSAVEG"
_SHARKPORT_GAME_BYTES = 0x1C
_CONVERT = "Import it in mGBA, and give the .sav file that mGBA writes."


def load_save(path: Path, rom: Rom) -> bytes:
    """The contents of the save chip, the same however the file is padded or what clock it records."""
    cartridge = rom.cartridge
    data = _unwrapped(path, rom)
    if not data:
        raise InputError(f"{path} is empty.")
    if len(data) == _COMBINED_SIZE and cartridge.console == "gba":
        data = data[128 * KIB :] if cartridge.save_type == "eeprom" else data[: 128 * KIB]
    chip = next((size for size in _CHIP_SIZES if len(data) - size in _CLOCK_FOOTER_SIZES), None)
    if chip is None:
        raise InputError(
            f"{path} is not a battery save: no cartridge holds {len(data):,} bytes. "
            "If it is a save state, save inside the game, and give the .sav or .srm file."
        )
    if cartridge.save_type == "none":
        raise InputError(f"{rom.info.name} has no battery, so it cannot start from {path}.")
    if cartridge.save_type == "mbc2" and chip == 256:
        return unpack_nibbles(data[:chip])
    wanted = cartridge.save_bytes or chip
    smallest = {"eeprom": 512, "flash": 64 * KIB}.get(cartridge.save_type, wanted)
    if chip < smallest or not _is_padding(data[wanted:chip], data[:wanted]):
        raise InputError(
            f"{path} is not a save of {rom.info.name}: it holds {chip:,} bytes, and the cartridge {wanted:,}."
        )
    return data[: min(chip, wanted)].ljust(wanted, b"\xff")


def unpack_nibbles(packed: bytes) -> bytes:
    """An MBC2 chip holds 512 nibbles. mGBA keeps two in a byte, and other emulators one."""
    return bytes(0xF0 | nibble for byte in packed for nibble in (byte & 0xF, byte >> 4))


def pack_nibbles(save: bytes) -> bytes:
    return bytes(low & 0xF | (high & 0xF) << 4 for low, high in zip(save[::2], save[1::2], strict=True))


def _unwrapped(path: Path, rom: Rom) -> bytes:
    # A zip may hold the game too, so it has a limit of its own.
    data = read_bytes(path, MAX_ZIP_BYTES)
    if data.startswith(ZIPS):
        _, data = unzip_one(path, "saves", _saves_in, MAX_SAVE_BYTES)
    elif len(data) > MAX_SAVE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_SAVE_BYTES:,} bytes.")
    if data.startswith(ARCHIVES):
        raise InputError(f"{path} is an archive that cannot be read. Unpack it first.")
    if data.startswith(_RETROARCH_ZIP):
        return _unzip_retroarch(data, path)
    if data.startswith(_SHARKPORT):
        return _unwrap_sharkport(data, path, rom)
    if _GAMESHARK_SP in data[:32]:
        raise InputError(f"{path} is a GameShark SP save, which cannot be read. {_CONVERT}")
    return data


def _saves_in(heads: Heads) -> list[str]:
    """The files that are named as saves, or else the only one."""
    saves = [name for name in heads if name.lower().endswith(_SAVE_SUFFIXES)]
    if not saves and len(heads) != 1:
        raise ValueError("it holds no .sav or .srm file. It may be a save state, such as BizHawk's.")
    return saves or list(heads)


def _unwrap_sharkport(data: bytes, path: Path, rom: Rom) -> bytes:
    """After a version come a title, a date, a note and the contents, each behind its length.

    The contents are a copy of the game's header and then the chip.
    """
    end = len(_SHARKPORT) + 4
    for _ in range(4):
        start = end + 4
        end = start + int.from_bytes(data[end:start], "little")
    game = data[start:end][:_SHARKPORT_GAME_BYTES]
    chip = data[start + _SHARKPORT_GAME_BYTES : end]
    if end > len(data) or len(chip) not in _CHIP_SIZES:
        raise InputError(f"{path} is a damaged GameShark save.")
    # The last letter of a game's code is its language.
    if rom.info.console != "gba" or game[12:15] != rom.data[0xAC:0xAF]:
        raise InputError(f"{path} is a GameShark save of another game than {rom.info.name}.")
    if len(chip) <= 8 * KIB or rom.cartridge.save_type == "eeprom":
        raise InputError(
            f"{path} is a GameShark save of an EEPROM, whose byte order is uncertain. {_CONVERT}"
        )
    return chip


def _is_padding(excess: bytes, save: bytes) -> bool:
    """Blank, apart from a clock footer at its start, or a mirror of the save."""
    return not excess[max(_CLOCK_FOOTER_SIZES) :].strip(b"\x00\xff") or excess.startswith(save)


def _unzip_retroarch(data: bytes, path: Path) -> bytes:
    """The header ends with the unpacked size. Then come zlib chunks, each behind its length."""
    size = int.from_bytes(data[12:20], "little")
    if size > _COMBINED_SIZE:
        raise InputError(f"{path} unpacks to {size:,} bytes, so it is a save state, not a battery save.")
    plain = b""
    position = 20
    with suppress(zlib.error):
        while position < len(data) and len(plain) < size:
            end = position + 4 + int.from_bytes(data[position : position + 4], "little")
            plain += zlib.decompressobj().decompress(data[position + 4 : end], size)
            position = end
    if len(plain) != size:
        raise InputError(f"{path} is a damaged RetroArch save.")
    return plain
