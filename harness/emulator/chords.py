"""The one parser of a press: "a", "right:30" (frames), "right+a", "right+a:30" or "wait:30"."""

import re
from collections.abc import Collection

from msgspec import Struct

WAIT = "wait"
MAX_FRAMES = 600

_PRESS = re.compile(r"([a-z]+(?:\+[a-z]+){0,9})(?::([0-9]{1,4}))?")
# No real pad can press these together, and some games break if they are.
_OPPOSITES = ({"left", "right"}, {"up", "down"})


class Press(Struct, frozen=True):
    """Without `frames`, the buttons are held for as long as the rule says."""

    buttons: tuple[str, ...]
    frames: int | None = None

    def __str__(self) -> str:
        return ("+".join(self.buttons) or WAIT) + (f":{self.frames}" if self.frames else "")


def parse_press(text: str, known: Collection[str] | None = None) -> Press | None:
    """None if it is no press on a console with the `known` buttons."""
    if not (match := _PRESS.fullmatch(text)):
        return None
    buttons = () if match[1] == WAIT else tuple(dict.fromkeys(match[1].split("+")))
    frames = int(match[2]) if match[2] else None
    if known is not None and not all(button in known for button in buttons):
        return None
    if any(pair <= set(buttons) for pair in _OPPOSITES) or (
        frames is not None and not 1 <= frames <= MAX_FRAMES
    ):
        return None
    return Press(buttons, frames)
