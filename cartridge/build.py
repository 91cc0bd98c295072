"""Builds Courier and Clerk: python cartridge/build.py [--out DIR]"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import art

SOURCE = Path(__file__).parent
BUNDLED = SOURCE.parent / "harness" / "games"
TITLE = b"COURIER"
ZIG = (sys.executable, "-m", "ziglang")
# What Clerk and the long game take from Courier.
SHARED = (
    *("game/console.h", "game/game.h", "game/dice.c", "game/input.c", "game/screen.c"),
    *("gb/console.c", "gb/layout.h", "gb/start.s"),
)
SHARED_WITH_LONG = (*SHARED, "game/dialogue.c", "game/title.c", "gb/panel.c")


def stage(console: str, folder: Path) -> list[str]:
    """Put all that one console needs into `folder`, so that no tool sees a path. Name its C files."""
    for part in ("game", console):
        shutil.copytree(SOURCE / part, folder, dirs_exist_ok=True)
    return add_art(folder, art.as_c("COURIER"))


def add_art(folder: Path, texts: tuple[str, str]) -> list[str]:
    for name, text in zip(("art.h", "art.c"), texts, strict=True):
        (folder / name).write_text(text, encoding="utf-8")
    return sorted(path.stem for path in folder.glob("*.c"))


def run(folder: Path, *command: str) -> None:
    subprocess.run(command, cwd=folder, check=True)


def build_gb(folder: Path) -> bytes:
    return link_gb(folder, stage("gb", folder), TITLE, data_at="0xC020", has_battery=True)


def gather(game: str, shared: tuple[str, ...], folder: Path) -> None:
    shutil.copytree(SOURCE / game, folder, dirs_exist_ok=True)
    for file in shared:
        shutil.copy(SOURCE / file, folder)


def build_long(folder: Path) -> bytes:
    gather("long", SHARED_WITH_LONG, folder)
    units = add_art(folder, art.as_c("COURIER"))
    return link_gb(folder, units, b"COURIER LONG", "-DNO_ROOMS", data_at="0xC020", has_battery=False)


def build_clerk(title: bytes, defines: tuple[str, ...], folder: Path) -> bytes:
    gather("clerk", SHARED, folder)
    units = add_art(folder, art.as_c("CLERK", "clerk/"))
    return link_gb(folder, units, title, "-DNO_ROOMS", *defines, data_at="0xC220", has_battery=False)


def link_gb(
    folder: Path, units: list[str], title: bytes, *defines: str, data_at: str, has_battery: bool
) -> bytes:
    """Variables begin at `data_at`, after the record that the referee reads."""
    run(folder, "sdasgb", "-o", "start.rel", "start.s")
    for unit in units:
        run(folder, "sdcc", "-msm83", "--std-c11", "--Werror", *defines, "-c", f"{unit}.c")
    layout = ("--no-std-crt0", "--nostdlib", "--code-loc", "0x200", "--data-loc", data_at)
    run(folder, "sdcc", "-msm83", *layout, "-o", "rom.ihx", "start.rel", *(f"{unit}.rel" for unit in units))
    run(folder, "makebin", "-s", "32768", "rom.ihx", "rom.gb")

    rom = bytearray((folder / "rom.gb").read_bytes())
    rom[0x104:0x150] = bytes(0x4C)
    rom[0x104:0x108] = b"\xce\xed\x66\x66"  # mGBA knows a Game Boy ROM by these; the logo is left out
    rom[0x134 : 0x134 + len(title)] = title
    rom[0x143] = 0x80  # in colour where there is colour
    rom[0x147] = 0x1B if has_battery else 0x19  # MBC5, with or without battery-backed RAM
    rom[0x149] = 0x02 if has_battery else 0x00  # 8 KiB of it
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


BUILDS: dict[str, Callable[[Path], bytes]] = {
    "courier/courier.gb": build_gb,
    "courier/courier.gba": build_gba,
    "courier/courier-long.gb": build_long,
    "clerk/clerk.gb": partial(build_clerk, b"CLERK", ()),
    "clerk/clerk-long.gb": partial(build_clerk, b"CLERK LONG", ("-DLONG_DAY",)),
    "clerk/clerk.font": lambda _: art.glyph_table("clerk/").encode(),  # for reading Clerk's screenshots
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Build Courier and Clerk.")
    parser.add_argument(
        "--out", type=Path, default=BUNDLED, metavar="DIR", help="where each game's folder goes"
    )
    parser.add_argument("--only", choices=("courier", "courier-long", "clerk"), help="build one game")
    arguments = parser.parse_args()
    out = arguments.out
    if not shutil.which("sdcc"):
        sys.exit("sdcc is not installed. On Debian: apt-get install sdcc")
    for name, build in BUILDS.items():
        if arguments.only and not Path(name).name.startswith(arguments.only):
            continue
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            try:
                (out / name).write_bytes(build(Path(folder)))
            except subprocess.CalledProcessError as error:
                sys.exit(f"Could not build {name}: `{' '.join(error.cmd)}` failed.")
        print(out / name)


if __name__ == "__main__":
    main()
