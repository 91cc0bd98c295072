"""How long `harness bench` and its check take with scribe."""

from pathlib import Path

from benchmarks.measure import measure


def run(scratch: Path) -> None:
    played = measure("bench", "--model", "scribe", "--out", scratch / "result")
    checked = measure("bench", "--check", scratch / "result")
    print(f"bench: {played.wall:.1f} s (target 30 or less, on two cores), {played.cpu:.1f} s of CPU")
    print(f"check: {checked.wall:.1f} s, with {checked.cpu / played.cpu:.2f} times the CPU of play")
