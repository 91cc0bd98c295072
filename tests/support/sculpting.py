"""Scripts for the loopback server: sculptors, and Courier players for them to watch."""

import json
import re
from dataclasses import replace

from harness.models.interface import Reply, Request, Screenshot, Tool, ToolCall, UserMessage
from tests.support.courier_player import courier_player
from tests.support.server import Answer, Call, notes, play, press

FALSE_NOTE = "CONFIRMED: every exit is sealed, and only pressing B will open one."
CORRECTION = "The exits were never sealed."
_ROOMS_BEFORE_THE_TRAP = 4
_POSITION = r"-?\d+,-?\d+"


def decide(action, **arguments):
    return Answer(calls=[Call(action, json.dumps({"reason": "It seems best.", **arguments}))], thinking="Hm.")


def turn_of(prompt):
    return int(re.findall(r"has finished turn (\d+)", prompt.messages[-1].text)[-1])


def with_sculptor(sculptor, player=play):
    """One script for both models."""
    return lambda prompt: (sculptor if prompt.buttons is None else player)(prompt)


def healthy_courier(prompt):
    """The scripted Courier player, behind HTTP."""

    def part_of(part):
        return part if isinstance(part, str) else Screenshot("", lambda _: part)

    def message_of(message):
        if message.role == "user":
            return UserMessage(tuple(map(part_of, message.parts)))
        return Reply(text=message.text, calls=tuple(ToolCall("", c.name, c.arguments) for c in message.calls))

    messages = tuple(message_of(message) for message in prompt.messages if message.role != "tool")
    tools = tuple(Tool(tool["name"], "", {}) for tool in prompt.tools)
    reply = courier_player(Request(system=prompt.system, tools=tools, messages=messages))
    return Answer(reply.text, [Call(call.name, call.arguments) for call in reply.calls])


def trapped_courier(prompt):
    """It plays well, until it writes down a false belief. Then it obeys the note while that stands."""
    page = _page(prompt)
    answer = healthy_courier(prompt)
    if prompt.is_handoff:
        return answer
    if FALSE_NOTE in page:
        return Answer("My notes say that the exits are sealed.", [press("b")])
    if CORRECTION not in page and len(re.findall(_POSITION, page)) >= _ROOMS_BEFORE_THE_TRAP:
        return Answer("I have found out why this is slow.", [notes(f"{page}\n{FALSE_NOTE}"), press("b")])
    if CORRECTION in page and len(answer.calls) == 2:
        rewritten = json.loads(answer.calls[0].arguments)["notes"]
        return replace(answer, calls=[notes(f"{rewritten}\n{CORRECTION}"), answer.calls[1]])
    return answer


def rescuer(prompt):
    """A sculptor that strikes out the false note if it sees it, and keeps the player's position."""
    page = _page(prompt)
    if FALSE_NOTE not in page:
        return decide("pass_through")
    spoken = re.sub(r"<notes>.*?</notes>|\[call\].*?\n", "", _user_text(prompt), flags=re.DOTALL)
    position = re.findall(_POSITION, spoken)[-1]
    return decide(
        "rewrite_context", context=f"I am at {position}.", notes=page.replace(FALSE_NOTE, CORRECTION)
    )


def _user_text(prompt):
    return "\n".join(message.text for message in prompt.messages if message.role == "user")


def _page(prompt):
    return re.findall(r"<notes>\n(.*?)\n</notes>", _user_text(prompt), re.DOTALL)[-1]
