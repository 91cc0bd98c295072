"""Each way of playing and reading a run, by command, from Python and in the viewer, at two lengths."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import psutil

import harness
from benchmarks.measure import measure
from tests.support.browser import viewer
from tests.support.long_runs import play_long

CLERK = {"clerk": 122, "clerk-long": 1002}
COURIER_TURNS = (2000, 20_000)
STORE = Path(__file__).parents[1] / "examples" / "sqlite_store.py"
DESIGNS = {
    "tight": ["--rule", "tight"],
    "masked": ["--rule", "masked"],
    "store": ["--notebook", STORE, "--set", "memory_bytes=1000"],
}

Timings = Iterator[tuple[str, float]]


def run(scratch: Path) -> None:
    os.environ["CHEAP_MODEL"] = "scribe"  # It writes the store's handoffs.
    for design, options in DESIGNS.items():
        _report(
            f"Clerk, {design}", {n: _clerk(scratch / design / game, options) for game, n in CLERK.items()}
        )
    _report("courier-long", {n: _courier(scratch / f"courier-{n}", n) for n in COURIER_TURNS})


def _report(title: str, by_length: dict[int, Timings]) -> None:
    seconds = defaultdict(list)
    for timings in by_length.values():
        for name, cpu in timings:
            seconds[name].append(cpu)
    short, long = by_length
    print(f"\n{title}: seconds of CPU at {short:,} and {long:,} turns. Target: at most {long / short:.0f}x")
    for name, (first, second) in seconds.items():
        print(f"{name:<34}{first:>7.2f}{second:>7.2f}{second / max(first, 0.01):>7.1f}x", flush=True)


def _clerk(folder: Path, options: list[str]) -> Timings:
    game = ["--model", "scribe", "--rom", folder.name, "--seed", 1, *options]
    yield "command: play", measure(*game, "--out", folder).cpu
    own = options[:2] if "--notebook" in options else []
    late = f"{folder}@{CLERK[folder.name] - 2}"
    yield "command: fork", measure("fork", late, *own, "--out", f"{folder}-fork").cpu
    yield from reading(folder)


def _courier(folder: Path, turns: int) -> Timings:
    yield "Python: play", _cpu_of(partial(play_long, folder, 5, turns, 4000))
    yield from reading(folder)


def reading(folder: Path) -> Timings:
    commands = {
        "replay": ["replay"],
        "compare": ["compare"],
        "compare with plots": ["compare", "--plots", f"{folder}-plots"],
        "notes audit": ["notes", "audit"],
        "notes blame": ["notes", "blame"],
        "export": ["export", "--format", "csv"],
    }
    for name, words in commands.items():
        yield f"command: {name}", measure(*words, folder).cpu
    for function in (harness.compare, harness.table):
        yield f"Python: {function.__name__}", _cpu_of(partial(function, folder))
    run = harness.open_run(folder)
    yield "Python: audit", _cpu_of(partial(harness.audit, run))
    yield "Python: the last request", _cpu_of(partial(run.request_at, run.totals.turns))
    yield from _viewing(folder, run.totals.turns)


def _viewing(folder: Path, turns: int) -> Timings:
    """What the page asks for when it opens the last turn and then each of its tabs."""
    with viewer(folder) as address, httpx.Client(base_url=address, trust_env=False, timeout=None) as client:

        def ask(path: str) -> Any:
            answer = client.get(f"data/{path}").raise_for_status().json()
            return ask(path) if path.endswith("findings") and not answer["done"] else answer

        client.get("icon.svg")
        yield "viewer: listing", _cpu_of(partial(ask, "listing"))
        (row,) = ask("listing")["runs"]
        run = f"runs/{row['key']}"
        yield "viewer: outline", _cpu_of(partial(ask, f"{run}/outline"))
        last = (turns - 1) // ask(f"{run}/outline")["block_turns"]
        for part in (f"turns/{last}", f"notes/{last}", f"requests/{last}", "habits", "findings"):
            yield f"viewer: {part.split('/')[0]}", _cpu_of(partial(ask, f"{run}/{part}"))


def _cpu_of(call: Callable[[], object]) -> float:
    before = _cpu()
    call()
    return _cpu() - before


def _cpu() -> float:
    """Of this process and of its children, whether they have ended or not."""
    own = psutil.Process()
    ended = own.cpu_times()
    living = sum(sum(child.cpu_times()[:2]) for child in own.children())
    return time.process_time() + ended.children_user + ended.children_system + living
