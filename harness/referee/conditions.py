"""Places in a game's memory, tests on them, and reading what they need in two trips at most."""

from collections.abc import Callable, Collection, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from harness.emulator.interface import Console

# From spans, as (address, length), to their bytes. A span that is not mapped gives b"".
Read = Callable[[Sequence[tuple[int, int]]], list[bytes]]
Title = Annotated[str, Meta(min_length=1, max_length=200)]
Word = Annotated[int, Meta(ge=0, le=0xFFFF_FFFF)]
Small = Annotated[int, Meta(ge=0, le=0xF_FFFF)]


class Place(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What lies `offset` past `address`, or past where the pointer stored at `pointer` leads."""

    address: Word | None = None
    pointer: Word | None = None
    offset: Small = 0
    size: Literal[1, 2, 3, 4] = 1
    big_endian: bool = False

    def __post_init__(self) -> None:
        if (self.address is None) == (self.pointer is None):
            raise ValueError("Give either `address` or `pointer`")

    def first_span(self, console: Console) -> tuple[int, int]:
        """The value itself, or the pointer to it."""
        if self.pointer is None:
            return self.span(self.address or 0)
        return self.pointer, 4 if console == "gba" else 2

    def span(self, base: int) -> tuple[int, int]:
        return base + self.offset, self.size

    def value(self, data: bytes) -> int | None:
        return int.from_bytes(data, "big" if self.big_endian else "little") if data else None


class Condition(Place, frozen=True, kw_only=True, omit_defaults=True):
    """A test of a place.

    `bit` counts on through the following bytes, as a game numbers its flags, and reads as 0 or 1.
    """

    bit: Small | None = None
    equals: Word | Annotated[tuple[Word, ...], Meta(min_length=1, max_length=256)] | None = None
    at_least: Word | None = None
    at_most: Word | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bit is None and (self.equals, self.at_least, self.at_most) == (None, None, None):
            raise ValueError("Give a test: `bit`, `equals`, `at_least` or `at_most`")
        if self.bit is not None and self.big_endian:
            raise ValueError("`bit` counts up from the first byte, so it takes no `big_endian`")
        largest = 1 if self.bit is not None else 256**self.size - 1
        if not all(value <= largest and self.accepts(value) for value in self._wanted):
            raise ValueError(f"This can never hold: the value runs from 0 to {largest:,}")

    @property
    def _wanted(self) -> tuple[int, ...]:
        """The values that `equals` names, or else the least that passes."""
        if self.equals is not None:
            return (self.equals,) if isinstance(self.equals, int) else self.equals
        return (self.at_least or 0,) if self.bit is None else (1,)

    def accepts(self, value: int | None) -> bool:
        if value is None or ((self.equals, self.bit) != (None, None) and value not in self._wanted):
            return False
        return (self.at_least or 0) <= value and (self.at_most is None or value <= self.at_most)

    def span(self, base: int) -> tuple[int, int]:
        return super().span(base) if self.bit is None else (base + self.offset + self.bit // 8, 1)

    def value(self, data: bytes) -> int | None:
        number = super().value(data)
        return number if number is None or self.bit is None else number >> self.bit % 8 & 1


class NumberPlace(Place, frozen=True, kw_only=True, omit_defaults=True):
    """A number as a file defines it, such as a score. With `bcd`, each byte holds two decimal digits."""

    name: Title
    bcd: bool = False

    def value(self, data: bytes) -> int | None:
        stored = super().value(data)
        if stored is None or not self.bcd:
            return stored
        digits = f"{stored:x}"
        return int(digits) if digits.isdecimal() else None


def read_values(places: Collection[Place], console: Console, read: Read) -> dict[Place, int | None]:
    """None where a pointer leads nowhere, or the bytes are no value of their kind."""

    def fetch(spans: dict[Place, tuple[int, int]]) -> dict[Place, bytes]:
        distinct = list(set(spans.values()))
        found = dict(zip(distinct, read(distinct), strict=True)) if distinct else {}
        return {place: found[span] for place, span in spans.items()}

    found = fetch({place: place.first_span(console) for place in places})
    found |= fetch(
        {
            place: place.span(int.from_bytes(pointer, "little"))
            for place, pointer in found.items()
            if place.pointer is not None and pointer
        }
    )
    return {place: place.value(data) for place, data in found.items()}
