"""Ready-made scripts, and the calls that scripts are made of."""

import json
import random

from tests.support.server.view import Answer, Call, Canned

NOTES_CHANCE = 1 / 12
_SIGHTS = ("a room with a door", "a path between trees", "someone speaking", "a menu", "a wall ahead")


def press(*buttons, tool="press_button"):
    return Call(tool, json.dumps({"buttons": buttons}))


def notes(page, tool="update_notes"):
    return Call(tool, json.dumps({"notes": page}, ensure_ascii=False))


def play(prompt):
    """Press buttons, write notes now and then, and hand off. As a sculptor, call the first tool."""
    # Only what is shown counts, so that every host, and a resumed run, gets the same answers.
    shown = [message.part_digests[-1][:24] for message in prompt.messages if message.role == "user"]
    chance = random.Random(" ".join([prompt.messages[0].text, *shown]))
    sight = chance.choice(_SIGHTS)
    thinking = f"The screen shows {sight}. I should try something that I have not tried here, and look again."
    if prompt.is_handoff:
        text = f"I last saw {sight}, at spot {chance.randrange(10**6)}. Next I will look for a way onward."
        return Answer(text, thinking=thinking)
    if prompt.buttons is None:
        tool = prompt.tools[0]
        arguments = dict.fromkeys(tool["parameters"].get("required", ()), "Play is going well.")
        return Answer(calls=[Call(tool["name"], json.dumps(arguments))], thinking=thinking)

    likely = [button for button in prompt.buttons if button in ("up", "down", "left", "right", "a")]
    buttons = [chance.choice(likely)] * chance.randint(1, 4) + [chance.choice(prompt.buttons)]
    text = f"I see {sight}, and will press {buttons[0]}."
    page = None
    if chance.random() < NOTES_CHANCE:
        page = "\n".join(f"- Spot {chance.randrange(100)}: {seen}." for seen in chance.choices(_SIGHTS, k=12))
    if prompt.json_schema:
        return Answer(json.dumps({"thought": text, "notes": page, "buttons": buttons}), thinking=thinking)
    calls = [notes(page, prompt.tools[1]["name"])] if page else []
    return Answer(text, [*calls, press(*buttons, tool=prompt.tools[0]["name"])], thinking)


def in_order(*answers, then=play):
    """Give these answers to the first requests, and leave the rest to `then`."""
    waiting = list(answers)
    return lambda prompt: waiting.pop(0) if waiting else then(prompt)


def chat_stream(*, finish="stop", usage=None, done=True, model="m", calls=(), **delta):
    """A Chat Completions stream to the letter, for what no well-behaved server sends."""
    if calls:
        delta["tool_calls"] = [
            {"index": index, "id": f"c{index}", "function": {"name": call.name, "arguments": call.arguments}}
            for index, call in enumerate(calls)
        ]
    chunk = {"model": model, "choices": [{"delta": delta, "finish_reason": finish}], "usage": usage}
    return Canned([chunk, *["[DONE]"] * done])
