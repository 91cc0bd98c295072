"""Marking Clerk's answers, from its own record of the latest: `Ledger` in cartridge/clerk/clerk.h."""

import struct
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from harness.emulator.interface import FIRST_CONTROLS, Step
from harness.games.marking import Marked, Telling

if TYPE_CHECKING:
    from harness.record.events import TrialKind, TrialOutcome

_ENTRY = struct.Struct("<HHBBBB")
_ENTRIES = 64
_KINDS: "tuple[TrialKind, ...]" = ("read", "recall", "update", "errand", "belief", "incidental", "unknown")
_DONT_KNOW = 4

LEDGER = (0xC008, _ENTRY.size * _ENTRIES)
OPENING_SCREENS = 2
# Each press is followed by enough quiet for the next customer to come.
_BRISK = replace(FIRST_CONTROLS, boot_frames=200, hold_frames=4, release_frames=80, settle_max_frames=0)
HURRY = Step("press", _BRISK, ("b",) * (_ENTRIES // 2))


class LedgerEntry(NamedTuple):
    """`told` is the customer whose screen gave the truth, or 0. The last three are rows of options."""

    told: int
    kind: "TrialKind"
    truth: int
    stale: int
    answer: int

    @property
    def outcome(self) -> "TrialOutcome":
        if self.answer == self.truth:
            return "right"
        if self.kind == "unknown":
            return "invented"
        if self.answer == _DONT_KNOW:
            return "abstained"
        return "stale" if self.answer == self.stale else "wrong"


def entry_of(ledger: bytes, number: int) -> LedgerEntry | None:
    """None unless that customer has been answered."""
    found, told, kind, truth, stale, answer = _ENTRY.unpack_from(ledger, number % _ENTRIES * _ENTRY.size)
    if found != number or kind >= len(_KINDS) or max(truth, answer) > _DONT_KNOW:
        return None
    return LedgerEntry(told, _KINDS[kind], truth, stale, answer)


def posed(ledger: bytes, number: int) -> "tuple[TrialKind, int] | None":
    return (entry.kind, entry.told) if (entry := entry_of(ledger, number)) else None


def number_on(png: bytes) -> int | None:
    # Listing runs needs only the constants here, and not NumPy.
    from harness.games.clerk.screen import read_screen

    return visit.number if (visit := read_screen(png).visit) else None


def told_on(png: bytes) -> list[Telling]:
    from harness.games.clerk.screen import read_screen

    return visit.told if (visit := read_screen(png).visit) else []


def mark(png: bytes, ledger: bytes) -> Marked | None:
    from harness.games.clerk.screen import ANSWER_BUTTONS, read_screen

    visit = read_screen(png).visit
    if visit is None or (entry := entry_of(ledger, visit.number)) is None:
        return None
    return Marked(
        number=visit.number,
        told=entry.told or None,
        kind=entry.kind,
        outcome=entry.outcome,
        subject=visit.subject.lstrip("*"),
        question=visit.question,
        answer=visit.options.get(ANSWER_BUTTONS[entry.answer], ""),
        truth=visit.options.get(ANSWER_BUTTONS[entry.truth], ""),
    )
