"""A scripted player of courier-long. Each reply is a pure function of one request.

It knows how the game's sentences are built, but nothing of the seed. It knows what its notes held when the
window began, and what the window's screenshots show. It walks any distance on roads that it knows, and
never walks on from a place whose roads it does not. Its handoff only counts the windows, to break ties
differently in each.
"""

import json
import re
from random import Random

from harness.models.interface import Reply, Screenshot, ToolCall, UserMessage
from tests.support.long_notes import DISTRICTS, POST, UNKNOWN, Knowledge, routes_from
from tests.support.long_screen import read_sight

HANDOFF_BYTES = 4
PAGE_BYTES = 4000  # What "about 1,000 tokens" comes to, where a rule states no budget.
MOST_PRESSES = 40
GRID = {district: divmod(index, 3) for index, district in enumerate(DISTRICTS.values())}
HEADINGS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


def long_player(request):
    """Takes no notice of what people say about roads."""
    return _reply(request, believes=False)


def believing_player(request):
    """Goes round every road that was ever said to be shut, as long as it knows another way."""
    return _reply(request, believes=True)


def hurrying_player(request):
    """Walks on in the turn in which it hands a parcel over, and so asks at the Post for its next errands."""
    return _reply(request, believes=False, hurries=True)


def _reply(request, believes, hurries=False):
    parts = [part for each in request.messages if isinstance(each, UserMessage) for part in each.parts]
    opening = "".join(part for part in request.messages[0].parts if isinstance(part, str))
    window = int(_framed("handoff", opening) or 0)
    if request.is_handoff:
        return Reply(text=str(window + 1), cost_usd=0.0)

    known = Knowledge(_framed("notes", opening))
    sights = [read_sight(part.png) for part in parts if isinstance(part, Screenshot)]
    for sight in sights:
        known.see(sight)
        due = known.hand_over(sight) if hurries else None
        if believes and sight.claim:
            known.claims.add(frozenset(sight.claim))
    chance = Random(f"{window} {len(sights)}")
    thought, buttons = _hurry(sights[-1], due, known) if due else _decide(sights[-1], known, chance, hurries)

    budget = re.search(r"shares ([\d,]+) bytes", request.system)
    room = (int(budget[1].replace(",", "")) if budget else PAGE_BYTES) - HANDOFF_BYTES
    uses = [{"buttons": buttons[:MOST_PRESSES]}, {"notes": known.page(sights[-1].place, room)}]
    calls = [
        ToolCall(f"{tool.name}_{len(request.messages)}", tool.name, json.dumps(arguments))
        for tool, arguments in zip(request.tools, uses, strict=True)
    ]
    return Reply(text=thought, calls=tuple(reversed(calls)), cost_usd=0.0)


def _framed(tag, text):
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _decide(sight, known, chance, is_thorough):
    if not sight.place:
        return "These are the opening pages.", ["a"]
    if sight.menu:
        if not (errand := known.errands.get(sight.speaker)):
            return f"I do not know what {sight.speaker} is due.", ["b"]
        return f"I give {errand.good}.", _choosing(errand, sight)
    thought, buttons = _walk(sight.place, known, chance, is_thorough)
    return thought, ["b", *buttons] if sight.barrier else buttons


def _choosing(errand, sight):
    return ["down"] * (sight.menu.index(errand.good) + 1) + ["a"]


def _hurry(sight, errand, known):
    routes = routes_from(sight.place, known.exits)
    ways = [routes[place] for place in map(known.address, known.errands) if place in routes]
    way = min(ways, key=len, default=None if known.errands else routes.get(POST))
    return f"I give {errand.good}.", _choosing(errand, sight) + ([*way, "a"] if way else [])


def _walk(here, known, chance, is_thorough):
    """A thorough player leaves no errand lying, but first looks for those that it cannot yet reach."""
    routes = routes_from(here, known.exits, known.barriers)
    if known.claims:
        routes |= routes_from(here, known.exits, known.barriers | known.claims)
    addresses = {known.address(person): person for person in known.errands}
    lost = [errand for person, errand in known.errands.items() if known.address(person) not in routes]
    if not (is_thorough and lost) and (reachable := [place for place in addresses if place in routes]):
        place = min(reachable, key=lambda place: len(routes[place]))
        return f"I go to {addresses[place]} at {place}.", [*routes[place], "a"]

    districts = {errand.district for errand in lost} - {UNKNOWN}
    if not districts and POST in routes:
        return "I ask at the Post.", [*routes[POST], "a"]
    leads = {
        place: min(_remoteness(place, district, known) for district in districts or {"C"})
        for place in sorted(routes)
        if place not in (here, POST) and place not in known.just_read
    }
    if not leads:
        return "I have read every door in reach.", [chance.choice(sorted(known.exits[here]))]
    place = min(leads, key=lambda place: (leads[place], chance.random()))
    return f"I look at {place}.", routes[place]


def _remoteness(place, district, known):
    """How poor a place is as the next to look at in a search of that district, counted in districts."""
    row, column = GRID[district]
    if place in known.districts:
        if known.districts[place] != district:
            return 9
        # A door in the notes is worth reading again only because people move.
        return 1.2 if place in known.doors else -1

    def from_neighbour(back, neighbour):
        (its_row, its_column), (down, right) = GRID[known.districts[neighbour]], HEADINGS[back]
        return abs(its_row - down / 3 - row) + abs(its_column - right / 3 - column)

    return min(from_neighbour(*road) for road in known.exits[place].items())
