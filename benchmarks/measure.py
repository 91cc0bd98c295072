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


class Measure(NamedTuple):
    """`cpu` includes the emulator's worker. `peak_mb` is that of the larger process."""

    wall: float
    cpu: float
    peak_mb: float


def measure(*arguments: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> Measure:
    started = time.perf_counter()
    with subprocess.Popen(
        [*HARNESS, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | ENV | (env or {}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as process:
        assert process.stderr
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"harness {arguments} failed:\n{said[-2000:].decode()}")
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return Measure(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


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
