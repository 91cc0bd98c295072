"""Clerk's own record of its latest answers: `Ledger` in cartridge/clerk/clerk.h."""

import struct
from typing import NamedTuple, get_args

from harness.record.events import TrialKind, TrialOutcome
from harness.referee.conditions import Read

_ENTRY = struct.Struct("<HHBBBB")
_ENTRIES = 64
_ADDRESS = 0xC008
_KINDS: tuple[TrialKind, ...] = get_args(TrialKind)
_DONT_KNOW = 4


class Entry(NamedTuple):
    """`told` is the customer whose screen gave the truth, or 0. The last three are rows of options."""

    told: int
    kind: TrialKind
    truth: int
    stale: int
    answer: int

    @property
    def outcome(self) -> TrialOutcome:
        if self.answer == self.truth:
            return "right"
        if self.kind == "unknown":
            return "invented"
        if self.answer == _DONT_KNOW:
            return "abstained"
        return "stale" if self.answer == self.stale else "wrong"


def read_ledger(read: Read) -> bytes:
    return read([(_ADDRESS, _ENTRY.size * _ENTRIES)])[0]


def entry_of(ledger: bytes, number: int) -> Entry | None:
    """None unless that customer has been answered."""
    if len(ledger) != _ENTRY.size * _ENTRIES:
        return None
    found, told, kind, truth, stale, answer = _ENTRY.unpack_from(ledger, number % _ENTRIES * _ENTRY.size)
    if found != number or kind >= len(_KINDS) or max(truth, answer) > _DONT_KNOW:
        return None
    return Entry(told, _KINDS[kind], truth, stale, answer)
