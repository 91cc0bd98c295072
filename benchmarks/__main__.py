"""python -m benchmarks [NAME...]: run the named benchmarks, or all that need nothing but this repository."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

STANDARD = (
    "speed",
    "growth",
    "startup",
    "notes",
    "viewer",
    "sweep",
    "suite",
    "comparing",
    "features",
    "bill",
    "sculptor",
    "designs",
    "stepping",
    "stores",
    "storms",
    "probes",
    "drivers",
)
ON_REQUEST = (
    "crowd",
    "lapses",
    "endurance",
    "games",
    "presses",
    "courier",
    "courier_long",
    "clerk",
    "providers",
    "install",
    "real_model",
)


def main(names: list[str]) -> None:
    if unknown := set(names) - {*STANDARD, *ON_REQUEST}:
        sys.exit(f"There is no benchmark {min(unknown)}. Choose from: {', '.join(STANDARD + ON_REQUEST)}")
    for name in names or STANDARD:
        print(f"\n== {name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HARNESS_HOME"] = str(Path(scratch, "user-index"))
            import_module(f"benchmarks.{name}").run(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
