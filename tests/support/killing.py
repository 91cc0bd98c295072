"""Killing a run at seeded moments, and resuming it each time."""

import json
import threading
import time

import psutil

from tests.support.command import started

_OPENED = b'{"type":"opened"'


def kill_and_resume(run, arguments, env, reference, kills, chance, resuming=()):
    """Play `run` to its end, with up to `kills` kills. Returns how many struck.

    A moment is a point in the log of `reference`, the same run uninterrupted, and then a short random
    delay. A third of them come just before a handoff, a checkpoint or a sculptor's decision is recorded.
    """
    events = [json.loads(line) for line in (reference / "events.jsonl").read_bytes().splitlines()]
    kinds = [event.get("role", event["type"]) for event in events if event["type"] not in ("opened", "ended")]
    delicate = [
        at for at, kind in enumerate(kinds) if kind in ("handoff", "checkpoint", "sculptor", "sculpted")
    ]
    moments = set(chance.sample(delicate, min(len(delicate), (kills + 2) // 3)))
    while len(moments) < kills:
        moments.add(chance.randrange(len(kinds) - 4))

    struck = 0
    for moment in [*sorted(moments), None]:
        command = ["resume", run, *resuming] if run.exists() else [*arguments, "--out", run]
        opened_before = _log(run).count(_OPENED)
        with started(*command, env=env, own_workers=True) as process:
            # A pipe that nobody reads would stop a long run.
            threading.Thread(target=process.stderr.read, daemon=True).start()
            if moment is not None and _wait_for(process, run, moment, opened_before):
                workers = psutil.Process(process.pid).children()
                time.sleep(chance.random() * 0.01)
                process.kill()
                struck += process.wait() != 0
                assert not _survivors(workers), "a worker outlived its run"
            else:
                assert process.wait() == 0
    return struck


def _wait_for(process, run, moment, opened_before):
    """Wait until this process has begun to play and the log holds `moment` events of play."""
    while process.poll() is None:
        data = _log(run)
        opened = data.count(_OPENED)
        if opened > opened_before and data.count(b"\n") - opened >= moment:
            return True
        time.sleep(0.003)
    return False


def _log(run):
    path = run / "events.jsonl"
    return path.read_bytes() if path.exists() else b""


def _survivors(workers):
    def running(worker):
        try:
            return worker.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 10
    while any(map(running, workers)) and time.monotonic() < deadline:
        time.sleep(0.01)
    return list(filter(running, workers))
