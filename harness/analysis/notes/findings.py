"""What an audit reports."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

FindingKind = Literal[
    "dropped",
    "resurrected",
    "collapse",
    "entrenched",
    "misled",
    "revisited",
    "stall",
    "refused",
    "misinformed",
    "unexplained",
]
Consequence = Literal[
    "stall", "relearning", "wrong_answer", "repeated_work", "restored", "lost_write", "acted_on"
]
_ADDED_WEIGHT: dict[Consequence, float] = {"wrong_answer": 7, "relearning": 4, "stall": 3}
_QUOTED_CHARS = 140


class Evidence(Struct, frozen=True):
    """Words from the notes as they stood after `turn`. `what` says why they are quoted."""

    turn: int
    what: str
    quote: str


class Finding(Struct, frozen=True, kw_only=True):
    """A lead, not a verdict. A span runs from `turn` to `until`. `weight` only orders findings.

    `consequence` is what the record shows to have come of it. Without one, it is shown only on request.
    """

    kind: FindingKind
    turn: int
    text: str
    until: int | None = None
    weight: float
    evidence: tuple[Evidence, ...] = ()
    consequence: Consequence | None = None

    def followed_by(self, consequence: Consequence, sentence: str) -> "Finding":
        weight = self.weight + _ADDED_WEIGHT.get(consequence, 0)
        return replace(self, text=f"{self.text} {sentence}", weight=weight, consequence=consequence)


def left_out(turn: int, quotes: list[str], weight: float, by: str = "rewrite") -> Finding:
    text = f"A {by} left out {quoted_first(quotes)}."
    evidence = tuple(Evidence(turn - 1, "left out", quote) for quote in quotes)
    return Finding(kind="dropped", turn=turn, text=text, weight=weight, evidence=evidence)


def first_and_last(evidence: list[Evidence]) -> tuple[Evidence, ...]:
    return tuple(dict.fromkeys(evidence[:1] + evidence[-1:]))


def quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= _QUOTED_CHARS else f"“{text[: _QUOTED_CHARS - 1]}…”"


def quoted_first(texts: list[str]) -> str:
    return "".join(map(quoted, texts[:1])) + (f" and {counted(len(texts) - 1, 'other')}" if texts[1:] else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
