"""Which addresses of a console can be read: its work RAM, and the Game Boy's high RAM."""

from harness.emulator.interface import Console

FIXED_BANK = range(0xC000, 0xD000)
SWITCHED_BANK = range(0xD000, 0xE000)
HIGH_RAM = range(0xFF80, 0xFFFF)
EWRAM = range(0x02000000, 0x02040000)
IWRAM = range(0x03000000, 0x03008000)


def parts_in_ram(console: Console, address: int, length: int) -> list[tuple[int, int, int]]:
    """The bank, bus address and length of each part of a span. There are none unless all can be read."""
    rams = {EWRAM: 0, IWRAM: 0}
    if console != "gba":
        bank, address = divmod(address, 0x10000)
        if not 0 <= bank <= (7 if console == "gbc" else 1):
            return []
        rams = {FIXED_BANK: 0, SWITCHED_BANK: bank or 1}
        if not bank:
            rams[HIGH_RAM] = 0
    parts = [
        (bank, part.start, len(part))
        for ram, bank in rams.items()
        if (part := range(max(address, ram.start), min(address + length, ram.stop)))
    ]
    return parts if sum(size for *_, size in parts) == length else []
