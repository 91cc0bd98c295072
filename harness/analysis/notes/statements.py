"""Cutting a page of notes into statements. Real notes put several on a line, so lines will not do."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from harness.analysis.notes.cues import NEGATIVE, StatementRole, label_role, role_of
from harness.analysis.notes.words import DEEDS, ROUTINE, fold, words_of

_BULLET = re.compile(r"\s*(?:[-*•·+>]\s+|\d{1,3}[.)]\s+|\d{1,3}、)?")
_HEADING = re.compile(
    r"#{1,6}\s([^:：]{1,200})[:：]?|[*=\[【]+([^*=\]】:：]{1,40})[:：]?[*=\]】]+[:：]?|([^:：.。]{1,40})[:：]"
)
_LABEL = re.compile(
    r"[#*\s]*([^\W\d][^:：,，.。;()（）]{0,30}(?:\([^()]{0,60}\))?)\**(?::\**\s+|：\s*)|【(.{1,20}?)】\s*"
)
_BREAK = re.compile(
    # It starts with one class of characters, which lets the engine skip quickly to them.
    r"[(（\[)）\].!?;。！？；|]"
    r"(?:(?<=[(（\[)）\]])|(?<=[.!?;])[.!?;]{0,8}[*\"”']{0,4}(?=\s|$)|(?<=[。！？；])[。！？；]*|(?<=\s\|)(?=\s))"
)
_COMMA = re.compile(r"[(（\[]|[)）\]]|,(?=\s)|[，、]")
_ABBREVIATION = re.compile(r"\b(?:mt|mr|mrs|ms|dr|prof|st|vs|lv|e\.g|i\.e|approx)\.$", re.IGNORECASE)
_CONDITION = re.compile(r"\W*(?:(?:if|when|once|after|before|to|unless)\b|如果|若|当)", re.IGNORECASE)
_CONTINUES = re.compile(r"(?:and|or|but|so|then|which|because|with|not|no)\b|但|所以|然后|再", re.IGNORECASE)
_STEPS = re.compile(r"→|->|\b[A-Za-z],")
_REMARK = re.compile(r"\s*[(（].*")
_TRIM = " \t\r.,;|。，、；"
_MAX_LABEL_WORDS = 4


class Statement(Struct, frozen=True, gc=False):
    """One claim. `written` is `lead` (a bullet, a label), then `text`, then closing punctuation."""

    written: str
    lead: int
    text: str
    label: str
    role: StatementRole
    words: frozenset[str]
    negative: bool

    @property
    def quote(self) -> str:
        return f"{self.label}: {self.text}" if self.label and self.role != "heading" else self.text

    @property
    def section(self) -> str:
        return _REMARK.sub("", self.label).strip()

    @property
    def deeds(self) -> frozenset[str]:
        return self.words & DEEDS

    @property
    def subject(self) -> frozenset[str]:
        """The words that say what it is about."""
        return self.words - DEEDS - ROUTINE

    def share_in(self, words: frozenset[str]) -> float:
        own = self.subject or self.words
        return len(own & words) / max(1, len(own))


class ParsedPage(Struct, frozen=True, gc=False):
    """Everything on a page but white space is in a statement. Each is written from its place in `starts`."""

    statements: list[Statement]
    starts: list[int]


@lru_cache(maxsize=2)
def read_page(text: str) -> ParsedPage:
    page = ParsedPage([], [])
    offset, heading = 0, ""
    for line in text.split("\n"):
        statements, starts, heading = _read_line(line, heading)
        page.statements.extend(statements)
        page.starts.extend(map(offset.__add__, starts))
        offset += len(line) + 1
    return page


@lru_cache(maxsize=1024)
def _read_line(line: str, heading: str) -> tuple[list[Statement], list[int], str]:
    """Also gives the heading that the next line stands under."""
    written = line.strip()
    if not written:
        return [], [], heading
    indent = len(line) - len(line.lstrip())
    if (written[0] in "#*=[【" or written[-1] in ":：") and (title := _HEADING.fullmatch(written)):
        name = title[title.lastindex or 0].strip("*# ")
        return [Statement(written, 0, written, name, "heading", words_of(name), False)], [indent], name
    if not _BULLET.match(line)[0] and _label_of(line):  # type: ignore[index]
        heading = ""
    statements, starts, label = [], [], heading
    for start, end in _cut(line, _BREAK, indent):
        found, offsets, label = _read_sentence(line[start:end], label)
        # After a full stop, a line often changes the subject without a new label. Lessons go on.
        if line[end - 1] not in ";；" and label_role(fold(label)) != "fact":
            label = heading
        statements += found
        starts += [start + offset for offset in offsets]
    return statements, starts, heading


def _label_of(sentence: str, start: int = 0) -> re.Match[str] | None:
    label = _LABEL.match(sentence, start) if ":" in sentence or not sentence.isascii() else None
    short = label and len(_REMARK.sub("", label[1] or label[2]).split()) <= _MAX_LABEL_WORDS
    return label if label and short and sentence[label.end() :].strip(_TRIM) else None


@lru_cache(maxsize=4096)
def _read_sentence(sentence: str, label: str) -> tuple[list[Statement], list[int], str]:
    """Also gives the sentence's label, which is `label` unless it has its own."""
    lead = _BULLET.match(sentence).end()  # type: ignore[union-attr]
    labelled = label_role(fold(label))
    if own := _label_of(sentence, lead):
        label, lead = (own[1] or own[2]).strip("* "), own.end()
        labelled = label_role(fold(label)) or labelled
    statements: list[Statement] = []
    starts: list[int] = []
    for start, end in _clauses(sentence, lead):
        text = sentence[start:end].rstrip(_TRIM)
        folded = fold(text)
        begin = start if starts else 0
        role = role_of(folded, labelled)
        # In "Parcel: delivered" the label is the subject.
        words = words_of(text if labelled or len(text) > 24 else f"{label} {text}")
        negative = NEGATIVE.search(folded)
        statements.append(Statement(sentence[begin:end], start - begin, text, label, role, words, negative))
        starts.append(begin)
        if role == "goal":
            labelled = role
    return statements, starts, label


def _clauses(sentence: str, lead: int) -> list[tuple[int, int]]:
    """A comma parts two statements only if each can stand alone, and they are not steps of one procedure."""
    if not ("," in sentence or "，" in sentence or "、" in sentence) or _STEPS.search(sentence):
        return [(lead, len(sentence))]
    spans: list[tuple[int, int]] = []
    open_ended = False
    for start, end in _cut(sentence, _COMMA, lead):
        alone = len(words_of(sentence[start:end])) >= 2
        if spans and (open_ended or not alone or _CONTINUES.match(sentence, start)):
            spans[-1] = (spans[-1][0], end)
            open_ended = open_ended and not alone
        else:
            spans.append((start, end))
            open_ended = not alone or bool(_CONDITION.match(sentence, start))
    return spans or [(0, len(sentence))]


def _cut(text: str, marks: re.Pattern[str], start: int) -> Iterator[tuple[int, int]]:
    """The spans between `marks` that stand outside brackets, without the white space around them."""
    depth, ends = 0, []
    body = _BULLET.match(text, start).end()  # type: ignore[union-attr]
    for mark in marks.finditer(text, body):
        if mark[0] in "(（[":
            depth += 1
        elif mark[0] in ")）]":
            depth = max(0, depth - 1)
        elif not depth and not _ABBREVIATION.search(text, max(0, mark.end() - 7), mark.end()):
            ends.append(mark.end())
    for end in [*ends, len(text)]:
        piece = text[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
        start = end
