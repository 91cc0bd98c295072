"""Running an example as its user would, and a scripted model that can play Clerk."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from harness.games.clerk.player import Scribe
from harness.models.interface import Reply, Request, Screenshot, Tool, UserMessage
from tests.support.server import Answer, Call
from tests.support.server.view import fingerprint

EXAMPLES = Path(__file__).parents[2] / "examples"


def needs(library):
    """The marks of an example's tests. Nothing is imported, so `make test` does without the library."""
    missing = pytest.mark.skipif(not find_spec(library), reason=f"{library} is in the extra `examples`")
    return [pytest.mark.slow, missing]


def python(*arguments, expect=0):
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(EXAMPLES.parent)}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=env, timeout=600)
    assert done.returncode == expect, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def scribe():
    """Scribe as a server's script, so that it knows only what came over the wire."""
    player = Scribe()

    def script(prompt):
        messages = tuple(
            Reply(text=each.text) if each.role == "assistant" else UserMessage(tuple(map(_part, each.parts)))
            for each in prompt.messages
            if each.role != "tool"
        )
        tools = tuple(Tool(each["name"], each["description"], each["parameters"]) for each in prompt.tools)
        reply = player.reply(
            Request(system=prompt.system, tools=tools, messages=messages, is_handoff=prompt.is_handoff)
        )
        calls = [Call(call.name, call.arguments) for call in reply.calls]
        return Answer(reply.text or "Next.", calls, thinking=f"This is message {len(messages)}.")

    return script


def _part(part):
    return part if isinstance(part, str) else Screenshot(fingerprint(part), lambda _: part)
