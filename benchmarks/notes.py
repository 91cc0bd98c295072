"""Each `notes` command through the real command line, on a run and on one ten times as long.

First, how many lost passwords the audit finds on Courier, and what it says of a flawless player.
"""

import resource
import subprocess
import sys
import time
from itertools import groupby
from pathlib import Path

from harness.analysis.gate import Gate
from harness.analysis.notes.audit import audit
from harness.api import play
from harness.record.run import Run
from harness.sculptor.policy import GATED
from tests.support.courier_player import courier_player
from tests.support.long_runs import play_long
from tests.support.scripted_runs import ForgetfulCourier, long_run

REPEATS = 2


def cpu_seconds(*arguments: object) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def once() -> float:
        before = spent()
        subprocess.run(
            [sys.executable, "-m", "harness", *map(str, arguments)], check=True, capture_output=True
        )
        return spent() - before

    return min(once() for _ in range(REPEATS))


def commands(run: Run) -> dict[str, tuple[object, ...]]:
    belief = run.turns[len(run.turns) // 2].notes.split("\n")[-1].split(".")[0]
    return {
        "show": ("show", run.path),
        "log": ("log", run.path, "--handoffs"),
        "diff": ("diff", f"{run.path}@{len(run.turns) // 2}", run.path),
        "diff of two runs": ("diff", run.path, run.path.with_name("other")),
        "stats": ("stats", run.path),
        "blame": ("blame", run.path),
        "trace": ("trace", run.path, belief),
        "audit": ("audit", run.path),
    }


def signal_milliseconds(run: Run) -> list[float]:
    """For each tenth of the run."""
    gate, tenth = Gate(run.png, GATED), len(run.turns) // 10
    spent = []
    for _, events in groupby(run.events, lambda event: max(0, event.turn - 1) // tenth):
        before = time.process_time()
        for event in events:
            gate.notice(event)
            gate.trigger()
        spent.append(1000 * (time.process_time() - before) / tenth)
    return spent


def lost_passwords(scratch: Path) -> None:
    """Each of the five passwords is struck out in two worlds: at once, and five turns on."""
    needed = found = others = 0
    for seed in range(10):
        player = ForgetfulCourier(password=seed % 5, after_turns=1 if seed < 5 else 5)
        findings = audit(play(player.play, rom="courier", seed=seed, turns=900, out=scratch / f"lost-{seed}"))
        naming = sum(player.struck in finding.text for finding in findings) if player.missed else 0
        needed, found, others = needed + player.missed, found + bool(naming), others + len(findings) - naming
    print(f"Lost passwords: {found} found of {needed} that were still needed; {others} other findings")
    flawless = [
        play(courier_player, rom="courier", seed=seed, turns=900, out=scratch / f"flawless-{seed}")
        for seed in range(10, 14)
    ]
    print(f"Flawless player: {sum(len(audit(each)) for each in flawless)} findings in {len(flawless)} runs")


def real_map(scratch: Path) -> None:
    """Over a hundred short lines, of which dozens change at once. Only the audit looks at the screenshots."""
    played = play_long(scratch / "map", seed=1, turns=2_000, memory_bytes=4_000)
    print("2,000 turns of courier-long, whose map is rewritten in each. Targets: 2 s, and 5 s for the audit.")
    for name, arguments in commands(played).items():
        print(f"{name:<24}{cpu_seconds('notes', *arguments):>14.2f}")


def run(scratch: Path) -> None:
    lost_passwords(scratch)
    long_run(scratch / "other", 2_000, 2_000)
    runs = [commands(long_run(scratch / f"notes-{size}", size, size)) for size in (2_000, 20_000)]
    print("CPU seconds, with a version in every turn. Targets: 2 s on 2,000, and growth of 10x at most.")
    print(f"{'':<24}{'2,000':>14}{'20,000':>14}{'growth':>9}")
    for name in runs[0]:
        short, long = (cpu_seconds("notes", *each[name]) for each in runs)
        print(f"{name:<24}{short:>14.2f}{long:>14.2f}{long / short:>8.1f}x")
    small, large = (
        long_run(scratch / f"pictures-{turns}", turns, turns // 10, screenshots=True)
        for turns in (2_000, 20_000)
    )
    short, long = (cpu_seconds("notes", "audit", each.path) for each in (small, large))
    print(f"{'with screenshots (5 s)':<24}{short:>14.2f}{long:>14.2f}{long / short:>8.1f}x")
    first, *_, last = signal_milliseconds(large)
    print(f"Live signals over 20,000 turns: {first:.2f} ms a turn in the first tenth, {last:.2f} in the last")
    real_map(scratch)
