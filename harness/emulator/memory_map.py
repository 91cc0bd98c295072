"""Which addresses of a console can be read: its work RAM, and the Game Boy's high RAM."""

from harness.emulator.headers import KIB
from harness.emulator.interface import Console

# Each is a bus address and a size.
HIGH_RAM = (0xFF80, 0x7F)
EWRAM, IWRAM = (0x02000000, 256 * KIB), (0x03000000, 32 * KIB)
BANK = 4 * KIB


def in_high_ram(console: Console, address: int, length: int) -> bool:
    return console != "gba" and HIGH_RAM[0] <= address <= sum(HIGH_RAM) - length


def in_work_ram(console: Console, address: int, length: int) -> list[tuple[int, int]]:
    """The offset in `Emulator.work_ram` and the length of each part. There are none unless all lies there."""
    bank, parts = address >> 16, []
    if console == "gba":
        regions = [(*EWRAM, 0), (*IWRAM, EWRAM[1])]
    elif 0 <= bank <= (7 if console == "gbc" else 1):
        regions = [(bank << 16 | 0xC000, BANK, 0), (bank << 16 | 0xD000, BANK, max(bank, 1) * BANK)]
    else:
        return []
    for start, size, offset in regions:
        if part := range(max(address, start), min(address + length, start + size)):
            parts.append((offset + part.start - start, len(part)))
    return parts if sum(size for _, size in parts) == length else []
