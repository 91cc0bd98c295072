"""The words of a page, each with its shape. A bundled game's own terms say which are subjects and values."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from harness.analysis.notes.words import FILLERS, HAN, HAN_FILLERS, fold
from harness.games.terms import NO_TERMS, Terms

# A name, a number, another word, one letter, or a filler such as "the". `v` is one of a game's values.
Shape = Literal["N", "9", "w", "l", "-", "v"]

_TOKEN = re.compile(
    rf"""(?P<name>\(-?\d+,\ ?-?\d+\) | (?<![\w,])-?\d+,-?\d+(?![\w,]))  # A place on a map.
    | (?P<number>(?:(?<!\w)-)?\d+(?:[./:]\d+)*)
    | (?P<filler>{HAN_FILLERS} | \w+n['’]t)
    | (?P<han>(?:(?!{HAN_FILLERS})[{HAN}])+)
    | (?P<word>(?i:to[ -]do)\b | [A-Z]+(?![a-z]) | [^\W\d_{HAN}][^\W\d_A-Z{HAN}]*)(?:['’][a-z]+)?""",
    re.VERBOSE,
)


class Token(NamedTuple):
    word: str
    shape: Shape
    start: int
    end: int


@lru_cache(maxsize=2048)
def tokens_of(text: str, terms: Terms) -> tuple[Token, ...]:
    tokens: list[Token] = []
    for found in _TOKEN.finditer(text):
        kind = found.lastgroup or ""
        start, end = found.span(kind)
        if kind == "han" and not tokens and end - start <= 3:
            kind = "name"
        halves = _read(text[start:end], kind, terms)
        if len(halves) > 1:
            tokens.append(Token(*halves[0], start, start := start + len(halves[0][0])))
        tokens.append(Token(*halves[-1], start, end))
    return tuple(tokens)


@lru_cache(maxsize=8192)
def _read(written: str, kind: str, terms: Terms) -> list[tuple[str, Shape]]:
    word = re.sub(r"[ ()]|(?<=to)-", "", fold(written))
    if kind == "filler" or (word in FILLERS and written not in ("A", "Will", "May")):
        return [(word, "-")]
    if known := terms.spelled_in(word):
        return [
            (each, "N" if each in terms.subjects else "v" if each in terms.traits else "w") for each in known
        ]
    if not terms.words and (kind == "name" or (written.istitle() and len(written) > 1)):
        return [(word, "N")]
    return [(word, "9" if kind == "number" else "l" if len(word) == 1 and word.isascii() else "w")]


def shapes_of(text: str) -> str:
    return "".join(token.shape for token in tokens_of(text, NO_TERMS))


def content_of(text: str, terms: Terms = NO_TERMS) -> list[Token]:
    return [token for token in tokens_of(text, terms) if token.shape != "-"]
