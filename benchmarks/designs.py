"""Each memory design: its CPU for a turn, its bill, its growth, and whether it holds on every wire format."""

import random
from pathlib import Path

from benchmarks.measure import measure
from harness.memory.editions import SHIPPED
from harness.record.run import Run
from tests.support.command import harness
from tests.support.killing import kill_and_resume
from tests.support.records import course
from tests.support.server import Server, base_url, own_process

DESIGNS = [name for name in SHIPPED if name not in ("old", "lean", "action", "evidence", "compacted")]
MODEL, WIRES = "kimi-k3", ("kimi-k3", "claude-fable-5-2", "gpt-6-sol")
TURNS, LONG_TURNS = 2000, 20_000
# Each request of `whole` or `masked` holds all the turns before it, and no host takes 2,000.
WHOLE_TURNS = 200
# These keep something that could grow.
LONG_RUNS = ("new", "recall", "edit", "sliding")


def run(scratch: Path) -> None:
    on_every_wire(scratch)
    costs(scratch)


def costs(scratch: Path) -> None:
    with own_process() as url:
        usual = {
            design: _play(scratch, url, design, WHOLE_TURNS if design in ("whole", "masked") else TURNS)
            for design in DESIGNS
        }
        for design, (cpu, played) in usual.items():
            spent = played.totals.own
            print(
                f"{design}: {cpu * 1000:.1f} ms a turn, {cpu / usual['new'][0]:.2f}x new (target 1.25x); "
                f"${spent.cost_usd:.2f} for {played.totals.turns:,} turns, "
                f"{spent.usage.cache_read / spent.usage.input:.0%} cached",
                flush=True,
            )
        for design in LONG_RUNS:
            ratio = _play(scratch, url, design, LONG_TURNS)[0] / usual[design][0]
            print(f"{design}: {ratio:.2f}x the CPU a turn at {LONG_TURNS:,} turns (target 1.1x)", flush=True)


def _play(scratch: Path, url: str, design: str, turns: int) -> tuple[float, Run]:
    options = ["--model", MODEL, "--base-url", base_url(url, MODEL), "--rom", "courier", "--rule", design]
    folder = scratch / f"{design}-{turns}"
    return measure(*options, "--turns", turns, "--out", folder).cpu / turns, Run(folder)


def on_every_wire(scratch: Path) -> None:
    """100 turns, and the same again with a kill and a resume."""
    for design in DESIGNS[1:]:
        shares = []
        for model in WIRES:
            whole, killed = scratch / f"{design}-{model}", scratch / f"{design}-{model}-killed"
            with Server() as server:
                options = [*server.options(model), "--rom", "courier", "--rule", design, "--turns", 100]
                harness(*options, "--out", whole, env=server.env)
                shares.append(server.usage.cache_read / server.usage.input)
                kills = kill_and_resume(killed, options, server.env, whole, 1, random.Random(1))
            assert kills and not server.refusals and course(killed) == course(whole)
            harness("replay", killed)
        print(
            f"{design}: resumed and replayed on each wire, {min(shares):.0%} cached at least (target 80%)",
            flush=True,
        )
