"""Running the real command line."""

import json
import os
import subprocess
import sys

HARNESS = [sys.executable, "-m", "harness"]


def harness(*arguments, expect=0, env=None, cwd=None, timeout=300):
    """Run a command, and check its exit code and that it showed no traceback."""
    done = subprocess.run(
        [*HARNESS, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=timeout,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == expect, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def report(*arguments, **options):
    return json.loads(harness(*arguments, "--json", **options).stdout)


def exported_turns(run):
    return [
        json.loads(line) for line in harness("export", run, "--format", "jsonl").stdout.split("\n") if line
    ]
