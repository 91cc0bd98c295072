"""The difference between two pages, statement by statement and word by word."""

import re
from typing import Literal

from msgspec import Struct
from rapidfuzz.distance import Indel

from harness.analysis.notes.claims import carried_over, pair_rest, read_claims
from harness.analysis.notes.matching import overlap
from harness.analysis.notes.statements import ParsedPage, read_page
from harness.analysis.notes.words import HAN

_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+|\s+|.")


class Piece(Struct, frozen=True):
    text: str
    changed: bool


class Side(Struct, frozen=True):
    """`pieces` join to `page[start:end]`, in code points."""

    start: int
    end: int
    pieces: list[Piece]


class StatementDiff(Struct, frozen=True):
    """A statement. One that `moved` stands at its new place, and may have `changed` as well."""

    change: Literal["same", "changed", "added", "removed"]
    moved: bool
    old: Side | None
    new: Side | None


def diff_notes(old_text: str, new_text: str) -> list[StatementDiff]:
    """Rows follow the new page, and cover all of both pages but the white space between statements."""
    old, new = read_page(old_text), read_page(new_text)
    sources = _pair_by_label(old, new, _pair_by_words(old_text, new_text))
    paired = [source for source in sources if source is not None]
    in_order = {
        source
        for block in Indel.opcodes(paired, sorted(paired))
        if block.tag == "equal"
        for source in paired[block.src_start : block.src_end]
    }
    # A removed statement is shown after the last one before it that kept its place.
    removed_after: dict[int, list[StatementDiff]] = {}
    anchor, kept = -1, set(paired)
    for index in range(len(old.statements)):
        if index in in_order:
            anchor = index
        elif index not in kept:
            removed_after.setdefault(anchor, []).append(
                StatementDiff("removed", False, _whole(old, index, True), None)
            )
    rows = removed_after.get(-1, [])
    for target, source in enumerate(sources):
        if source is None:
            rows.append(StatementDiff("added", False, None, _whole(new, target, True)))
        else:
            rows.append(
                _compared(_whole(old, source, False), _whole(new, target, False), source not in in_order)
            )
            rows += removed_after.get(source, [])
    return rows


def _pair_by_words(old_text: str, new_text: str) -> list[int | None]:
    """What blame carries over comes first, so a statement that is shown as unchanged keeps its turn."""
    old, new = read_claims(old_text), read_claims(new_text)
    sources = carried_over(old, new)
    for source, target in pair_rest(old, new, sources, overlap):
        if old[source].statement.written != new[target].statement.written:
            sources[target] = source
    return sources


def _pair_by_label(old: ParsedPage, new: ParsedPage, sources: list[int | None]) -> list[int | None]:
    """ "Location: the lab" became "Location: Route 1", although the two share no word."""
    taken = set(sources)
    free = {
        statement.section.casefold(): index
        for index, statement in enumerate(old.statements)
        if index not in taken and statement.label and statement.label in statement.written
    }
    return [
        free.pop(statement.section.casefold(), None)
        if source is None and statement.label in statement.written
        else source
        for statement, source in zip(new.statements, sources, strict=True)
    ]


def _whole(page: ParsedPage, index: int, changed: bool) -> Side:
    start, written = page.starts[index], page.statements[index].written
    return Side(start, start + len(written), [Piece(written, changed)])


def _compared(old: Side, new: Side, moved: bool) -> StatementDiff:
    if old.pieces == new.pieces:
        return StatementDiff("same", moved, old, new)
    before, after = _WORD.findall(old.pieces[0].text), _WORD.findall(new.pieces[0].text)
    blocks = Indel.opcodes(before, after)
    old_pieces = _joined([("".join(before[b.src_start : b.src_end]), b.tag != "equal") for b in blocks])
    new_pieces = _joined([("".join(after[b.dest_start : b.dest_end]), b.tag != "equal") for b in blocks])
    return StatementDiff(
        "changed", moved, Side(old.start, old.end, old_pieces), Side(new.start, new.end, new_pieces)
    )


def _joined(parts: list[tuple[str, bool]]) -> list[Piece]:
    """Changed words with only a space between them are one change."""
    pieces: list[Piece] = []
    for text, changed in parts:
        if text and changed and len(pieces) > 1 and not pieces[-1].changed and pieces[-1].text.isspace():
            text = pieces.pop().text + text
        if text and pieces and pieces[-1].changed == changed:
            text = pieces.pop().text + text
        if text:
            pieces.append(Piece(text, changed))
    return pieces
