"""What an audit reports."""

from typing import Literal

from msgspec import Struct

Kind = Literal["dropped", "resurrected", "collapse", "entrenched", "stall", "refused"]
_QUOTED_CHARS = 140


class Evidence(Struct, frozen=True):
    """Words from the notes as they stood after `turn`. `what` says why they are quoted."""

    turn: int
    what: str
    quote: str


class Finding(Struct, frozen=True, kw_only=True):
    """A lead, not a verdict. A span runs from `turn` to `until`. `weight` only orders findings."""

    kind: Kind
    turn: int
    text: str
    until: int | None = None
    weight: float
    evidence: tuple[Evidence, ...] = ()


def quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= _QUOTED_CHARS else f"“{text[: _QUOTED_CHARS - 1]}…”"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
