"""A sweep at the terminal: what it will cost, and one display for all of its runs."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from rich.console import Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table

from harness.analysis.estimate import Estimate, estimate
from harness.common.progress_panel import ProgressPanel
from harness.common.terminal import dollars, duration, one_line, progress, say
from harness.record.events import FINISHED
from harness.session.display import WHY
from harness.session.options import tier_notice
from harness.sweeps.arms import Arm
from harness.sweeps.folder import Survey, claim, survey
from harness.sweeps.plan import Plan
from harness.sweeps.runner import Runner, check_ready, turn_reached

_PIPED_EVERY_SECONDS = 15


def introduce(plan: Plan, found: Survey, at_once: int) -> None:
    runs, arms = len(plan.jobs), len(plan.arms)
    last = max(job.turns_after(0) for job in plan.jobs[:arms])
    games = " and ".join(dict.fromkeys(start.game.name for start in plan.starts))
    say(f"Sweep of {games} to turn {last:,}{_origin(plan)}: {arms} x {runs // arms} (arms x seeds).")
    for memory in dict.fromkeys(arm.conditions.get("memory", "") for arm in plan.arms):
        if ":" in memory:
            say(one_line(memory[0].upper() + memory[1:], 400))
    say(f"{len(found.missing)} of {runs} runs to play, in {plan.folder}")
    if others := found.runs.keys() - {job.folder.name for job in plan.jobs}:
        say(f"The folder holds {len(others)} more runs, such as {min(others)}, which `compare` will include.")
    if not found.missing:
        return
    named = {job.arm.name: job.arm for job in found.missing}
    for notice in dict.fromkeys(tier_notice(arm.setup, arm.options.tier) for arm in named.values()):
        say(notice)
    left = Counter((job.arm.name, job.turns_after(turn_reached(found, job))) for job in found.missing)
    each = [(_estimate(named[name], turns), count) for (name, turns), count in left.items()]
    known = [(one.cost_usd, count) for one, count in each if one.cost_usd]
    low, likely, high = (
        sum(getattr(cost, bound) * count for cost, count in known) for bound in ("low", "likely", "high")
    )
    price = f"about {dollars(likely)} ({dollars(low)} to {dollars(high)})" if high else "no cost"
    if unpriced := len(found.missing) - sum(count for _, count in known):
        price = f"{price} and {unpriced} runs of unknown cost" if high else "cost unknown"
    shared = sum(one.seconds.likely * count for one, count in each) / at_once
    seconds = max(shared, *(one.seconds.likely for one, _ in each))
    say(f"Estimate: {price}, and about {duration(seconds)} with {at_once} at once.")
    if (cap := found.manifest.max_cost) is not None:
        short = (found.spent or 0) + likely > cap
        warning = " That is unlikely to cover the rest." if short else ""
        say(f"The cap for the whole is {dollars(cap)}, and {dollars(found.spent)} is spent.{warning}")


def _origin(plan: Plan) -> str:
    moments = " and ".join(f"{start.parent.name}@{start.turn}" for start in plan.starts if start.parent)
    memory = "blank memory" if plan.arms[0].options.fresh_memory else "the memory kept"
    return f", from {moments} with {memory}" if moments else ""


def _estimate(arm: Arm, turns: int) -> Estimate:
    return estimate(arm.setup, arm.start.game.console, turns, tier=arm.options.tier)


class SweepDisplay(ProgressPanel):
    """A live table on a terminal. When piped, a line for each run that ends, and the sums now and then."""

    def __init__(self, plan: Plan, runner: Runner, stopping: Callable[[], object]) -> None:
        self._plan, self._runner, self._stopping = plan, runner, stopping
        self._started = self._said_at = time.monotonic()
        self._turns_before = sum(each.turn for each in runner.standings)
        self._ended = len(plan.jobs) - len(runner.standings)
        self._said_stopping = False
        super().__init__(transient=True)

    def tick(self) -> None:
        while self._runner.ended:
            each = self._runner.ended.popleft()
            self._ended += 1
            why = "" if each.status in (*FINISHED, "interrupted") else each.detail or WHY.get(each.status, "")
            count = f"[{self._ended}/{len(self._plan.jobs)}]"
            ending = f"{each.status} at turn {each.turn}. {why or each.score}"
            self.line(f"{count} {each.job.folder.name}: {ending}".rstrip())
        if self._stopping() and not self._said_stopping:
            self._said_stopping = True
            self.line("Stopping once the replies under way have arrived. Ctrl-C again drops them.")
        if not self.live and time.monotonic() - self._said_at > _PIPED_EVERY_SECONDS:
            self._said_at = time.monotonic()
            self.line(self._sums())

    def _sums(self) -> str:
        standings, runner = self._runner.standings, self._runner
        played = sum(each.turn for each in standings) - self._turns_before
        left = sum(e.job.turns_after(e.turn) for e in standings if e.status in ("waiting", "playing"))
        sums = [
            f"{self._ended} of {len(self._plan.jobs)} runs ended",
            f"{left:,} turns to go",
            f"cost {dollars(runner.spent)}" + (f" of {dollars(runner.cap)}" if runner.cap else ""),
        ]
        if played:
            sums.append(f"about {duration((time.monotonic() - self._started) / played * left)} left")
        return ", ".join(sums)

    def panel(self) -> RenderableType:
        room = max(1, progress.height - 4)
        playing = [each for each in self._runner.standings if each.status == "playing"]
        grid = Table.grid(padding=(0, 2))
        for each in playing[:room]:
            start = each.job.arm.start.turn
            grid.add_row(
                one_line(each.job.folder.name, 36),
                ProgressBar(each.job.turns_after(start), each.turn - start, width=16),
                f"{each.turn:,}/{each.turn + each.job.turns_after(each.turn):,}",
                "retrying" if each.retrying else each.score,
            )
        if len(playing) > room:
            grid.add_row(f"and {len(playing) - room} more")
        return Group(grid, self._sums())


def play_sweep(plan: Plan, max_cost: float | None, at_once: int, interrupted: Callable[[], bool]) -> Runner:
    """Play what is missing, for the command line and for Python."""
    check_ready(survey(plan, max_cost))
    with claim(plan, max_cost) as found:
        introduce(plan, found, at_once)
        runner = Runner(plan, found, interrupted)
        with suppress(KeyboardInterrupt), SweepDisplay(plan, runner, interrupted) as display:
            runner.play(at_once, display.tick)
    return runner
