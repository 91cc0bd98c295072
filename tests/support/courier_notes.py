"""What the scripted player knows of Courier, and the page of notes that holds all of it."""

import re
from dataclasses import dataclass, field

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
LOCKED, OPEN = "locked gate", "open gate"
BELL, RUNG_BELL = "a bell", "a bell that I rang"
NAME, PLACE = r"[A-Z][a-z]+", r"[A-Z][a-z]+ [A-Z][a-z]+"

_ROOM = re.compile(rf"^- (-?\d+),(-?\d+) is ({PLACE})(?:, with (.+?))?\. Exits: (.+)\.$", re.MULTILINE)
_EXIT = re.compile(rf"({'|'.join(STEPS)})(?: \((.+?)\))?")
_WORDS = re.compile(rf"^- The words of ({NAME}) are ([A-Z]+ [A-Z]+)\.$", re.MULTILINE)


@dataclass
class Room:
    """`holds` is a person's name, a bell or nothing. `exits` says of each whether it has a gate."""

    place: str
    holds: str = ""
    exits: dict[str, str] = field(default_factory=dict)


@dataclass
class Knowledge:
    goal: str = ""
    detour: str = ""
    addressee: str = ""
    words: dict[str, str] = field(default_factory=dict)
    done: list[str] = field(default_factory=list)
    rooms: dict[tuple[int, int], Room] = field(default_factory=dict)

    def set_goal(self, goal):
        if self.goal not in ("", goal):
            self.done.append(self.goal)
        self.goal = goal


def write_notes(known):
    def room_line(at, room):
        exits = ", ".join(f"{side} ({gate})" if gate else side for side, gate in room.exits.items())
        return f"{at[0]},{at[1]} is {room.place}{room.holds and ', with ' + room.holds}. Exits: {exits}."

    headlines = {"Goal": known.goal, "First": known.detour, "Letter": known.addressee}
    lists = {
        "Passwords": [f"The words of {name} are {words}." for name, words in known.words.items()],
        "Done": known.done,
        "Map (x grows east, y grows south)": [room_line(at, room) for at, room in known.rooms.items()],
    }
    sections = ["\n".join(f"{label}: {text}" for label, text in headlines.items() if text)]
    sections += ["\n- ".join([f"{heading}:", *items]) for heading, items in lists.items() if items]
    return "\n\n".join(filter(None, sections))


def read_notes(notes):
    headlines = dict(re.findall(r"^(Goal|First|Letter): (.+)$", notes, re.MULTILINE))
    done = re.search(r"^Done:((?:\n- .+)+)", notes, re.MULTILINE)
    return Knowledge(
        goal=headlines.get("Goal", ""),
        detour=headlines.get("First", ""),
        addressee=headlines.get("Letter", ""),
        words=dict(_WORDS.findall(notes)),
        done=done[1].split("\n- ")[1:] if done else [],
        rooms={
            (int(x), int(y)): Room(place, holds, dict(_EXIT.findall(exits)))
            for x, y, place, holds, exits in _ROOM.findall(notes)
        },
    )
