"""Playing and reading a run, from the command line and from Python, on a day of Clerk and on a long one."""

import time
from pathlib import Path

import psutil

import harness
from benchmarks.measure import measure

GAMES = {"clerk": 122, "clerk-long": 1002}


def run(scratch: Path) -> None:
    seconds = {}
    for game, turns in GAMES.items():
        folder, late = scratch / game, f"{scratch / game}@{turns - 2}"
        commands = {
            "play": ["--model", "scribe", "--rom", game, "--rule", "tight", "--out", folder],
            "fork with a planted line": [
                "fork",
                late,
                "--rule",
                "new",
                "--plant",
                "A line.",
                "--out",
                f"{folder}-fork",
            ],
            "replay": ["replay", folder],
            "compare": ["compare", folder],
            "compare with plots": ["compare", folder, "--plots", f"{folder}-plots"],
            "notes audit": ["notes", "audit", folder],
            "export csv": ["export", folder, "--format", "csv"],
        }
        calls = {
            "play": lambda game=game, folder=folder: harness.play(
                "scribe", rom=game, rule="tight", out=f"{folder}-2"
            ),
            "replay": lambda folder=folder: harness.replay(folder),
            "compare": lambda folder=folder: harness.compare(folder),
            "notes audit": lambda folder=folder: harness.audit(harness.open_run(folder)),
            "table": lambda folder=folder: harness.table(folder),
        }
        for name, words in commands.items():
            seconds.setdefault(f"command: {name}", []).append(measure(*words).cpu)
        for name, call in calls.items():
            before = _cpu()
            call()
            seconds.setdefault(f"Python: {name}", []).append(_cpu() - before)
    for name, (short, long) in seconds.items():
        print(f"{name}: {short:.2f} s of CPU, and {long:.2f} s on 8 times the turns")


def _cpu() -> float:
    times = psutil.Process().cpu_times()
    return time.process_time() + times.children_user + times.children_system
