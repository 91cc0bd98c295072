"""Battery saves, as other emulators and flash cartridges write them."""

import zlib
from contextlib import suppress
from pathlib import Path

from harness.common.files import read_bytes
from harness.emulator.headers import KIB
from harness.emulator.rom import Rom
from harness.errors import InputError

MAX_SAVE_BYTES = 4 << 20

_CHIP_SIZES = (256, 512, 2 * KIB, 8 * KIB, 32 * KIB, 64 * KIB, 128 * KIB)
# None; mGBA's on the Advance; the 32-bit and 64-bit forms of VBA's on the Game Boy.
_CLOCK_FOOTER_SIZES = (0, 16, 44, 48)
# RetroArch's VBA cores write 128 KiB for flash or SRAM, then 8 KiB for EEPROM.
_COMBINED_SIZE = 136 * KIB
_RETROARCH_ZIP = b"#RZIPv\x01#"
# mGBA's picture, VBA's gzip, RetroArch's wrapper and BizHawk's zip.
_STATE_SIGNATURES = (b"\x89PNG", b"\x1f\x8b\x08", b"RASTATE", b"PK\x03\x04")


def load_save(path: Path, rom: Rom) -> bytes:
    """The contents of the save chip, the same however the file is padded or what clock it records."""
    cartridge = rom.cartridge
    data = read_bytes(path, MAX_SAVE_BYTES)
    if data.startswith(_RETROARCH_ZIP):
        data = _unzip_retroarch(data, path)
    if not data:
        raise InputError(f"{path} is empty.")
    if len(data) == _COMBINED_SIZE and cartridge.console == "gba":
        data = data[128 * KIB :] if cartridge.save_type == "eeprom" else data[: 128 * KIB]
    chip = next((size for size in _CHIP_SIZES if len(data) - size in _CLOCK_FOOTER_SIZES), None)
    if chip is None:
        raise InputError(f"{path} {_what_else(data)}")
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


def _is_padding(excess: bytes, save: bytes) -> bool:
    """Blank, apart from a clock footer at its start, or a mirror of the save."""
    return not excess[max(_CLOCK_FOOTER_SIZES) :].strip(b"\x00\xff") or excess.startswith(save)


def _what_else(data: bytes) -> str:
    is_mgba_state = data[1:4] in (b"\x00\x00\x01", b"\x00\x40\x00") and len(data) >= 0x11800
    if data.startswith(_STATE_SIGNATURES) or data.endswith(b"BESS") or is_mgba_state:
        cause = "is a save state, not a battery save"
    else:
        cause = f"is not a battery save: no cartridge holds {len(data):,} bytes. It may be a save state"
    return f"{cause}. Save inside the game, and give the .sav or .srm file."


def _unzip_retroarch(data: bytes, path: Path) -> bytes:
    """The header ends with the unpacked size. Then come zlib chunks, each behind its length."""
    size = int.from_bytes(data[12:20], "little")
    if size > _COMBINED_SIZE:
        raise InputError(f"{path} unpacks to {size:,} bytes, so it is a save state, not a battery save.")
    plain, position = b"", 20
    with suppress(zlib.error):
        while position < len(data) and len(plain) < size:
            end = position + 4 + int.from_bytes(data[position : position + 4], "little")
            plain += zlib.decompressobj().decompress(data[position + 4 : end], size)
            position = end
    if len(plain) != size:
        raise InputError(f"{path} is a damaged RetroArch save.")
    return plain
