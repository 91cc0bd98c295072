"""The long checks: 2,000 turns of every game replayed from a moved folder, and runs killed 100 times."""

import random
from pathlib import Path

from benchmarks.measure import games, measure, megabytes
from harness.record.events import Played
from harness.record.run import Run
from tests.support.command import report
from tests.support.killing import kill_and_resume
from tests.support.records import course, events
from tests.support.server import ENV, base_url, own_process

KILLS = 100
KILLED_TURNS = 420


def run(scratch: Path) -> None:
    with own_process() as url:
        for rom in games():
            replay_elsewhere(scratch, url, rom)
        for rom, model in (("courier", "kimi-k3"), ("courier-gba", "claude-fable-5-2")):
            kill_often(scratch, url, rom, model)


def replay_elsewhere(scratch: Path, url: str, rom: str) -> None:
    name = Path(rom).name
    measure("--model", "kimi-k3", "--base-url", f"{url}/v1", "--rom", rom, "--out", scratch / name)
    moved = (scratch / name).rename(scratch / f"{name} moved")
    found = report("replay", moved, env={"TZ": "Asia/Kathmandu"}, timeout=3600)
    usage, turns = Run(moved).totals.own.usage, events(moved, Played)
    print(
        f"{name}: {found['turns']:,} turns and {found['checkpoints']} checkpoints replay; "
        f"{megabytes(moved):.1f} MB; {usage.cache_read / usage.input:.1%} cache reads; "
        f"{sum(not turn.settled for turn in turns) / len(turns):.1%} of turns unsettled",
        flush=True,
    )


def kill_often(scratch: Path, url: str, rom: str, model: str) -> None:
    arguments = ["--model", model, "--base-url", base_url(url, model), "--rom", rom, "--turns", KILLED_TURNS]
    whole, killed = scratch / f"{rom}-whole", scratch / f"{rom}-killed"
    measure(*arguments, "--out", whole)
    struck = kill_and_resume(killed, arguments, ENV, whole, KILLS, random.Random(0))
    assert course(killed) == course(whole)
    report("replay", killed)
    print(f"{rom} with {model}: killed {struck} times, and equal in every screenshot and request", flush=True)
