"""Installs a built wheel, and then this repository's git URL, into empty environments, and uses each.

$HARNESS_PYTHONS may list other interpreters to try, separated as in PATH.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[1]


def run(scratch: Path) -> None:
    _call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", scratch, ROOT)
    sources = {"wheel": next(scratch.glob("*.whl")), "git URL": f"git+{ROOT.as_uri()}"}
    for number, python in enumerate(os.environ.get("HARNESS_PYTHONS", sys.executable).split(os.pathsep)):
        for kind, source in sources.items():
            folder = scratch / f"{number} {kind}"
            _call(python, "-m", "venv", folder / "venv")
            _call(folder / "venv/bin/python", "-m", "pip", "install", source)
            _use(folder)
            print(
                f"{_call(python, '--version').strip()}, {kind}: plays both consoles, replays, serves",
                flush=True,
            )


def _use(folder: Path) -> None:
    harness = folder / "venv/bin/harness"
    for rom in ("courier", "courier-gba"):
        _call(harness, "--model", "explorer", "--rom", rom, "--turns", 30, cwd=folder)
        _call(harness, "replay", "latest", cwd=folder)
    for form in ("html", "mp4"):
        _call(harness, "export", "latest", "--format", form, cwd=folder)
    command = [harness, "view", "--no-open", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as viewer:
        try:
            address = re.search(r"http://\S+", viewer.stdout.readline())[0]
            assert "<script" in httpx.get(address, trust_env=False).raise_for_status().text
        finally:
            viewer.terminate()


def _call(*command: object, cwd: Path | None = None) -> str:
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-3000:]}")
    return done.stdout
