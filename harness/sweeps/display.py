"""A sweep at the terminal: what it will cost, and the progress of all its runs."""

import shlex
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

from harness.analysis.estimate import estimate, notebook_caveat
from harness.common.progress import Bars
from harness.common.terminal import dollars, duration, one_line, progress, say
from harness.record import lock
from harness.record.budget import write_cap
from harness.record.events import FINISHED
from harness.record.run import LOCK
from harness.session.endings import cause
from harness.session.limits import tier_notice
from harness.sweeps.arms import choose_arms
from harness.sweeps.plan import Plan, make_plan
from harness.sweeps.runner import Runner, check_ready
from harness.sweeps.study import Study

_SECONDS_BETWEEN_SUMS = 15


def play_sweep(study: Study, interrupted: Callable[[], bool]) -> Plan:
    """Play what is missing, for the command line and for Python."""
    arms = choose_arms(study)
    plan = make_plan(study, arms)
    check_ready(plan)
    plan.folder.mkdir(parents=True, exist_ok=True)
    with lock.held(plan.folder / LOCK):
        plan = make_plan(study, arms)  # Another sweep may have written to the folder meanwhile.
        write_cap(plan.folder, plan.cap)
        introduce(plan, study.at_once)
        runner = Runner(plan, interrupted)
        with suppress(KeyboardInterrupt), Bars(_SECONDS_BETWEEN_SUMS) as bars:
            runner.play(study.at_once, _SweepDisplay(runner, bars).tick)
    return plan


def introduce(plan: Plan, at_once: int) -> None:
    runs = len(plan.jobs)
    arms = plan.arms
    missing = plan.missing
    last = max(job.last_turn for job in missing or plan.jobs)
    games = " and ".join(dict.fromkeys(arm.start.game.rom.info.name for arm in arms))
    moments = dict.fromkeys(f"{arm.start.parent.name}@{arm.start.turn}" for arm in arms if arm.start.parent)
    memory = "the memory kept" if arms[0].options.keep_memory else "blank memory"
    origin = f", from {' and '.join(moments)} with {memory}" if moments else ""
    say(f"Sweep of {games} to turn {last:,}{origin}: {len(arms)} x {runs // len(arms)} (arms x seeds).")
    memories = (arm.conditions["memory"] for arm in arms)
    for edit in dict.fromkeys(each for each in memories if ":" in each):
        say(one_line(edit[0].upper() + edit[1:], 400))
    say(f"{len(missing)} of {runs} runs to play, in {plan.folder}")
    if others := plan.others:
        say(
            f"The folder holds {len(others)} more runs, such as {min(others)}. "
            "`compare` and `export` will include them."
        )
    if not all(job.is_outside for job in missing):
        _forecast(plan, at_once)


def advice_for_outsiders(plan: Plan) -> str:
    """How to play the runs that have been laid out, or "" if none waits."""
    waiting = [job for job in plan.jobs if not job.was_finished and job.awaits_player]
    if not waiting:
        return ""
    first = waiting[0]
    words = ["harness", "turn" if first.arm.setup.model.is_agent else "resume", str(first.folder)]
    if isinstance(first.options.notebook, str):
        words += ["--notebook", first.options.notebook]
    return (
        f"Runs that wait for their player: {len(waiting)}. Play each, as in `{shlex.join(words)}`, "
        "and then give this command again."
    )


def _forecast(plan: Plan, at_once: int) -> None:
    arms = {job.arm.name: job.arm for job in plan.missing}
    for notice in dict.fromkeys(tier_notice(arm.setup, arm.options.tier) for arm in arms.values()):
        say(notice)
    each = []
    left = Counter((job.arm.name, job.last_turn - job.turn) for job in plan.missing if not job.is_outside)
    for (name, turns), count in left.items():
        arm = arms[name]
        each += [estimate(arm.setup, arm.start.game.rom.info.console, turns, tier=arm.options.tier)] * count
    known = [one.cost_usd for one in each if one.cost_usd]
    low, likely, high = (sum(getattr(cost, bound) for cost in known) for bound in ("low", "likely", "high"))
    price = f"about {dollars(likely)} ({dollars(low)} to {dollars(high)})" if high else "no cost"
    if unpriced := len(each) - len(known):
        price = f"{price} and {unpriced} runs of unknown cost" if high else "cost unknown"
    seconds = [one.seconds.likely for one in each]
    longest = duration(max(sum(seconds) / at_once, *seconds))
    say(f"Estimate: {price}, and about {longest} with {at_once} at once.")
    say(max(notebook_caveat(arm.setup) for arm in arms.values()))
    if plan.cap is not None:
        warning = " That is unlikely to cover the rest." if (plan.spent or 0) + likely > plan.cap else ""
        say(f"The cap for the whole is {dollars(plan.cap)}, and {dollars(plan.spent)} is spent.{warning}")


class _SweepDisplay:
    """A line for each run that ends, and the sums. A terminal also has a bar for each run in play."""

    def __init__(self, runner: Runner, bars: Bars) -> None:
        self._runner = runner
        self._bars = bars
        self._started = time.monotonic()
        self._jobs = runner.plan.missing
        self._runs = len(runner.plan.jobs)
        self._ended = self._runs - len(self._jobs)

    def tick(self) -> None:
        bars = self._bars
        while self._runner.ended:
            job = self._runner.ended.popleft()
            self._ended += 1
            why = "" if job.status in FINISHED else cause(job.status, job.detail)
            ending = f"{job.status} at turn {job.turn}. {why or job.score}"
            bars.drop(job.folder.name)
            bars.line(f"[{self._ended}/{self._runs}] {job.folder.name}: {ending}".rstrip())
        bars.show("runs ended", self._ended, self._runs, ", ".join(self._sums()))
        playing = [job for job in self._jobs if job.status == "playing"] if bars.live else []
        for job in playing[: max(1, progress.height - 4)]:
            bars.show(job.folder.name, job.turn, job.last_turn, "retrying" if job.retrying else job.score)

    def _sums(self) -> Iterator[str]:
        plan = self._runner.plan
        unended = (job for job in self._jobs if job.status in ("waiting", "playing") and not job.is_outside)
        left = sum(max(0, job.last_turn - job.turn) for job in unended)
        yield f"{left:,} turns to go"
        yield f"cost {dollars(plan.spent)}" + (f" of {dollars(plan.cap)}" if plan.cap else "")
        if played := sum(job.turn - job.first_turn for job in self._jobs):
            yield f"about {duration((time.monotonic() - self._started) / played * left)} left"
