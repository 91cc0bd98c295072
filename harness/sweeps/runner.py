"""Playing a sweep's missing runs in threads. A run mostly waits, for its model or its emulator's process."""

import os
import threading
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass

from harness.errors import HarnessError
from harness.models.connect import connect
from harness.models.functions import FunctionModel
from harness.record import events as ev
from harness.record.attempts import SWEEP_CAP
from harness.record.budget import Budget
from harness.record.run import Run
from harness.session import launch
from harness.session.addresses import refuse_straying_keys
from harness.session.options import choose_limits, costs_money
from harness.session.session import Session
from harness.sweeps.folder import Survey, check_run
from harness.sweeps.plan import Job, Plan, stated


@dataclass
class Standing:
    """Where a run stands. `status` is `waiting`, `playing`, an outcome, or `failed` if it could not play."""

    job: Job
    turn: int
    status: str = "waiting"
    detail: str = ""
    score: str = ""
    retrying: bool = False
    error: Exception | None = None


def check_ready(found: Survey) -> None:
    """A missing key or price is found out before any run begins."""
    for job in {job.arm.name: job for job in found.missing}.values():
        setup, options = job.arm.setup, job.options
        choose_limits(stated(options, found.manifest.max_cost), setup)
        parent = job.arm.start.parent.header.setup if job.arm.start.parent else None
        refuse_straying_keys(setup, options.base_url, options.sculptor_base_url, parent)
        models = [] if job.arm.function else [(setup.model, options.base_url)]
        if setup.sculptor:
            models.append((setup.sculptor.model, options.sculptor_base_url))
        for model, address in models:
            connect(model, base_url=address, seed=0).close()


class Runner:
    def __init__(self, plan: Plan, found: Survey, should_stop: Callable[[], bool]) -> None:
        self._runs, self._should_stop = found.runs, should_stop
        self.cap = found.manifest.max_cost
        self._budget = None if self.cap is None else Budget(plan.folder, self.cap)
        self._costs = {name: run.totals.own.cost_usd for name, run in found.runs.items()}
        self.standings = [Standing(job, turn_reached(found, job)) for job in found.missing]
        self.ended: deque[Standing] = deque()
        self._waiting = deque(self.standings)
        # Dozens of emulators that start together would each take long enough to pass for hung.
        self._starting = threading.Semaphore(os.cpu_count() or 1)

    @property
    def spent(self) -> float | None:
        costs = list(self._costs.values())
        return None if None in costs else sum(filter(None, costs))

    def play(self, at_once: int, tick: Callable[[], None], tick_seconds: float = 0.25) -> None:
        """`tick` is called from this thread. The others are daemons, so a second Ctrl-C need not wait."""
        count = min(at_once, len(self.standings))
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(count)]
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(tick_seconds)
                tick()
        tick()

    def _work(self) -> None:
        while not self._should_stop():
            try:
                standing = self._waiting.popleft()
            except IndexError:
                return
            try:
                standing.status, standing.detail = self._play(standing)
            except Exception as error:  # Whatever ends one run, the rest go on.
                standing.error = error
                expected = isinstance(error, HarnessError | OSError)
                standing.status, standing.detail = "failed", str(error) if expected else repr(error)
            self.ended.append(standing)

    def _play(self, standing: Standing) -> tuple[ev.Outcome, str]:
        job, name = standing.job, standing.job.folder.name

        def notice(event: ev.Event) -> None:
            self._costs[name] = session.state.totals.own.cost_usd
            standing.turn, standing.score = session.state.turn, _score(session.state.totals)
            standing.retrying = isinstance(event, ev.Retry)

        def before_request() -> bool:
            starting.close()
            return self._should_stop()

        with ExitStack() as starting:
            starting.enter_context(self._starting)
            if self._should_stop():
                return "interrupted", ""
            if self._budget and costs_money(job.arm.setup) and self._budget.is_exhausted(job.arm.setup):
                return "cost_limit", SWEEP_CAP
            with self._open(job) as session:
                check_run(job, session.run)  # A ROM or a save can change while a sweep plays.
                standing.status = "playing"
                ending = session.play(session.begin([notice], before_request, self._budget))
        return ending.outcome, ending.detail

    def _open(self, job: Job) -> AbstractContextManager[Session]:
        arm, run = job.arm, self._runs.get(job.folder.name)
        options = stated(job.options, self.cap, run or arm.start.parent)
        player = FunctionModel(arm.function) if arm.function else None
        if run:
            return launch.resume(Run(job.folder), options, player)
        if arm.start.parent:
            return launch.fork(arm.start.parent, arm.start.turn, options, player, lambda *_: arm.setup)
        return launch.start(options, player, arm.setup)


def _score(totals: ev.Totals) -> str:
    if totals.trials:
        return f"Trials right: {totals.trials_right}/{totals.trials}"
    return f"Milestones: {totals.milestones}" * bool(totals.milestones)


def turn_reached(found: Survey, job: Job) -> int:
    run = found.runs.get(job.folder.name)
    return run.totals.turns if run else job.arm.start.turn
