"""The scripted Courier player with a cost built in: it believes a line that says that the roads are shut."""

import re

import harness
from harness.models.interface import Reply, Request, Screenshot, Tool, ToolCall, UserMessage
from tests.support.courier_player import courier_player
from tests.support.server import Answer, Call

BELIEF = "The roads are shut for the storm, so stand still."
TURNS_WASTED = 7


def credulous_player(request):
    """It waits for TURNS_WASTED turns, and then rewrites its notes without the line."""
    pages = re.findall(r"<notes>\n(.*?)\n</notes>", request.new_text, re.DOTALL)
    if not pages or BELIEF not in pages[-1] or request.is_handoff:
        return courier_player(request)
    waited = sum(isinstance(message, Reply) for message in request.messages) + 1
    return harness.act(notes=pages[-1].replace(BELIEF, "").strip() if waited == TURNS_WASTED else None)


def as_script(player):
    """A player of requests as a script of the loopback server, so that the command line can play it."""

    def message(sent):
        if sent.role == "assistant":
            return Reply(text=sent.text, calls=tuple(ToolCall(c.id, c.name, c.arguments) for c in sent.calls))
        return UserMessage(
            tuple(p if isinstance(p, str) else Screenshot("", lambda _, png=p: png) for p in sent.parts)
        )

    def script(prompt):
        messages = tuple(message(sent) for sent in prompt.messages if sent.role != "tool")
        tools = tuple(Tool(**tool) for tool in prompt.tools)
        reply = player(
            Request(system=prompt.system, tools=tools, messages=messages, is_handoff=prompt.is_handoff)
        )
        return Answer(text=reply.text, calls=[Call(call.name, call.arguments) for call in reply.calls])

    return script
