"""Reads a screenshot of courier-long."""

import re
from functools import lru_cache
from typing import NamedTuple

from tests.support.courier_screen import UNREADABLE, read_tiles

BOX_TOP = 10
# The row and column of the name on each road's sign.
SIGNS = {"up": (2, 10), "right": (5, 12), "down": (8, 11), "left": (5, 2)}


class Sight(NamedTuple):
    """`place` is empty on the opening pages. A menu hides the signs, so it comes with no `exits`."""

    place: str = ""
    district: str = ""
    exits: dict[str, str] = {}  # noqa: RUF012
    speaker: str = ""
    text: str = ""
    menu: tuple[str, ...] = ()

    @property
    def door(self):
        """The names on the door, if the screen shows them."""
        names = re.match(r"Living here: (.*) A: knock", self.text)
        return re.findall(r"\w+", names[1]) if names else []

    @property
    def errands(self):
        """The good, person, place and district of each errand that is told. The last two may be empty."""
        return re.findall(r"([A-Z]{5}) to ([A-Z]\w+)(?: (?:at (\w+),|in the) (\w+))?", self.text)

    @property
    def claim(self):
        ends = re.search(r"The road from (\w+) to (\w+) is shut", self.text)
        return ends and ends.groups()

    @property
    def barrier(self):
        beyond = re.search(r"cannot get through to (\w+)", self.text)
        return beyond and (self.place, beyond[1])

    @property
    def is_delivery(self):
        return self.text.startswith("Thanks!")


def _words(lines):
    return " ".join(" ".join(lines).replace(UNREADABLE, " ").split())


@lru_cache(maxsize=2048)
def read_sight(png):
    _, lines = read_tiles(png)
    if not (heading := re.fullmatch(r"(\w+), (\w+)", lines[0].strip())):
        return Sight(text=_words(lines))
    speaker, text = _words([lines[BOX_TOP]]), _words(lines[BOX_TOP + 1 : -1])
    if "No idea" in lines[2]:
        return Sight(*heading.groups(), {}, speaker, text, tuple(line[12:17] for line in lines[3:9]))
    names = {button: lines[row][column : column + 4] for button, (row, column) in SIGNS.items()}
    exits = {button: name for button, name in names.items() if name.isalpha()}
    return Sight(*heading.groups(), exits, speaker, text)
