"""Playing against the loopback server, in this process or through the command line."""

import os
from pathlib import Path
from unittest import mock

import harness
from harness.models.prices import cost_of
from tests.support import command
from tests.support.server import Answer, Server, in_order, press

GOOD = "I left the key in the shed."


def play(server, model="kimi-k3", **options):
    """The real loop, emulator and HTTP, without the cost of starting a command."""
    with mock.patch.dict(os.environ, server.env):
        return harness.play(model, **{"base_url": server.base_url(model), "rom": "courier", **options})


def resume(server, run, **options):
    with mock.patch.dict(os.environ, server.env):
        return harness.resume(run, **options)


def billed(server, run):
    """What the server has charged for each request, at the prices of the run's player."""
    return [cost_of(usage, run.header.setup.model.prices) for usage in server.bill]


def play_command(server, *arguments, model="kimi-k3", out="run", expect=0):
    return command.harness(*server.options(model), "--out", out, *arguments, env=server.env, expect=expect)


def rule_file(name="quick", base="new", **fields):
    """A shipped rule with other numbers, such as a short window."""
    path = Path(f"{name}.toml")
    lines = [f'extends = "{base}"', *(f"{key} = {value}" for key, value in fields.items())]
    path.write_text("\n".join(lines), encoding="utf-8")
    return str(path)


def handoff_after(first, model="vllm/x", **options):
    """The handoff that stands when the server answers `first`, and then something good."""
    with Server(in_order(Answer(calls=[press("a")]), first, Answer(GOOD))) as server:
        run = play(server, model, rule=rule_file(handoff_every=1), turns=1, **options)
    assert server.refusals == []
    return run.turns[0].handoff


def all_text(prompt):
    replies = [call.arguments for message in prompt.messages for call in message.calls]
    return "\n".join([prompt.system, *(message.text for message in prompt.messages), *replies])
