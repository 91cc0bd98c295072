"""Ready-made scripts, and the calls that scripts are made of."""

import json
import random

from tests.support.server.view import Answer, Call, Canned

NOTES_CHANCE = 1 / 12
READ_CHANCE = 1 / 8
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
    offered = (
        prompt.json_schema["properties"] if prompt.json_schema else [tool["name"] for tool in prompt.tools]
    )
    if used := _use_of_a_design(offered, page, chance, prompt):
        tool, arguments, only_reads = used
        if prompt.json_schema:
            answer = {"thought": text, tool: arguments, "buttons": None if only_reads else buttons}
            return Answer(json.dumps(answer), thinking=thinking)
        return Answer(
            text, [Call(tool, json.dumps(arguments)), *[press(*buttons)] * (not only_reads)], thinking
        )
    if prompt.json_schema:
        return Answer(json.dumps({"thought": text, "notes": page, "buttons": buttons}), thinking=thinking)
    calls = [notes(page, prompt.tools[1]["name"])] if page and prompt.tools[1:] else []
    return Answer(text, [*calls, press(*buttons, tool=prompt.tools[0]["name"])], thinking)


def _use_of_a_design(offered, page, chance, prompt):
    """A call of a notebook other than the one page: its tool, its arguments, and whether it only reads."""
    name = chance.choice(["map", "goals"])
    writes = {
        "add_notes": {"notes": page and page[:120]},
        "edit_notes": {"add": [page and page[:40]]},
        "write_page": {"name": name, "text": page},
        "update_notes" if prompt.json_schema else None: {"notes": page},
    }
    reads = {
        "open_page": {"name": name},
        "search_past": {"words": "door path"},
        "see_again": {"turns_ago": 3},
    }
    is_fresh_turn = (
        prompt.messages[-1].pngs and "turns ago" not in prompt.messages[-1].text and prompt.messages[-1].texts
    )
    possible = writes if page else reads if is_fresh_turn and chance.random() < READ_CHANCE else {}
    tools = [tool for tool in possible if tool in offered]
    return tools and (tool := chance.choice(tools), possible[tool], not page)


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
