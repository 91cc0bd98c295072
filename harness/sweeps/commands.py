"""A sweep as single commands, for a scheduler. They make the very runs that the sweep would."""

import math
from collections.abc import Iterator
from dataclasses import replace

from harness.errors import InputError
from harness.record.budget import SWEEP_FILE, read_cap
from harness.session.limits import choose_limits, costs_money
from harness.session.options import Command, Options, flag_of, options_of
from harness.session.settings import spelled
from harness.sweeps.plan import Job, Plan


def single_commands(plan: Plan) -> list[list[str]]:
    """A dry run records no cap, so each paid run gets an equal part of what is left."""
    cap = plan.cap
    spent = plan.spent
    missing = plan.missing
    for job in missing:
        choose_limits(job.stating(cap), job.arm.setup)
    paid = sum(costs_money(job.arm.setup) for job in missing)
    share = None
    if cap is not None and paid:
        share = 0 if spent is None else math.floor((cap - spent) / paid * 1e6) / 1e6
        if share <= 0:
            raise InputError("Nothing is left of --max-cost. Raise it, or lift it with inf.")
    # A cap that it changes has to travel in the commands.
    is_changed = (plan.folder / SWEEP_FILE).exists() and read_cap(plan.folder) != cap
    sweep_cap = (cap or math.inf) if is_changed else None
    return [["harness", *_command(job, share, sweep_cap)] for job in missing]


def _command(job: Job, share: float | None, sweep_cap: float | None) -> list[str]:
    spent = (job.run.totals.own.cost_usd or 0) if job.run else 0
    own_cap = round(share + spent, 6) if share and costs_money(job.arm.setup) else None
    options = replace(job.stating(own_cap), sweep_max_cost=sweep_cap, fresh_setup=True)
    if job.run:
        return ["resume", _operand(job.folder), *_words(options, "resume")]
    if parent := job.arm.start.parent:
        return ["fork", _operand(f"{parent.path}@{job.turn}"), *_words(options, "fork")]
    return list(_words(replace(options, max_cost=own_cap), "play"))


def _words(options: Options, command: Command) -> Iterator[str]:
    for name in options_of(command):
        value = getattr(options, name)
        if value is True:
            yield flag_of(name)
        elif isinstance(value, dict):
            for setting in value.items():
                yield from (flag_of(name), spelled(*setting))
        elif value is not None and value is not False:
            yield from (flag_of(name), str(value))


def _operand(path: object) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
