"""Reads the pictures in art/, and turns them into C.

In a sheet, a line `= NAME NAME ...` is followed by those pictures side by side, drawn with the
marks `. - + #` for colours 0 to 3. A line that starts with `;` is a comment.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

ART = Path(__file__).parent / "art"
MARKS = ".-+#"
BACKGROUND_TILES = 256

Picture = tuple[str, ...]


def blocks(sheet: str) -> Iterator[tuple[list[str], list[list[str]]]]:
    """The words of each heading of a sheet, and of the lines under it."""
    lines = (ART / f"{sheet}.txt").read_text(encoding="utf-8").splitlines()
    text = "\n" + "\n".join(line for line in lines if line and not line.startswith(";"))
    for block in text.split("\n= ")[1:]:
        heading, *rows = (line.split() for line in block.splitlines())
        yield heading, rows


def pictures(sheet: str) -> dict[str, Picture]:
    return {
        " " if name == "space" else name: picture
        for names, rows in blocks(sheet)
        for name, picture in zip(names, zip(*rows, strict=True), strict=True)
    }


def quarters(picture: Picture) -> list[Picture]:
    """Top left, top right, bottom left, bottom right."""
    return [tuple(row[x : x + 8] for row in picture[y : y + 8]) for y in (0, 8) for x in (0, 8)]


def poses(person: Picture) -> list[Picture]:
    """As drawn, and with the head a pixel lower."""
    return [person, ("." * 16, *person[:8], *person[9:])]


def logo_letter(letter: Picture) -> Picture:
    """Twice the size, in two tones and with a shadow."""

    def inked(x: int, y: int) -> bool:
        return x >= 0 and y >= 0 and letter[y // 2][x // 2] == "#"

    def mark(x: int, y: int) -> str:
        if inked(x, y):
            return "#" if y < 6 else "+"
        return "-" if inked(x - 1, y - 1) else "."

    return tuple("".join(mark(x, y) for x in range(16)) for y in range(16))


def _planes(tile: Picture) -> list[int]:
    """Two bytes a row, as the Game Boy stores a tile."""
    return [
        sum((MARKS.index(mark) >> plane & 1) << (7 - x) for x, mark in enumerate(row))
        for row in tile
        for plane in (0, 1)
    ]


def _rgb555(colour: str) -> int:
    red, green, blue = (channel >> 3 for channel in bytes.fromhex(colour))
    return red | green << 5 | blue << 10


def _enum(prefix: str, names: Iterable[str]) -> str:
    return "enum { " + ", ".join(f"{prefix}_{name.upper()}" for name in names) + " };"


def font_of(own: str) -> dict[str, Picture]:
    return pictures("font") | pictures(f"{own}font")


def glyph_table(own: str) -> str:
    """A line for each letter: its 64 pixels as bits in hex, a space, and the letter."""
    letters = {name: "".join(picture) for name, picture in font_of(own).items() if len(name.strip()) == 1}
    bits = str.maketrans(MARKS, "0111")
    return "".join(f"{int(marks.translate(bits), 2):016x} {name}\n" for name, marks in letters.items())


def as_c(title: str, own: str = "") -> tuple[str, str]:
    """The text of art.h and of art.c. `own` is the folder of a game's scenery, palettes and extra letters."""
    font, people = font_of(own), pictures("people")
    scenery = {tuple(name.split(":")): picture for name, picture in pictures(f"{own}scenery").items()}
    logo = [logo_letter(font[letter]) for letter in title]
    *regions, clothes = (rows for _, rows in blocks(f"{own}palettes"))
    palettes = [name for name, *_ in regions[0]]

    parts = [tile for picture in (*scenery.values(), *logo) for tile in quarters(picture)]
    tiles = list(dict.fromkeys([*font.values(), *parts]))
    if len(tiles) > BACKGROUND_TILES:
        raise ValueError(f"The art needs {len(tiles)} tiles, and a Game Boy shows {BACKGROUND_TILES}.")
    # A sprite is two columns of two tiles.
    sprites = [
        quarters(pose)[i] for person in people.values() for pose in poses(person) for i in (0, 2, 1, 3)
    ]

    def colours(rows: list[list[str]]) -> list[int]:
        return [_rgb555(colour) for row in rows for colour in row[1:]]

    arrays = {
        "u8 background_tiles": [byte for tile in tiles for byte in _planes(tile)],
        "u8 sprite_tiles": [byte for tile in sprites for byte in _planes(tile)],
        "u8 letter_tiles": [tiles.index(font.get(chr(code), font[" "])) for code in range(128)],
        "u8 cell_tiles": [tiles.index(tile) for picture in scenery.values() for tile in quarters(picture)],
        "u8 cell_palettes": [palettes.index(palette) for _, palette in scenery],
        "u8 logo_tiles": [tiles.index(tile) for picture in logo for tile in quarters(picture)],
        "u16 region_colours": [colour for region in regions for colour in colours(region)],
        "u16 clothes_colours": colours(clothes),
    }
    header = [
        _enum("CELL", (name for name, _ in scenery)),
        _enum("PERSON", people),
        _enum("PALETTE", palettes),
        _enum("CLOTHES", [*(name for name, *_ in clothes), "count"]),
        *(f"#define TILE_{name.upper()} {tiles.index(font[name])}" for name in font if len(name) > 1),
        *(f"extern const {name}[{len(values)}];" for name, values in arrays.items()),
    ]
    source = [
        '#include "console.h"',
        *(f"const {name}[] = {{ {', '.join(map(str, values))} }};" for name, values in arrays.items()),
    ]
    return "\n".join(header) + "\n", "\n".join(source) + "\n"
