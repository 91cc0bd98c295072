"""Choosing the emulator core for a ROM. Nothing here loads a core into this process."""

import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from harness.common.files import read_bytes, suggestion
from harness.common.user_index import recall, remember
from harness.emulator.headers import GB_CARTRIDGE_TYPE, GB_RAM_BYTES, GB_RAM_SIZE
from harness.emulator.interface import CoreInfo
from harness.emulator.process import worker_environment
from harness.emulator.rom import Rom
from harness.errors import InputError

MAX_CORE_BYTES = 256 << 20

_LIBRARY = "mgba_libretro" + {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
_USUAL_FOLDERS = {
    "win32": ["~/AppData/Roaming/RetroArch/cores", "C:/RetroArch-Win64/cores", "C:/RetroArch/cores"],
    "darwin": ["~/Library/Application Support/RetroArch/cores"],
}.get(
    sys.platform,
    [
        f"/usr/lib/{getattr(sys.implementation, '_multiarch', '')}/libretro",
        "/usr/lib/libretro",
        "/usr/lib64/libretro",
        "/usr/local/lib/libretro",
        "~/.config/retroarch/cores",
        "~/.var/app/org.libretro.RetroArch/config/retroarch/cores",
    ],
)
_HOW_TO_GET_MGBA = (
    "On Debian or Ubuntu, run `sudo apt install libretro-mgba`. Elsewhere, install RetroArch and choose "
    f"Online Updater > Core Downloader > mGBA. If it is still not found, give {_LIBRARY} with --core PATH."
)
# No mapper, MBC1, MBC2, MBC3 and MBC5.
_PYBOY_CARTRIDGE_TYPES = {0, 1, 2, 3, 5, 6, 8, 9, *range(0x0F, 0x14), *range(0x19, 0x1F)}
_ASK_NAME_AND_VERSION = """
import ctypes, sys
info = (ctypes.c_char_p * 4)()
ctypes.CDLL(sys.argv[1]).retro_get_system_info(info)
sys.stdout.buffer.write(info[0] + b" " + info[1])
"""


@dataclass(frozen=True)
class Core:
    """`path` is mGBA's library."""

    info: CoreInfo
    path: Path | None = None

    @property
    def checkpoint_every(self) -> int:
        """Turns between checkpoints: about a second of emulation."""
        return 100 if self.info.name == "pyboy" else 25

    @property
    def pins_clock(self) -> bool:
        """Whether a cartridge's clock can be made to follow emulated time."""
        release = tuple(map(int, re.findall(r"\d+", self.info.version)[:2]))
        return self.info.name == "pyboy" or release >= (0, 10)


def choose_core(rom: Rom, requested: str | None) -> Core:
    """The core for a new run. `requested` is None, "pyboy", "mgba" or the path of an mGBA library."""
    name = requested or ("pyboy" if _pyboy_plays(rom) else "mgba")
    core = _named(name, lambda core: core.pins_clock or not rom.cartridge.has_clock)
    check_plays(core, rom)
    return core


def find_core(recorded: CoreInfo, requested: str | None) -> Core:
    """The core that a run was played on, or failing that the nearest one of the same name."""
    with suppress(InputError):  # The library may be gone from where the index last saw it.
        known = recorded.sha256 and recall("cores", recorded.sha256)
        if known and not requested and _sha256(Path(known)) == recorded.sha256:
            requested = known
    core = _named(
        requested or recorded.name,
        lambda core: core.info == recorded,
        # An older core cannot read the checkpoints of a newer one.
        lambda core: core.info.version == recorded.version,
        lambda core: core.pins_clock or not Core(recorded).pins_clock,
    )
    if core.info.name != recorded.name:
        raise InputError(f"This run was played on {recorded.name}, so it cannot go on with {core.info.name}.")
    return core


def check_plays(core: Core, rom: Rom) -> None:
    """Refuse a core that cannot play this ROM, or cannot play it the same way twice."""
    if core.info.name == "pyboy" and not _pyboy_plays(rom):
        kind = "Game Boy Advance games" if rom.info.console == "gba" else "this type of cartridge"
        raise InputError(f"PyBoy cannot play {rom.info.name}: it does not emulate {kind}. Use --core mgba.")
    if rom.cartridge.has_clock and not core.pins_clock:
        raise InputError(
            f"{rom.info.name} has a real-time clock, which mGBA {core.info.version} reads from the wall, so "
            f"a run could not be replayed. It needs mGBA 0.10 or later. {_HOW_TO_GET_MGBA}"
        )


def _named(name: str, *wishes: Callable[[Core], bool]) -> Core:
    """Of the installed mGBAs, the first that meets the earliest wish, or else any."""
    if name.lower() == "pyboy":
        return _pyboy()
    if name.lower() == "mgba":
        wanted = (core for wish in (*wishes, bool) for core in _installed_mgba() if wish(core))
        core = next(wanted, None)
    else:
        core = _mgba(Path(name))
    if core is None:
        raise InputError(f"This game needs the mGBA core, which pip cannot install here. {_HOW_TO_GET_MGBA}")
    remember("cores", core.info.sha256 or "", str(core.path))
    return core


def _pyboy_plays(rom: Rom) -> bool:
    return (
        rom.info.console != "gba"
        and rom.data[GB_CARTRIDGE_TYPE] in _PYBOY_CARTRIDGE_TYPES
        and rom.data[GB_RAM_SIZE] in GB_RAM_BYTES
    )


@cache
def _pyboy() -> Core:
    from importlib.metadata import version

    return Core(CoreInfo(name="pyboy", version=version("pyboy")))


def mgba_libraries() -> list[Path]:
    """The wheel's core comes first, so that everyone who can runs the same one."""
    wheel = find_spec("stable_retro")
    folders = [Path(wheel.origin).with_name("cores")] if wheel and wheel.origin else []
    folders += [Path(folder).expanduser() for folder in _USUAL_FOLDERS]
    return [folder / _LIBRARY for folder in folders if os.access(folder / _LIBRARY, os.R_OK)]


def _installed_mgba() -> Iterator[Core]:
    for path in mgba_libraries():
        with suppress(InputError):
            yield _mgba(path)


def _mgba(path: Path) -> Core:
    sha256 = _sha256(path)
    path = path.resolve()
    return Core(CoreInfo(name="mgba", version=_version(path, sha256), sha256=sha256), path)


def _sha256(path: Path) -> str:
    if not path.is_file():
        hint = suggestion(str(path), ["pyboy", "mgba"])
        raise InputError(f"There is no core at {path}. Give pyboy, mgba or the path of {_LIBRARY}.{hint}")
    return hashlib.sha256(read_bytes(path, MAX_CORE_BYTES)).hexdigest()


@cache
def _version(path: Path, sha256: str) -> str:
    """Ask the library in a process of its own. The hash keeps the cache true if the file is replaced."""
    command = [sys.executable, "-I", "-S", "-c", _ASK_NAME_AND_VERSION, str(path)]
    try:
        asked = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, env=worker_environment(), timeout=60
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"{path} hung while it was being loaded.") from error
    if asked.returncode:
        reason = asked.stderr.decode(errors="replace").strip().rpartition(": ")[2] or "it crashed"
        raise InputError(f"{path} is not a libretro core for this machine: {reason}.")
    name, _, version = asked.stdout.decode(errors="replace").partition(" ")
    if name != "mGBA":
        raise InputError(f"{path} is the core {name}, and only mGBA is supported.")
    return version.strip()
