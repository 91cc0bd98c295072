"""What the referee needs from the `trials.py` of a game that scores every answer."""

from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from harness.emulator.interface import Step

if TYPE_CHECKING:
    from harness.record.events import TrialKind, TrialOutcome


class Marked(Struct, frozen=True, kw_only=True):
    """The answer to question `number`. The screen of question `told` gave the truth, if any did."""

    number: int
    told: int | None
    kind: "TrialKind"
    outcome: "TrialOutcome"
    subject: str
    question: str
    answer: str
    truth: str


class Telling(Struct, frozen=True):
    """A screen's `words` gave a `value` for a `trait` of `subject`. A `hearsay` may be false."""

    subject: str
    trait: str
    value: str
    words: str
    hearsay: bool = False


class Marker(Protocol):
    # The address and the length of the game's own record of its answers.
    LEDGER: tuple[int, int]
    # The turns before the first question.
    OPENING_SCREENS: int
    # Passes over some questions, whose answers all fit the ledger.
    HURRY: Step

    def posed(self, ledger: bytes, number: int) -> "tuple[TrialKind, int] | None":
        """The kind of a question that the ledger holds, and the one whose screen gave its truth, or 0."""

    def number_on(self, png: bytes) -> int | None:
        """Of the question that a screenshot shows."""

    def told_on(self, png: bytes) -> list[Telling]:
        """All that a screenshot tells, and that a question may ask for."""

    def mark(self, png: bytes, ledger: bytes) -> Marked | None:
        """None unless the screenshot shows a question, and the ledger holds its answer."""
