"""What the scripted player of courier-long knows, and how much of it fits on a page.

HONEY Ann Mill NE     an errand: the good, the person, and the place and district or ?
!Mill Pond            a barrier, until the next delivery
Mill Pond shut        a road that is said to be shut
Mill NE uPond rBarn   a place, its district, and the roads that no earlier line gives
Mill:Ann,Bob,Cy,Di    the names on a door
"""

import re
from collections import defaultdict
from dataclasses import dataclass

OPPOSITE = {"up": "down", "right": "left", "down": "up", "left": "right"}
BUTTONS = {button[0]: button for button in OPPOSITE}
DISTRICTS = {
    **{"Northwest": "NW", "North": "N", "Northeast": "NE"},
    **{"West": "W", "Centre": "C", "East": "E"},
    **{"Southwest": "SW", "South": "S", "Southeast": "SE"},
}
POST = "Post"
UNKNOWN = "?"


@dataclass
class Errand:
    good: str
    place: str = UNKNOWN
    district: str = UNKNOWN


def routes_from(start, exits, shut=()):
    """The buttons that lead to each place that can be reached, the nearest first."""
    routes, queue = {start: []}, [start]
    for place in queue:
        for button, beyond in exits[place].items():
            if beyond not in routes and not (shut and frozenset((place, beyond)) in shut):
                routes[beyond] = [*routes[place], button]
                queue.append(beyond)
    return routes


class Knowledge:
    def __init__(self, notes=""):
        self.errands = {}
        self.barriers, self.claims = set(), set()
        self.exits = defaultdict(dict)
        self.districts = {}  # of the places whose roads are all known
        self.doors = {}
        self.just_read = set()  # doors, which the notes do not mark
        for line in notes.splitlines():
            self._read(line)

    def _read(self, line):
        first, *rest = re.findall(r"[\w?]+", line)
        if line[0] == "!" or rest[-1] == "shut":
            (self.barriers if line[0] == "!" else self.claims).add(frozenset((first, rest[0])))
        elif ":" in line:
            self.doors[first] = rest
        elif first.isupper():
            self.errands[rest[0]] = Errand(first, *rest[1:])
        else:
            self._map(first, rest[0], {BUTTONS[road[0]]: road[1:] for road in rest[1:]})

    def _map(self, place, district, exits):
        self.districts[place] = district
        for button, beyond in exits.items():
            self.exits[place][button] = beyond
            self.exits[beyond][OPPOSITE[button]] = place

    def see(self, sight):
        if sight.exits:
            self._map(sight.place, DISTRICTS[sight.district], sight.exits)
        if sight.door:
            self.doors[sight.place] = []
            for person in sight.door:
                self._house(person, sight.place)
            self.just_read.add(sight.place)
        elif sight.barrier:
            self.barriers.add(frozenset(sight.barrier))
        elif sight.is_delivery:
            self.errands.pop(sight.speaker, None)
            self._house(sight.speaker, sight.place)
            self.barriers.clear()
        elif sight.speaker and not sight.menu:
            self._hear_of_absence(sight)
        elif sight.errands:
            self.errands.clear()
        for good, person, place, district in sight.errands:
            self.errands[person] = Errand(good, place or UNKNOWN, DISTRICTS.get(district, UNKNOWN))

    def hand_over(self, sight):
        """The errand that a menu asks for, which is done without waiting for the thanks."""
        if not sight.menu or sight.speaker not in self.errands:
            return None
        self._house(sight.speaker, sight.place)
        self.barriers.clear()
        return self.errands.pop(sight.speaker)

    def _house(self, person, home):
        for place, names in self.doors.items():
            if person in names:
                names.remove(person)
            if place == home:
                names.append(person)

    def _hear_of_absence(self, sight):
        for person, errand in self.errands.items():
            if self.address(person) == sight.place:
                errand.place = UNKNOWN
                self._house(person, UNKNOWN)
        for person, place, district in re.findall(r"(\w+) now lives at (\w+), (\w+)", sight.text):
            if errand := self.errands.get(person):
                errand.place, errand.district = place, DISTRICTS[district]

    def address(self, person):
        """What was told outweighs a door that was read some time ago."""
        errand = self.errands[person]
        if errand.place != UNKNOWN:
            return errand.place
        for place, names in self.doors.items():
            if person in names and errand.district in (UNKNOWN, self.districts.get(place)):
                return place
        return UNKNOWN

    def page(self, here, room):
        """The lines that matter most, in `room` bytes."""
        kept = []
        for line in self._lines(here):
            room -= len(line) + 1
            if room < -1:
                break
            kept.append(line)
        return "\n".join(kept)

    def _lines(self, here):
        for person, errand in self.errands.items():
            yield f"{errand.good} {person} {self.address(person)} {errand.district}"
        for form, roads in (("!{} {}", self.barriers), ("{} {} shut", self.claims)):
            yield from sorted(form.format(*sorted(road)) for road in roads)
        written = set()
        places = self._places_by_worth(here)
        for place in places:
            exits = sorted(self.exits[place].items())
            roads = (button[0] + beyond for button, beyond in exits if beyond not in written)
            yield " ".join([place, self.districts[place], *roads])
            written.add(place)
        yield from (f"{place}:{','.join(self.doors[place])}" for place in places if self.doors.get(place))

    def _places_by_worth(self, here):
        """The way back to the Post, and then what is near."""
        routes, way = routes_from(here, self.exits), [here]
        for button in routes.get(POST, ()):
            way.append(self.exits[way[-1]][button])
        return [place for place in dict.fromkeys([*way, *routes, *self.districts]) if place in self.districts]
