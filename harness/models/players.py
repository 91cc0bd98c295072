"""Baselines that need no key. Each reply is a pure function of the request and the seed.

Their handoffs carry a count of moves, so that two windows that open on the same screen go differently.
"""

import re
from random import Random
from typing import Any, NamedTuple, cast

import msgspec

from harness.emulator.bundled import games_by_player
from harness.emulator.interface import BUTTONS, DIRECTIONS
from harness.errors import InputError
from harness.models.interface import Model, Reply, Request, Screenshot, Supervisor, ToolCall, UserMessage

NOTES_EVERY = 5
REMEMBERED_SCREENS = 250

_TALLY_HEADING = "Visits to each screen, the latest last:"
_TALLY = re.compile(_TALLY_HEADING + r"((?:\s[0-9a-f]{6}:[0-9]{1,9})*)")
_HANDOFF = re.compile(r"Moves so far: ([0-9]{1,9})\.(?: Not yet in my notes:((?: [0-9a-f]{6})*))?")

# A thought, the buttons, and any new notes.
Choice = tuple[str, list[str], str | None]


class Recollection(NamedTuple):
    """What a request tells a player. `untallied` lists the screens seen since the tally was written."""

    screen: str
    moves: int
    tally: str
    untallied: list[str]


class RandomPlayer(Model):
    def __init__(self, seed: int) -> None:
        self._seed = seed

    def ask(self, request: Request, body: bytes, supervisor: Supervisor) -> Reply:
        memory = _recall(request)
        schema = request.json_schema or (request.tools[0].parameters if request.tools else {})
        offered = schema.get("properties", {}).get("buttons")
        if request.is_handoff or not offered:
            return Reply(text=self._handoff(memory), cost_usd=0.0)

        chance = Random(f"{self._seed} {memory.moves} {[memory.screen]}")
        thought, buttons, notes = self._move(memory, offered["items"].get("enum", BUTTONS["gb"]), chance)
        if request.json_schema:
            return Reply(text=_json(thought=thought, notes=notes, buttons=buttons), cost_usd=0.0)
        writer = next((tool for tool in request.tools if "notes" in tool.arguments), None)
        calls = [ToolCall(f"press_{memory.moves}", request.tools[0].name, _json(buttons=buttons))]
        if writer and notes is not None:
            calls.insert(0, ToolCall(f"notes_{memory.moves}", writer.name, _json(notes=notes)))
        return Reply(text=thought, calls=tuple(calls), cost_usd=0.0)

    def _move(self, memory: Recollection, buttons: list[str], chance: Random) -> Choice:
        return "Pressing at random.", chance.choices(buttons, k=chance.randint(1, 5)), None

    def _handoff(self, memory: Recollection) -> str:
        return f"Moves so far: {memory.moves}."


class Explorer(RandomPlayer):
    """On each return to a screen, it tries the next way out of it, so that none is left untried for long."""

    def _move(self, memory: Recollection, buttons: list[str], chance: Random) -> Choice:
        visits = {entry[:6]: int(entry[7:]) for entry in memory.tally.split()}
        for screen in memory.untallied:
            visits[screen] = visits.pop(screen, 0) + 1

        ways = [[direction] * chance.randint(2, 5) for direction in DIRECTIONS]
        ways += [[chance.choice(DIRECTIONS)] * chance.randint(1, 4) + ["a"], ["a"] * chance.randint(1, 3)]
        Random(f"{self._seed} {memory.screen}").shuffle(ways)
        ways += [["start", "a"], ["b", chance.choice(buttons)]]
        if (visit := visits.setdefault(memory.screen, 1)) == 1:
            thought = "This screen is new."
            way = chance.choice(ways[:-2])
        else:
            thought = f"Visit {visit} to this screen."
            way = ways[(visit - 2) % len(ways)]

        notes = None
        if memory.moves % NOTES_EVERY == 0:
            entries = [f"{screen}:{count}" for screen, count in visits.items()][-REMEMBERED_SCREENS:]
            lines = [" ".join(entries[start : start + 10]) for start in range(0, len(entries), 10)]
            notes = "\n".join([_TALLY_HEADING, *lines])
        return thought, [button for button in way if button in buttons], notes

    def _handoff(self, memory: Recollection) -> str:
        untallied = f" Not yet in my notes: {' '.join(memory.untallied)}" if memory.untallied else ""
        return super()._handoff(memory) + untallied


PLAYERS = {"random": RandomPlayer, "explorer": Explorer}
BUILTIN_NAMES = (*PLAYERS, *games_by_player())


def builtin_player(name: str, seed: int) -> Model:
    if game := games_by_player().get(name):
        return cast(Model, game.load(game.players[name])())
    if name not in PLAYERS:
        raise InputError(f"This release has no player {name!r}.")
    return PLAYERS[name](seed)


def _recall(request: Request) -> Recollection:
    moves = 0
    tally = ""
    untallied = list[str]()
    for message in request.messages:
        if isinstance(message, Reply):
            moves += 1
            written = message.calls[0].arguments if message.calls else message.text
            if (start := written.find(_TALLY_HEADING)) >= 0:
                tally = written[start:]
                untallied = []
        elif isinstance(message, UserMessage):
            for part in message.parts:
                if isinstance(part, Screenshot):
                    untallied.append(part.frame[:6])
                    continue
                if message is request.messages[0] and (handoff := _HANDOFF.search(part)):
                    moves = int(handoff[1])
                    untallied = (handoff[2] or "").split() + untallied
                if _TALLY_HEADING in part:
                    tally = part
    entries = _TALLY.search(tally.replace("\\n", "\n"))
    return Recollection(request.screenshot.frame[:6], moves, entries[1] if entries else "", untallied)


def _json(**fields: Any) -> str:
    return msgspec.json.encode(fields).decode()
