"""The words of a page, each with its shape. A bundled game's own terms say which are subjects and values."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from harness.analysis.notes.words import FILLERS, HAN, HAN_FILLERS, fold
from harness.games.terms import NO_TERMS, Terms

# A name, a number, another word, one letter, or a filler such as "the". `v` is one of a game's values.
Shape = Literal["N", "9", "w", "l", "-", "v"]

_TOKEN = re.compile(
    rf"""\ ?(?:(?P<plain>(?![Tt][Oo][ -]) [A-Za-z][a-z]++ (?![\w'’]))  # The usual word, found quickly.
    | (?P<name>\(-?\d+,\ ?-?\d+\) | (?<![\w,])-?\d+,-?\d+(?![\w,]))  # A place on a map.
    | (?P<number>(?:(?<!\w)-)?\d+(?:[./:]\d+)*)
    | (?P<filler>{HAN_FILLERS} | \w++(?<=\wn)['’]t)
    | (?P<han>(?:(?!{HAN_FILLERS})[{HAN}])+)
    | (?P<word>(?i:to[ -]do)\b | [A-Z]+(?![a-z]) | [^\W\d_{HAN}][^\W\d_A-Z{HAN}]*)(?:['’][a-z]+)?)""",
    re.VERBOSE,
)


class Token(Struct, frozen=True, gc=False):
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
        word, shape, rest = _read(text[start:end], kind, terms)
        if rest:
            tokens.append(Token(word, shape, start, start + len(word)))
            start += len(word)
            word, shape = rest, _shape_of_term(rest, terms)
        tokens.append(Token(word, shape, start, end))
    return tuple(tokens)


@lru_cache(maxsize=8192)
def _read(written: str, kind: str, terms: Terms) -> tuple[str, Shape, str]:
    """The word and its shape, and a second term if two are run together, as in `bluecoat`."""
    word = re.sub(r"[ ()]|(?<=to)-", "", fold(written))
    if kind == "filler" or (word in FILLERS and written not in ("A", "Will", "May")):
        return word, "-", ""
    if known := terms.spelled_in(word):
        return known[0], _shape_of_term(known[0], terms), "".join(known[1:])
    if not terms.words and (kind == "name" or (written.istitle() and len(written) > 1)):
        return word, "N", ""
    return word, "9" if kind == "number" else "l" if len(word) == 1 and word.isascii() else "w", ""


def _shape_of_term(term: str, terms: Terms) -> Shape:
    return "N" if term in terms.subjects else "v" if term in terms.traits else "w"


def shapes_of(text: str) -> str:
    return "".join([token.shape for token in tokens_of(text, NO_TERMS)])


def content_of(text: str, terms: Terms = NO_TERMS) -> list[Token]:
    return [token for token in tokens_of(text, terms) if token.shape != "-"]


@lru_cache(maxsize=2048)
def words_in(text: str, terms: Terms = NO_TERMS) -> frozenset[str]:
    """As they are written, without fillers. `meanings_of` gives them in a form that survives rewording."""
    return frozenset([token.word for token in content_of(text, terms)])
