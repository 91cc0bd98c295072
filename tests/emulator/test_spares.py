"""A run takes over the worker of the one before it, and nothing else of it."""

import time

import psutil

import harness
from harness.emulator import spares
from tests.support.records import course


def workers():
    return {
        child.pid for child in psutil.Process().children() if "emulator.worker" in " ".join(child.cmdline())
    }


def test_the_next_run_takes_over_the_worker_and_plays_as_in_a_new_one():
    spares._close_all()
    others = workers()
    fresh = harness.play("random", rom="clerk", seed=2, turns=5)
    (worker,) = workers() - others
    harness.play("random", rom="clerk", seed=1, turns=30)
    again = harness.play("random", rom="clerk", seed=2, turns=5)
    assert workers() - others == {worker}
    assert course(again) == course(fresh) and again.events[-1].totals == fresh.events[-1].totals
    psutil.Process(worker).kill()
    assert course(harness.play("random", rom="clerk", seed=2, turns=5)) == course(fresh)


def test_a_spare_that_nobody_takes_is_stopped(monkeypatch):
    spares._close_all()
    others = workers()
    monkeypatch.setattr(spares, "_KEPT_SECONDS", 0)
    harness.play("random", turns=1)
    deadline = time.monotonic() + 30
    while workers() - others and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not workers() - others
