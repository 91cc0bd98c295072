"""Tiny cartridges that copy what they see of the machine into work RAM, and the cores to play them on."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest

from harness.emulator.cores import choose_core, mgba_libraries
from harness.emulator.headers import gb_checksum
from harness.emulator.rom import rom_from_bytes

# Where each probe keeps the frames it has seen, the presses of A, the first byte of its save, and its clock.
GB_FRAMES, GB_PRESSES, GB_SAVE, GB_CLOCK = 0xC000, 0xC001, 0xC002, 0xC010
GBA_FRAMES, GBA_PRESSES, GBA_SAVE, GBA_KEYS, GBA_CLOCK = (0x02000000 + at for at in (0, 4, 8, 12, 16))
GBA_IWRAM_MARK = 0x03000000

# The Game Boy probe never halts, so a checkpoint often falls in the middle of reading the clock.
_GB_PROGRAM = """
    f3                         disable interrupts
    af 21 00 c0 22 22 22 22 22  clear $c000-$c004
    3e 0a ea 00 00             enable the cartridge's RAM
    fa 00 a0 ea 02 c0          copy the first byte of the save
    06 01                      b = 1
bank:
    78 e0 70                   map WRAM bank b
    ea 00 d0 ea ff df          mark both of its ends with b
    04 78 fe 08 20 @bank       until b is 8
    3e 03 e0 70                leave bank 3 mapped
blank:
    f0 44 fe 90 20 @blank      wait for the vertical blank
    21 00 80 3e 80 22 22       draw a dot in tile 0
    3e e4 e0 47                set the palette
    3e 80 e0 68 3e ff e0 69 e0 69 af e0 69 e0 69 e0 69 e0 69 e0 69 e0 69    and white on black in colour
loop:
    21 00 60 af 77 3c 77       latch the clock
    11 10 c0 06 08 21 00 a0    de = $c010, b = 8, hl = $a000
register:
    78 ea 00 40 7e 12 13       copy clock register b to de
    04 78 fe 0d 20 @register   until b is 13
    f0 44 fe 90 9f             a = 0 in the vertical blank
    21 03 c0 be 77 28 @loop    go on only if that has changed
    b7 20 @loop                and the blank has begun
    21 00 c0 34                count the frame
    fa 01 c0 e0 43             scroll by the presses
    3e 10 e0 00 f0 00 f0 00    read the buttons
    2f e6 01                   a = 1 if A is down
    21 04 c0 be 77 28 @loop    go on only if that has changed
    b7 28 @loop                and A is down
    21 01 c0 34                count the press
    af ea 00 40 21 00 a0 34    add one to the first byte of the save
    18 @loop
"""
_GBA_PROGRAM = """
#define AT(type, address) (*(volatile type *)(address))
#define PINS AT(short, 0x080000C4)
__attribute__((naked, section(".text.start"))) void _start(void) {
    __asm__("b probe; .space 0x1FC");
}
static void read_clock(void) {
    AT(short, 0x080000C8) = 1;
    AT(short, 0x080000C6) = 7;
    PINS = 1;
    PINS = 5;
    for (int bit = 7; bit >= 0; bit--) {
        int data = (0x65 >> bit & 1) << 1;
        PINS = 4 | data;
        PINS = 5 | data;
    }
    AT(short, 0x080000C6) = 5;
    for (int byte = 0; byte < 7; byte++) {
        int value = 0;
        for (int bit = 0; bit < 8; bit++) {
            PINS = 4;
            PINS = 5;
            value |= (PINS >> 1 & 1) << bit;
        }
        AT(char, 0x02000010 + byte) = value;
    }
    PINS = 1;
}
void probe(void) {
    int was_down = 0;
    AT(short, 0x04000000) = 0x403;
    AT(char, 0x02000008) = AT(char, 0x0E000000);
    AT(int, 0x03000000) = 0x4B52414D;
    for (;;) {
        while (AT(short, 0x04000006) == 160) {}
        while (AT(short, 0x04000006) != 160) {}
        AT(int, 0x02000000)++;
        int keys = ~AT(short, 0x04000130) & 0x3FF;
        AT(int, 0x0200000C) |= keys;
        if (keys & 1 & ~was_down) {
            AT(short, 0x06000000 + 2 * AT(int, 0x02000004)++) = 0x7FFF;
            AT(char, 0x0E000000)++;
        }
        was_down = keys;
        AT(short, 0x06001000) = 0x001F;
        read_clock();
    }
}
"""


def game_boy_rom(*, colour=False, kind=0x13, ram=3, size=0, title=b"PROBE", listing=_GB_PROGRAM):
    """`kind` 0x13 is an MBC3 with a battery, and 0x10 the same with a clock."""
    rom = bytearray(32 * 1024 << size)
    rom[0x100:0x108] = bytes.fromhex("00 c3 50 01 ce ed 66 66")
    rom[0x134 : 0x134 + len(title)] = title
    rom[0x143] = 0x80 * colour
    rom[0x147:0x14A] = kind, size, ram
    rom[0x14D] = gb_checksum(rom)
    # Like Pokémon Red, a probe without a clock writes to the latch but reads nothing.
    program = _assemble(listing if kind == 0x10 else listing.replace("40 7e 12", "40 af 12"))
    rom[0x150 : 0x150 + len(program)] = program
    return bytes(rom)


def advance_rom(*, code=b"PRBX", pokemon=None, libraries=(b"SRAM_V113",)):
    """`pokemon` is the name by which mGBA knows a hack, such as b"red". The probe always tries the clock."""
    rom = bytearray(compiled(_GBA_PROGRAM))
    rom[0xA0:0xB3] = b"PROBE".ljust(12, b"\0") + code + b"01\x96"
    if pokemon:
        name = b"pokemon " + pokemon + b" version"
        rom[0x108 : 0x108 + len(name)] = name
    return bytes(rom).ljust(0x1000, b"\0") + b"".join(library.ljust(16, b"\0") for library in libraries)


def rom_of(data, name="probe"):
    return rom_from_bytes(data, name)


def core_for(rom, which):
    """`which` is "pyboy", "mgba-0.7" or "mgba-new". Skips the test where that core is missing."""
    if which == "pyboy":
        return choose_core(rom, "pyboy")
    return choose_core(rom, str(mgba_library(which)))


def mgba_library(which):
    for path in mgba_libraries():
        if ("stable_retro" in path.parts) == (which == "mgba-0.7"):
            return path
    pytest.skip("needs the stable-retro wheel" if which == "mgba-0.7" else "needs the package libretro-mgba")


def _assemble(listing):
    """A line is a label, or hex bytes and a comment after two spaces. `@label` is a jump's distance back."""
    program, labels = bytearray(), {}
    for line in listing.splitlines():
        for word in line.strip().split("  ")[0].split():
            if word.endswith(":"):
                labels[word[:-1]] = len(program)
            else:
                program.append(labels[word[1:]] - len(program) - 1 & 0xFF if "@" in word else int(word, 16))
    return program


@cache
def compiled(program):
    """An Advance ROM, from C."""
    pytest.importorskip("ziglang")
    zig = (sys.executable, "-m", "ziglang")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.c").write_text(program, encoding="utf-8")
        script = "SECTIONS { .text 0x08000000 : { *(.text.start) *(.text*) } /DISCARD/ : { *(.ARM.*) } }"
        Path(folder, "rom.ld").write_text(script, encoding="utf-8")
        for command in (
            "cc -target arm-freestanding-eabi -mcpu=arm7tdmi -Os -g0 -c probe.c -o probe.o",
            "ld.lld -T rom.ld --oformat=binary -o probe.gba probe.o",
        ):
            subprocess.run([*zig, *command.split()], cwd=folder, check=True)
        return Path(folder, "probe.gba").read_bytes()
