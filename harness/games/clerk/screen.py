"""Reading Clerk's screen from a PNG alone, at any scale. cartridge/clerk/office.c draws it."""

import re
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from msgspec import Struct
from PIL import Image

from harness.emulator.interface import SCREEN_SIZES
from harness.emulator.screenshots import Pixels, read_png
from harness.games.marking import Telling

# In the order of their rows.
ANSWER_BUTTONS = ("up", "down", "left", "right", "b")

_WIDTH, _HEIGHT = SCREEN_SIZES["gbc"]
_COLUMNS = _WIDTH // 8
_COATS = {"red": (232, 48, 40), "blue": (48, 96, 224), "green": (32, 168, 56), "yellow": (248, 224, 0)}
_HEADING = re.compile(r" No\. ([0-9]+) of ")
_NAME = re.compile(r"\*?[A-Z][a-z]+")
_FACT = re.compile(r"(\S+)'s (town|pet|job|box): (\w+)")
_ERRAND = re.compile(r"(To do|Done): call (\S+)")
# The first edition says "Silk went by air" and "Silk ALWAYS by air".
_SIGHTING = re.compile(r"(?:SEEN )?(\w+)(?: went)? by (\w+)")
_NOTICE = re.compile(r"(?:NOTICE )?(\w+)(?: ALWAYS)? by (\w+)")


class Visit(Struct, frozen=True):
    """One customer's screen. A regular's name begins with `*`. `options` has the words of each button."""

    number: int
    customer: str
    coat: str
    news: tuple[str, ...]
    question: str
    options: dict[str, str]

    @property
    def subject(self) -> str:
        """Whom or what the question is about: its one capitalised word after the first."""
        return found[0] if (found := _NAME.search(self.question, 1)) else ""

    @property
    def told(self) -> list[Telling]:
        told = [Telling(self.customer, "coat", self.coat, f"{self.customer}, in a {self.coat} coat")]
        for news in self.news:
            if fact := _FACT.fullmatch(news):
                told.append(Telling(fact[1], fact[2], fact[3], news))
            elif errand := _ERRAND.fullmatch(news):
                told.append(Telling(errand[2], "call", errand[1], news))
            elif goods := _SIGHTING.fullmatch(news) or _NOTICE.fullmatch(news):
                told.append(Telling(goods[1], "carrier", goods[2], news, hearsay=goods.re is _NOTICE))
        return told


class OfficeScreen(Struct, frozen=True):
    """A `busy` game takes no press. There is no `visit` then, nor on a page of rules or in another game."""

    busy: bool = False
    visit: Visit | None = None


# Scribe and the referee each read a screenshot more than once.
@lru_cache(maxsize=2048)
def read_screen(png: bytes) -> OfficeScreen:
    image = read_png(png)
    if image.width * _HEIGHT != image.height * _WIDTH:
        return OfficeScreen()
    pixels = np.asarray(image.resize((_WIDTH, _HEIGHT), Image.Resampling.NEAREST).convert("RGBA"))
    rows = _rows(pixels)
    if re.search("[a-z]", rows[1]):
        return OfficeScreen(busy=True)
    heading = _HEADING.match(rows[0])
    customer = _NAME.search(rows[2])
    if not heading or not customer:
        return OfficeScreen()
    options = {button: row[9:].strip() for button, row in zip(ANSWER_BUTTONS, rows[10:15], strict=True)}
    return OfficeScreen(
        visit=Visit(
            number=int(heading[1]),
            customer=customer[0],
            coat=_coat(pixels[8:24, 20:36, :3].tobytes()),
            news=tuple(row.strip() for row in rows[5:8] if row.strip()),
            question=" ".join(row.strip() for row in rows[8:10]),
            options={button: words for button, words in options.items() if words},
        )
    )


def _rows(pixels: Pixels) -> list[str]:
    """Ink is whatever differs from a tile's last pixel, so the palette and the core do not matter."""
    tiles = pixels.view(np.uint32).reshape(-1, 8, _COLUMNS, 8).swapaxes(1, 2).reshape(-1, 64)
    shapes = np.packbits(tiles != tiles[:, -1:]).view(">u8")
    glyphs = _glyphs()
    text = "".join([glyphs.get(shape, " ") for shape in shapes.tolist()])
    return [text[start : start + _COLUMNS] for start in range(0, len(text), _COLUMNS)]


@lru_cache(maxsize=256)
def _coat(portrait: bytes) -> str:
    person = np.frombuffer(portrait, np.uint8).reshape(-1, 1, 3).astype(int)
    nearest = np.abs(person - np.array(list(_COATS.values()))).sum(axis=2).min(axis=0)
    return list(_COATS)[int(nearest.argmin())]


@cache
def _glyphs() -> dict[int, str]:
    table = Path(__file__).with_name("clerk.font").read_text(encoding="utf-8")
    return {int(shape, 16): letter for shape, letter in map(str.split, table.splitlines())}
