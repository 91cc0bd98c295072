"""What each sculptor policy costs against the plain run, and how often the gate fires.

The sculptor always passes, so that the player does the same in every run and only the policy's cost differs.
$HARNESS_GATE_RUNS may name a folder of runs, imported ones for instance, to pass through the gate.
"""

import os
from collections import Counter
from pathlib import Path

from benchmarks.measure import measure
from harness.analysis.gate import Gate
from harness.record.events import Consulted, Played
from harness.record.locate import run_folders
from harness.record.run import Run
from harness.sculptor.policy import GATED, POLICIES
from tests.support.sculpting import (
    FALSE_NOTE,
    decide,
    healthy_courier,
    rescuer,
    trapped_courier,
    with_sculptor,
)
from tests.support.server import Server, play

MODEL = "claude-fable-5-2"
PLAYERS = {"healthy": healthy_courier, "trapped": trapped_courier, "aimless": play}
TURNS = 300


def run(scratch: Path) -> None:
    for name, player in PLAYERS.items():
        plain = _play(scratch / name, player).totals.own.cost_usd
        for policy in POLICIES:
            sculpted = _play(scratch / f"{name}-{policy}", player, policy)
            totals = sculpted.totals
            print(
                f"{name} player, {policy}: asked on {totals.sculptor.calls} of {totals.turns} turns, "
                f"{totals.own.cost_usd / plain:.2f}x the plain run's ${plain:.2f}",
                flush=True,
            )
    _time_rescue(scratch)
    if folder := os.environ.get("HARNESS_GATE_RUNS"):
        for path in run_folders(Path(folder)):
            _count_firings(Run(path))


def _play(folder: Path, player, policy: str | None = None, sculptor=lambda _: decide("pass_through")) -> Run:
    with Server(with_sculptor(sculptor, player), piece=400) as server:
        options = [*server.options(MODEL), "--rom", "courier", "--turns", TURNS, "--out", folder]
        if policy:
            options += ["--sculptor", MODEL, "--sculptor-base-url", server.url, "--sculptor-policy", policy]
        measure(*options, "--max-cost", 1000)
    return Run(folder)


def _time_rescue(scratch: Path) -> None:
    helped = _play(scratch / "rescued", trapped_courier, "gated", rescuer)
    trapped = [turn.turn for turn in helped.turns if FALSE_NOTE in turn.notes]
    print(
        f"trapped at turn {trapped[0]} and freed under gated after {len(trapped)} turns; "
        f"{helped.totals.milestones} milestones, against {Run(scratch / 'trapped').totals.milestones} alone"
    )


def _count_firings(run: Run) -> None:
    """With the cool-down, and without the budget."""
    gate, kinds, fired, last = Gate(run.png, GATED), Counter(), [], -GATED.cooldown_turns
    for event in run.events:
        gate.notice(event)
        if (
            isinstance(event, Played)
            and (trigger := gate.trigger())
            and event.turn - last >= GATED.cooldown_turns
        ):
            gate.notice(Consulted(turn=event.turn, trigger=trigger))
            kinds.update(kind for kind in GATED.signals if f"{kind}: " in trigger)
            fired.append(last := event.turn)
    turns = run.totals.turns
    print(f"{run.name}: the gate fires on {len(fired)} of {turns:,} turns: {dict(kinds)}, at {fired}")
