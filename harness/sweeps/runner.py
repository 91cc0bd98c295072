"""Playing a sweep's missing runs in threads. A run mostly waits, for its model or its emulator's process."""

import os
import threading
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

from harness.analysis.scorecard import scorecard
from harness.errors import HarnessError
from harness.models.connect import connect
from harness.models.hosts import PYTHON
from harness.record import events as ev
from harness.record.attempts import SWEEP_CAP
from harness.record.budget import Budget
from harness.record.run import Run
from harness.session import launch
from harness.session.addresses import models_of, refuse_straying_keys
from harness.session.limits import choose_limits, costs_money
from harness.session.session import Session
from harness.session.starts import moment_of
from harness.sweeps.plan import Job, Plan

_TICK_SECONDS = 0.25


def check_ready(plan: Plan) -> None:
    """A missing key or price is found out before any run begins."""
    for job in {job.arm.name: job for job in plan.missing}.values():
        setup = job.arm.setup
        options = job.options
        parent = job.arm.start.parent
        choose_limits(job.stating(plan.cap), setup)
        refuse_straying_keys(options, setup, parent.header.setup if parent else None)
        for _, model, address in models_of(setup, options):
            if model.provider != PYTHON:
                connect(model, base_url=address, seed=0).close()


class Runner:
    def __init__(self, plan: Plan, should_stop: Callable[[], bool]) -> None:
        self.plan = plan
        self._should_stop = should_stop
        self._budget = None if plan.cap is None else Budget(plan.folder, plan.cap)
        self._waiting = iter(plan.missing)
        self.ended: deque[Job] = deque()
        # Runs queue to start and to emulate. If dozens shared the processors, each would be as slow as all.
        self._processors = threading.Semaphore(os.cpu_count() or 1)

    def play(self, at_once: int, tick: Callable[[], None]) -> None:
        """`tick` is called from this thread. The others are daemons, so a second Ctrl-C need not wait."""
        threads = [threading.Thread(target=self._work, daemon=True) for _ in self.plan.missing[:at_once]]
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(_TICK_SECONDS)
                tick()
        tick()

    def _work(self) -> None:
        for job in self._waiting:
            if self._should_stop():
                return
            try:
                job.status, job.detail = self._play(job)
            except Exception as error:  # Whatever ends one run, the rest go on.
                job.error = error
                expected = isinstance(error, HarnessError | OSError)
                job.status = "failed"
                job.detail = str(error) if expected else repr(error)
            self.ended.append(job)

    def _play(self, job: Job) -> tuple[ev.Outcome, str]:
        def notice(event: ev.Event) -> None:
            totals = session.state.totals
            self.plan.costs[job.folder.name] = totals.own.cost_usd
            job.turn = totals.turns
            job.retrying = isinstance(event, ev.Retry)
            if totals.milestones and not totals.trials:
                job.score = f"Milestones: {totals.milestones}"
            # A user's notebook hears the reply first, and may wait for a service of its own.
            if isinstance(event, ev.Call) and event.role == "player" and not job.options.notebook:
                working.enter_context(self._processors)

        def before_request() -> bool:
            working.close()
            return self._should_stop()

        setup = job.arm.setup
        with ExitStack() as working:
            working.enter_context(self._processors)
            if self._should_stop():
                return "interrupted", ""
            if self._budget and costs_money(setup) and self._budget.is_exhausted(setup):
                return "cost_limit", SWEEP_CAP
            if job.is_laid_out(self.plan.cap):  # Its player may be at it now.
                return "waiting", ""
            with self._open(job) as session:
                job.status = "playing"
                session.begin([notice], self._budget)
                ending = session.play(before_request)
        if ending.totals.trials:
            job.score = next(scorecard(session.run, ending).sentences(), "")
        return ending.outcome, ending.detail

    def _open(self, job: Job) -> AbstractContextManager[Session]:
        start = job.arm.start
        options = job.stating(self.plan.cap)
        if job.run:
            return launch.resume(Run(job.folder), options)
        # A fork takes over the state that it starts from, so each needs its own.
        own_start = moment_of(start.parent, start.turn, options) if start.parent else start
        return launch.begin(job.arm.setup, own_start, options)
