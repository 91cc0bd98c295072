"""Cutting a page into facts. Real notes put dozens on a line, so lines will not do."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise, product

from harness.analysis.notes.cues import label_role, role_of
from harness.analysis.notes.facts import Fact, Placed
from harness.analysis.notes.packing import Group, groups_in
from harness.analysis.notes.tokens import content_of, shapes_of, words_in
from harness.games.terms import NO_TERMS, Terms

_BULLET = re.compile(r"\s*(?:[-*•·+>]\s+|\d{1,3}[.)]\s+|\d{1,3}、)")
_HEADING = re.compile(
    r"#{1,6}\s([^:：]{1,200})[:：]?|[*=\[【]+([^*=\]】:：]{1,40})[:：]?[*=\]】]+[:：]?|([^:：.。]{1,40}+)[:：]"
)
_LABEL = re.compile(
    r"(?=[^:：【]*+.)"  # Most clauses have no colon, and this finds that out ten times as fast.
    r"[#*\s]*(?:([^\W\d][^\s:：,，.。;()（）=]{0,20}(?: [^\s:：,，.。;()（）=]{1,20}){0,3}|\(-?\d+, ?-?\d+\))"
    r"\s?(?:\([^()]{0,60}\))?\**[:：](?!/)\**|【(.{1,20}?)】)\s*(?=\W*\w)"
)
# Each begins with one set of marks, which is several times as quick to search for as a choice of patterns.
_CLAUSE_END = re.compile(
    r"[(（\[)）\];。！？；.!?]"
    r"(?:(?<=[(（\[)）\]])|(?<![.!?])[;。！？；]*|[.!?]*[*\"”']{0,4}(?=\s|$))"
)
_ITEM_END = re.compile(r"[(（\[)）\]，、|,](?:(?<!,)|(?<!\d,),*|(?!-?\d))")  # Not the comma in 3,4.
_ABBREVIATION = re.compile(r"\b(?:mt|mr|mrs|ms|dr|prof|st|vs|lv|e\.g|i\.e|approx)\.$", re.IGNORECASE)
_CONDITION = re.compile(r"\W*(?:(?:if|when|once|after|before|to|unless)\b|如果|若|当)", re.IGNORECASE)
_CONTINUES = re.compile(r"(?:and|or|but|so|then|which|because|with|not|no)\b|但|所以|然后|再", re.IGNORECASE)
_TRIM = " \t\r.,;|。，、；"
_FEW_WORDS = 4
_REMEMBERED_LINES = 2048
_names_in = lru_cache(_REMEMBERED_LINES)(re.compile("[A-Z][a-z]+(?: [A-Z][a-z]+)*").findall)


def read_page(text: str, terms: Terms = NO_TERMS) -> list[Placed]:
    placed, offset, heading = list[Placed](), 0, ""
    for line in text.split("\n"):
        own, _, heading = _read_line(line, heading, terms)
        placed += (each.moved(offset) for each in own)
        offset += len(line) + 1
    return placed


@lru_cache(maxsize=2)  # The tracker and the stalls each ask for the same page.
def facts_of(text: str, terms: Terms = NO_TERMS) -> dict[str, Fact]:
    """Only the lines that a rewrite changed are read again. The rest give the very same facts."""
    facts, heading = dict[str, Fact](), ""
    for line in text.split("\n"):
        _, own, heading = _read_line(line, heading, terms)
        facts |= own
    return facts


def clauses_of(line: str) -> list[str]:
    return [line[start:end] for start, end in _cut(line, _CLAUSE_END, 0)]


def sections_of(text: str) -> Iterator[str]:
    """Headings, and labels that open no entry of a map or a list, as `Cedar: S way` does."""
    lines = text.split("\n")
    under_heading, mentions = False, None
    for line in lines:
        name, is_sure, under_heading = _section_in(line, under_heading)
        if name is not None and not is_sure:
            mentions = mentions or Counter(chain.from_iterable(map(_names_in, lines)))
        if name is not None and (is_sure or not mentions or mentions[name] <= 1):
            yield name


@lru_cache(maxsize=_REMEMBERED_LINES)
def _section_in(line: str, under_heading: bool) -> tuple[str | None, bool, bool]:
    """Its name, whether that is one even if the page uses it again, and whether a heading stands."""
    if title := _HEADING.fullmatch(line.strip()):
        return _name(title), True, True
    if not (label := _LABEL.match(line)):
        return None, False, under_heading and bool(line.strip())
    name = _name(label)
    if name.isupper() or label_role(name):
        return name, True, under_heading
    is_entry = under_heading or shapes_of(line[label.end() :][:2]) == "l"
    return None if is_entry else name, False, under_heading


@lru_cache(maxsize=_REMEMBERED_LINES)
def _read_line(line: str, heading: str, terms: Terms) -> tuple[list[Placed], dict[str, Fact], str]:
    """Its facts in their places and by their keys, and the heading that the next line stands under."""
    if title := _HEADING.fullmatch(line.strip()):
        return [], {}, _name(title)
    first = bullet.end() if (bullet := _BULLET.match(line)) else 0
    if not bullet and _LABEL.match(line):
        heading = ""
    facts: list[Placed] = []
    label, opening = heading, ""
    for start, end in _cut(line, _CLAUSE_END, first):
        found, label = _read_clause(line[start:end], label, opening, terms)
        # After a full stop, a line often changes the subject without a new label. Lessons go on.
        if not (line[end - 1] in ";；" or label_role(label) == "fact"):
            label = heading
        if found and not line[first:start].strip() and line.startswith(f"- {found[0].fact.subject} "):
            opening = found[0].fact.subject
        facts += [each.moved(start) for each in found]
    return facts, {each.fact.key: each.fact for each in facts}, heading


@lru_cache(maxsize=2048)
def _read_clause(clause: str, label: str, opening: str, terms: Terms) -> tuple[list[Placed], str]:
    """Also gives its label, which is `label` unless it has its own. `opening` is its bullet's subject."""
    lead = 0
    while own := _LABEL.match(clause, lead):
        label, lead = _name(own), own.end()
    # A label such as `Done` or `Mina` may hold one side of each pair.
    for before in ("", f"{label}: ") if terms.words and not lead else ("",):
        groups = groups_in(before + clause, terms)
        if groups and (terms.words or role_of(clause[lead:], label) == "fact"):
            pairs = (each for group in groups for each in _pairs(before, clause, group, label, terms))
            return [each.moved(-len(before)) for each in pairs], label
    phrases = []
    for start, end in _items(clause, lead):
        if content_of(text := clause[start:end].rstrip(_TRIM)):
            phrases.append(Placed(_phrase(text, label, opening, terms), start, start + len(text), text))
    return phrases, label


def _pairs(before: str, clause: str, group: Group, label: str, terms: Terms) -> Iterator[Placed]:
    """What stands `before` the clause is a label from elsewhere on the page."""
    text, first = before + clause, len(before)
    for name, value in product(group.names, group.values):
        earlier, later = sorted((name, value), key=lambda token: token.start)
        own = name if len(group.names) > 1 and value is group.values[0] else value
        own = own if own.start >= first else later
        start, end = own.start, own.end
        if earlier.start >= first and not text[earlier.end : later.start].strip(" =-"):
            start, end = earlier.start, later.end
        subject, written = text[name.start : name.end], text[value.start : value.end]
        says = " ".join(text[each.start : each.end] for each in (earlier, later))
        words = frozenset((name.word, value.word))
        around = words if terms.words else words | words_in(label)
        trait = terms.traits.get(value.word, value.shape)
        fact = Fact(f"{name.word}\n{value.word}", says, says, label, subject, words, around, written, trait)
        yield Placed(fact, start, end, text[max(first, earlier.start) : later.end])


def _phrase(text: str, label: str, opening: str, terms: Terms) -> Fact:
    """A short phrase needs its label to say whose it is, as `E=Post Office` does."""
    tokens = content_of(text)
    owner = " ".join(filter(None, (opening, "" if label_role(label) else label)))
    leans = owner and (len(tokens) <= _FEW_WORDS or tokens[0].shape == "l")
    named = next((token for token in tokens if token.shape == "N"), tokens[0])
    words = words_in(f"{owner} {text}" if leans else text, terms)
    around = words | words_in(f"{opening} {label}", terms)
    lead = owner if leans else label
    subject = owner if leans else text[named.start : named.end]
    return Fact(f"{lead}:\n{text}", text, f"{lead}: {text}" if lead else text, label, subject, words, around)


def _items(clause: str, lead: int) -> list[tuple[int, int]]:
    """In prose, a comma parts two facts only if each can stand alone."""
    if len(pieces := _cut(clause, _ITEM_END, lead)) == 1:
        return pieces
    spans: list[tuple[int, int]] = []
    items = {(start, end): shapes_of(clause[start:end].rstrip(_TRIM)) for start, end in pieces}
    is_prose, open_ended = "-" in "".join(items.values()), False
    for (start, end), shapes in items.items():
        alone = len(re.sub("[-l]", "", shapes)) >= 2 or shapes.startswith("lN")
        runs_on = open_ended or not alone or _CONTINUES.match(clause, start)
        if spans and (shapes in ("", "l") or (is_prose and clause[start - 1] == " " and runs_on)):
            spans[-1], open_ended = (spans[-1][0], end), open_ended and not alone
        else:
            spans.append((start, end))
            open_ended = not alone or bool(_CONDITION.match(clause, start))
    return spans


def _name(found: re.Match[str]) -> str:
    return found[found.lastindex or 0].strip("*# ")


def _cut(text: str, marks: re.Pattern[str], start: int) -> list[tuple[int, int]]:
    """The spans between `marks` that stand outside brackets, without the white space around them."""
    depth, ends = 0, [start]
    for mark in marks.finditer(text, start):
        end = mark.end()
        if mark[0] in "(（[)）]":
            depth = max(0, depth + (1 if mark[0] in "(（[" else -1))
        elif not depth and not (mark[0] == "." and _ABBREVIATION.search(text, max(0, end - 7), end)):
            ends.append(end)
    return [
        (end - len(piece.lstrip()), start + len(piece.rstrip()))
        for start, end in pairwise([*ends, len(text)])
        if (piece := text[start:end]).strip()
    ]
