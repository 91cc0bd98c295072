"""A sweep as single commands, for a scheduler. They make the very runs that the sweep would."""

import dataclasses
import math

import msgspec
from msgspec.structs import replace

from harness.errors import InputError
from harness.record.manifest import read_manifest
from harness.session.options import RESUME, Options, choose_limits, costs_money
from harness.sweeps.folder import Survey
from harness.sweeps.plan import Plan, stated


def single_commands(plan: Plan, found: Survey) -> list[list[str]]:
    """A dry run records no cap, so each paid run gets an equal part of what is left."""
    cap, commands = found.manifest.max_cost, []
    paid = sum(costs_money(job.arm.setup) for job in found.missing)
    recorded = read_manifest(plan.folder)
    # A dry run writes nothing, so a cap that it changes has to travel in the commands.
    new_cap = (math.inf if cap is None else cap) if recorded and recorded.max_cost != cap else None
    for planned in found.missing:
        job = dataclasses.replace(planned, options=replace(planned.options, sweep_max_cost=new_cap))
        choose_limits(stated(job.options, cap), job.arm.setup)
        run, own_cap = found.runs.get(job.folder.name), None
        if cap is not None and costs_money(job.arm.setup):
            share = 0 if found.spent is None else math.floor((cap - found.spent) / paid * 1e6) / 1e6
            if share <= 0:
                raise InputError("Nothing is left of --max-cost. Raise it, or lift it with inf.")
            own_cap = round(share + ((run.totals.own.cost_usd or 0) if run else 0), 6)
        if run:
            words = ["resume", _operand(job.folder), *_words(stated(job.options, own_cap, run), RESUME)]
        elif parent := job.arm.start.parent:
            options = replace(stated(job.options, own_cap, parent), fresh_setup=True)
            words = ["fork", _operand(f"{parent.path}@{job.arm.start.turn}"), *_words(options)]
        else:
            words = _words(replace(job.options, max_cost=own_cap))
        commands.append(["harness", *words])
    return commands


def _words(options: Options, only: tuple[str, ...] = Options.__struct_fields__) -> list[str]:
    words = []
    for name, value in msgspec.structs.asdict(options).items():
        if name in only and value is not None and value is not False:
            flag = f"--{name.replace('_', '-')}"
            values = value if isinstance(value, list) else [value]
            words += [flag] if value is True else [word for each in values for word in (flag, str(each))]
    return words


def _operand(path: object) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
