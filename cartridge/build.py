"""Builds Courier for both consoles: python cartridge/build.py [--out DIR]"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import art

SOURCE = Path(__file__).parent
BUNDLED = SOURCE.parent / "harness" / "emulator" / "cartridges"
TITLE = b"COURIER"
ZIG = (sys.executable, "-m", "ziglang")


def stage(console: str, folder: Path) -> list[str]:
    """Put all that one console needs into `folder`, so that no tool sees a path. Name its C files."""
    for part in ("game", console):
        shutil.copytree(SOURCE / part, folder, dirs_exist_ok=True)
    for name, text in zip(("art.h", "art.c"), art.as_c(), strict=True):
        (folder / name).write_text(text, encoding="utf-8")
    return sorted(path.stem for path in folder.glob("*.c"))


def run(folder: Path, *command: str) -> None:
    subprocess.run(command, cwd=folder, check=True)


def build_gb(folder: Path) -> bytes:
    units = stage("gb", folder)
    run(folder, "sdasgb", "-o", "start.rel", "start.s")
    for unit in units:
        run(folder, "sdcc", "-msm83", "--std-c11", "--Werror", "-c", f"{unit}.c")
    layout = ("--no-std-crt0", "--nostdlib", "--code-loc", "0x200", "--data-loc", "0xC020")
    run(folder, "sdcc", "-msm83", *layout, "-o", "rom.ihx", "start.rel", *(f"{unit}.rel" for unit in units))
    run(folder, "makebin", "-s", "32768", "rom.ihx", "rom.gb")

    rom = bytearray((folder / "rom.gb").read_bytes())
    rom[0x104:0x150] = bytes(0x4C)
    rom[0x104:0x108] = b"\xce\xed\x66\x66"  # mGBA knows a Game Boy ROM by these; the logo is left out
    rom[0x134 : 0x134 + len(TITLE)] = TITLE
    rom[0x143] = 0x80  # in colour where there is colour
    rom[0x147] = 0x1B  # MBC5 with battery-backed RAM
    rom[0x149] = 0x02  # 8 KiB of it
    rom[0x14D] = -sum(byte + 1 for byte in rom[0x134:0x14D]) & 0xFF
    rom[0x14E:0x150] = (sum(rom) & 0xFFFF).to_bytes(2, "big")
    return bytes(rom)


def build_gba(folder: Path) -> bytes:
    units = stage("gba", folder)
    target = ("-target", "thumb-freestanding-eabi", "-mcpu=arm7tdmi")
    options = ("-Os", "-g0", "-ffreestanding", "-fno-unwind-tables", "-Wall", "-Wextra", "-Werror")
    run(folder, *ZIG, "cc", *target, "-c", "start.s", "-o", "start.o")
    for unit in units:
        run(folder, *ZIG, "cc", *target, *options, "-c", f"{unit}.c", "-o", f"{unit}.o")
    objects = (f"{unit}.o" for unit in ("start", *units))
    run(folder, *ZIG, "ld.lld", "-T", "rom.ld", "--oformat=binary", "-o", "rom.gba", *objects)

    rom = bytearray((folder / "rom.gba").read_bytes())
    rom[0xA0 : 0xA0 + len(TITLE)] = TITLE
    rom[0xAC:0xB0] = b"CRRX"  # a code that no emulator's table of retail games holds
    rom[0xB2] = 0x96
    rom[0xBD] = -(sum(rom[0xA0:0xBD]) + 0x19) & 0xFF
    return bytes(rom.ljust(32768, b"\xff"))


def main() -> None:
    parser = argparse.ArgumentParser(description="Build Courier for both consoles.")
    parser.add_argument("--out", type=Path, default=BUNDLED, metavar="DIR", help="where the two ROMs go")
    out = parser.parse_args().out
    if not shutil.which("sdcc"):
        sys.exit("sdcc is not installed. On Debian: apt-get install sdcc")
    out.mkdir(parents=True, exist_ok=True)
    for name, build in (("courier.gb", build_gb), ("courier.gba", build_gba)):
        with tempfile.TemporaryDirectory() as folder:
            try:
                (out / name).write_bytes(build(Path(folder)))
            except subprocess.CalledProcessError as error:
                sys.exit(f"Could not build {name}: `{' '.join(error.cmd)}` failed.")
        print(out / name)


if __name__ == "__main__":
    main()
