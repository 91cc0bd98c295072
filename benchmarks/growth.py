"""Whether anything grows with the length of a run: time, memory, and the wait for resume and fork."""

from pathlib import Path

from benchmarks.measure import measure, megabytes, seconds_to_first_request
from harness.record.run import Run
from tests.support.server import base_url, own_process

MODEL = "kimi-k3"
LENGTHS = (2_000, 20_000)


def run(scratch: Path) -> None:
    for rom in ("courier", "courier-gba"):
        measures = []
        for turns in LENGTHS:
            folder = scratch / f"{rom}-{turns}"
            with own_process() as url:
                # One turn short of a checkpoint is where most has to be emulated again.
                options = ("--rom", rom, "--turns", turns - 1, "--out", folder)
                played = measure("--model", MODEL, "--base-url", base_url(url, MODEL), *options)
            assert Run(folder).totals.turns == turns - 1
            measures.append((played.cpu / turns, played.peak_mb))
            fork = seconds_to_first_request(
                MODEL, "fork", folder, "--turns", turns, "--out", f"{folder}-fork"
            )
            resume = seconds_to_first_request(MODEL, "resume", folder, "--turns", turns)
            print(
                f"{rom}, {turns:,} turns: {played.cpu / turns * 1000:.1f} ms of CPU a turn, "
                f"{played.peak_mb:.0f} MB at the peak, {megabytes(folder):.1f} MB on disk; "
                f"first request after {resume:.2f} s for resume and {fork:.2f} s for fork (target 3)",
                flush=True,
            )
        time, memory = (long / short for short, long in zip(*measures, strict=True))
        print(f"{rom}, long against short: {time:.2f}x the CPU a turn, {memory:.2f}x the memory (target 1.1)")
