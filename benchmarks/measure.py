"""Running a command and taking its measure."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.command import HARNESS
from tests.support.server import ENV, Server, play

ROM_SUFFIXES = (".gb", ".gbc", ".gba")
# A process starts out with its parent's peak memory, so a small one stands in between.
_WATCH = """
import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(bool(status))
"""


class Measure(NamedTuple):
    """`cpu` includes the emulator's worker. `peak_mb` is that of the larger process."""

    wall: float
    cpu: float
    peak_mb: float


def measure(*arguments: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> Measure:
    command = [sys.executable, "-S", "-c", _WATCH, *HARNESS, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=os.environ | ENV | (env or {}), capture_output=True)
    if done.returncode:
        sys.exit(f"harness {arguments} failed:\n{done.stderr[-2000:].decode()}")
    wall, cpu, peak = map(float, done.stdout.split())
    return Measure(wall, cpu, peak / (1 << (20 if sys.platform == "darwin" else 10)))


def seconds_to_first_request(model: str, *arguments: object) -> float:
    arrivals = []
    with Server(lambda prompt: arrivals.append(time.perf_counter()) or play(prompt)) as server:
        started = time.perf_counter()
        measure(*arguments, "--base-url", server.base_url(model))
    return arrivals[0] - started


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def games() -> list[str]:
    """Both builds of Courier, and the ROMs in the folder that $HARNESS_GAMES names."""
    folder = os.environ.get("HARNESS_GAMES")
    extra = sorted(path for path in Path(folder).iterdir() if path.suffix in ROM_SUFFIXES) if folder else []
    return ["courier", "courier-gba", *map(str, extra)]
