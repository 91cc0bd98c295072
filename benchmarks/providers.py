"""Full-length runs against the strict server: the share of input read from the cache, and faults."""

import itertools
import os
from pathlib import Path

from harness.record.events import Retry
from harness.record.run import Run
from tests.support.command import harness
from tests.support.server import Server

TURNS = 2000
PLAYERS = [("kimi-k3", "new"), ("claude-fable-5-2", "old")]
FAULTS = [*[None] * 5, "rate_limit", *[None] * 7, "overloaded", "cut", *[None] * 3, "dropped"]


def play(folder: Path, model: str, rule: str, rom: str, faults: list[str | None]) -> Run:
    with Server(faults=itertools.cycle(faults)) as server:
        options = ["--rule", rule, "--rom", rom, "--turns", TURNS, "--out", folder]
        harness(*server.options(model), *options, env=server.env, timeout=3600)
    assert not server.refusals
    assert faults or Run(folder).totals.player.usage == server.usage
    return Run(folder)


def story(played: Run) -> list[object]:
    return [(turn.frame, turn.buttons, turn.notes, turn.handoff) for turn in played.turns]


def run(scratch: Path) -> None:
    games = os.environ.get("HARNESS_GAMES")
    roms = ["courier", *map(str, Path(games).glob("*[Ff]lora*.gba") if games else ())]
    for number, (rom, (model, rule)) in enumerate(itertools.product(roms, PLAYERS)):
        clean = play(scratch / f"clean-{number}", model, rule, rom, [])
        usage = clean.totals.player.usage
        print(
            f"{model}, {rule}, {Path(rom).name}: {len(clean.turns):,} turns, "
            f"{usage.cache_read / usage.input:.1%} of input read from the cache (target 90%)",
            flush=True,
        )
        if rom == "courier":
            faulty = play(scratch / f"faulty-{number}", model, rule, rom, FAULTS)
            retries = sum(isinstance(event, Retry) for event in faulty.events)
            same = story(faulty) == story(clean)
            print(f"  the same turn for turn after {retries} faults: {same} (target True)")
