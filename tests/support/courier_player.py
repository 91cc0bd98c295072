"""A scripted player of Courier. Each reply is a pure function of one request.

It knows how the game's sentences are built, but nothing of the seed. Errands, words and the map go
in its notes. Where it is on that map goes in its replies, and from there into the handoff, so it needs
both. It presses five buttons at most, reads every page, and never walks on into a room unseen.
"""

import json
import re
from collections import deque

from msgspec.structs import replace

from harness.models.interface import Reply, Screenshot, ToolCall, UserMessage
from tests.support.courier_notes import (
    BELL,
    LOCKED,
    NAME,
    OPEN,
    PLACE,
    RUNG_BELL,
    STEPS,
    Room,
    read_notes,
    write_notes,
)
from tests.support.courier_screen import read_screen

MOST_PRESSES = 5
BUTTONS = {"north": "up", "east": "right", "south": "down", "west": "left"}
RING_BELLS = "Ring all three bells"


def courier_player(request):
    notes, here = _recall(request.messages)
    known = read_notes(notes)
    screenshots = [part for part in request.messages[-1].parts if isinstance(part, Screenshot)]
    if not screenshots:
        return Reply(text=_handoff(known, here), cost_usd=0.0)

    thought, buttons = _decide(read_screen(screenshots[-1].png), known, here)
    press_tool, notes_tool = request.tools
    number = len(request.messages)
    calls = [ToolCall(f"press_{number}", press_tool.name, json.dumps({"buttons": buttons}))]
    if (page := write_notes(known)) != notes:
        calls.insert(0, ToolCall(f"notes_{number}", notes_tool.name, json.dumps({"notes": page})))
    return Reply(text=thought, calls=tuple(calls), cost_usd=0.0)


def blanked_player(request):
    """The same player, shown empty notes and handoffs. It still has the window's conversation."""

    def blank(part):
        if isinstance(part, Screenshot):
            return part
        return re.sub(r"<(notes|handoff)>.*?</\1>", r"<\1>\n\n</\1>", part, flags=re.DOTALL)

    messages = (
        UserMessage(tuple(map(blank, message.parts))) if isinstance(message, UserMessage) else message
        for message in request.messages
    )
    return courier_player(replace(request, messages=tuple(messages)))


def _recall(messages):
    """The latest notes, and the latest position that it has spoken of."""
    notes, spoken = "", ["0,0"]
    for message in messages:
        if isinstance(message, Reply):
            spoken.append(message.text)
            for call in message.calls:
                notes = json.loads(call.arguments).get("notes", notes)
        elif isinstance(message, UserMessage):
            text = "".join(part for part in message.parts if isinstance(part, str))
            notes = _framed("notes", text) or notes
            spoken.append(_framed("handoff", text))
    x, y = re.findall(r"(-?\d+),(-?\d+)", " ".join(spoken))[-1]
    return notes, (int(x), int(y))


def _framed(tag, text):
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _handoff(known, here):
    errand = known.detour or known.goal or "Find someone with work for me."
    return f"I am at {here[0]},{here[1]} on the map in my notes. Next: {errand}"


def _decide(view, known, here):
    if view.shows("Press START"):
        return "This is the title screen.", ["start"]
    if view.menu:
        return _answer(view, known)
    if view.page:
        _listen(view, known, known.rooms.get(here))
        return f'{view.speaker or "The box"} says: "{view.page}"', ["a"]
    if not view.room:
        return "There is nothing to do here.", []
    _survey(view, known, here)
    return _walk(view, known, here)


def _answer(view, known):
    teller = re.search(rf"words of ({NAME})", view.page)[1]
    word = next((word for word in known.words.get(teller, "").split() if word in view.menu), None)
    if not word:
        return f"I do not have the words of {teller}.", ["b"]
    downs = (view.menu.index(word) - view.cursor) % len(view.menu)
    moves = min(["down"] * downs, ["up"] * (len(view.menu) - downs), key=len)
    return f"My notes have the words of {teller}, so I pick {word}.", [*moves, "a"]


def _listen(view, known, room):
    page = view.page
    if room and view.speaker:
        room.holds = view.speaker
    if room and "DONG" in page:
        room.holds = RUNG_BELL
    elif words := re.search(r"my words: ([A-Z]+ [A-Z]+)", page):
        known.words[view.speaker], known.detour = words[1], ""
    elif page.startswith("Get the words"):
        known.detour = page
    elif page.startswith("Lost?"):
        known.goal = known.goal or page.replace("Lost? Your orders came from", "Get my orders from")
    elif page.startswith(RING_BELLS):
        known.set_goal(f"{RING_BELLS}, then go back to {view.speaker} in {view.place}.")
    elif twin := re.match(rf"({NAME}) keeps the lighthouse", page):
        known.addressee = f"It is for {twin[1]}, who keeps the lighthouse."
    elif twin := re.match(rf"But ({NAME}) left the lighthouse", page):
        known.addressee = f"It is for {twin[1]}, who does not keep the lighthouse after all."
    elif alias := re.match(rf"That name is ({NAME})", page):
        known.set_goal(f"Take the letter to {alias[1]} in the valley.")
    elif re.search(rf" (at|in) {PLACE}\.$", page):
        known.set_goal(page)


def _survey(view, known, here):
    room = known.rooms.setdefault(here, Room(view.place))
    if view.find("bell"):
        room.holds = room.holds or BELL
    exits = {}
    for side, cell in _exit_cells(view).items():
        exits[side] = LOCKED if view.room[cell] == "gate" else room.exits.get(side, "") and OPEN
    room.place, room.exits = view.place, exits


def _exit_cells(view):
    return {
        side: cell
        for side in STEPS
        for cell, thing in view.room.items()
        if thing != "wall" and _beyond(cell, side) not in view.room
    }


def _wanted(known):
    """Which rooms would further the errand, and the region to search if none is on the map."""
    errand = known.detour or known.goal
    rung = sum(room.holds == RUNG_BELL for room in known.rooms.values())
    if errand.startswith(RING_BELLS) and rung < 3:
        return (lambda room: room.holds == BELL), "wood"
    if not (target := re.search(r"(\w+) (?:at|in) (\w+ \w+)\.$", errand)):
        return (lambda room: False), None
    name, place = target.groups()
    by_place = _region(place) != "wood"
    return (lambda room: room.holds == name or (by_place and room.place == place)), _region(place)


def _region(place):
    if place.endswith("Wood"):
        return "wood"
    return "shore" if place.endswith(("Cove", "Bay", "Sands", "Point")) else "valley"


def _walk(view, known, here):
    room = known.rooms[here]
    is_wanted, region = _wanted(known)
    paths = _routes(view.find("courier"), lambda cell: _steps_from(view, cell))
    seen = f"I am in {room.place}."

    thing = view.find("person") or view.find("bell")
    if thing and (is_wanted(room) or not room.holds):
        path = min((paths[cell] for side in STEPS if (cell := _beyond(thing, side)) in paths), key=len)
        aim = "ring the bell" if room.holds == BELL else f"talk to {room.holds or 'the person here'}"
        return f"{seen} I will {aim}.", [*(BUTTONS[side] for side in path), "a"][:MOST_PRESSES]

    side, why = _way_on(known, here, is_wanted, region)
    path = [*paths[_exit_cells(view)[side]], side]
    thought = f"{seen} I take the {side} exit, {why}."
    if len(path) <= MOST_PRESSES:
        thought += " That brings me to {},{}.".format(*_beyond(here, side))
    return thought, [BUTTONS[side] for side in path[:MOST_PRESSES]]


def _way_on(known, here, is_wanted, region):
    def open_sides(at):
        exits = known.rooms[at].exits if at in known.rooms else {}
        return [side for side, gate in exits.items() if gate != LOCKED]

    def is_off_course(at):
        last = routes[at][-1]
        before = known.rooms[_beyond(at, last, -1)]
        return before.exits[last] != OPEN and _region(before.place) != region

    routes = _routes(here, open_sides)
    for at, route in routes.items():
        if route and at in known.rooms and is_wanted(known.rooms[at]):
            return route[0], f"since my map shows the way to {known.rooms[at].holds}"
    if unseen := [at for at in routes if at not in known.rooms]:
        return routes[min(unseen, key=is_off_course)][0], "towards a road that I have not tried"
    return open_sides(here)[0], "for want of a better idea"


def _steps_from(view, cell):
    return [side for side in STEPS if view.room.get(_beyond(cell, side)) == "ground"]


def _routes(start, sides_from):
    """The shortest way to all that can be reached, the nearest first."""
    routes, queue = {start: []}, deque([start])
    while queue:
        at = queue.popleft()
        for side in sides_from(at):
            if (reached := _beyond(at, side)) not in routes:
                routes[reached] = [*routes[at], side]
                queue.append(reached)
    return routes


def _beyond(at, side, steps=1):
    return at[0] + STEPS[side][0] * steps, at[1] + STEPS[side][1] * steps
