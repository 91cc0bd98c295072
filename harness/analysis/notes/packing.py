"""Which value goes with which subject in a packed clause: `Uri,Jim,Alf62`, or `red Anya Cody,yel Dov`."""

import re
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.notes.tokens import Token, content_of, shapes_of
from harness.games.terms import Terms

_NEXT_ITEM = re.compile("[,，、|(]")
_RUN_TOGETHER = re.compile(r"[a-z][0-9]|[0-9][^\W\d]{2}|\w,[A-Z]")
_SIGN_OF_PROSE = re.compile(r"[(→]|\w-\w|(?:^|, |: )\W?\d+ [A-Z]|[A-Z]{2} [A-Z]{2}|(?: [a-z]+){4}")
# In `todo(else done) Ann,Bob`, the second value is that of those who are not named.
_OF_THE_REST = re.compile(r"\((?:else|otherwise|others|rest)\b[^()]*\)", re.IGNORECASE)
_COLON = re.compile(" *[:：]")
_SHORT_FORM = 3
_MOST_PAIRS = 400


class Group(Struct):
    """Each of `names` has each of `values`."""

    value_first: bool
    names: list[Token] = []
    values: list[Token] = []


def groups_in(clause: str, terms: Terms) -> list[Group]:
    """There are none if the clause is prose."""
    if not terms.words and (_SIGN_OF_PROSE.search(clause) or not re.fullmatch("[N9w]+", shapes_of(clause))):
        return []
    clause = _OF_THE_REST.sub(lambda found: " " * len(found[0]), clause)
    tokens = content_of(clause, terms)
    starts = [at for at, (one, next_) in enumerate(pairwise(tokens), 1) if _opens_an_item(clause, one, next_)]
    items = [tokens[first:last] for first, last in pairwise([0, *starts, len(tokens)]) if tokens]
    if terms.words:
        return [each for each in _grouped([_by_terms(item, terms) for item in items]) if _is_sound(each)]
    groups = _grouped([_by_capitals(item, clause) for item in items])
    is_packed = len(groups) > 1 or len(groups[0].names) > 1 or _RUN_TOGETHER.search(clause)
    is_listed = not any(each.value_first and len(each.values) > 1 for each in groups)
    return groups if is_packed and is_listed and all(map(_is_sound, groups)) else []


def _opens_an_item(clause: str, before: Token, token: Token) -> bool:
    return bool(_NEXT_ITEM.search(clause, before.end, token.start)) or _is_label(clause, token)


def _is_label(clause: str, token: Token) -> bool:
    return bool(_COLON.match(clause, token.end))


def _is_sound(group: Group) -> bool:
    return 0 < len(group.names) * len(group.values) <= _MOST_PAIRS


def _by_terms(item: list[Token], terms: Terms) -> list[Token]:
    """A number, a short form or a foreign word may be a value too, but only the game's own come first."""
    named = {terms.traits.get(token.word) for token in item}
    kept = []
    for token in item:
        if token.word in terms.implied and token.word not in named:
            kept.append(replace(token, word=terms.implied[token.word], shape="v"))
        elif token.shape in "Nv":
            kept.append(token)
        elif token.word not in terms.words and (len(token.word) <= _SHORT_FORM or not token.word.isascii()):
            kept += [token] if named == {None} or (kept and kept[0].shape == "N") else []
    return kept


def _by_capitals(item: list[Token], clause: str) -> list[Token]:
    """A capital begins a name, unless it follows its subject, as in `Rob Vale`, or only heads a list."""
    shapes = "".join("N" if token.shape == "N" else "w" for token in item)
    if shapes[0] == "N" and re.fullmatch("N{4,}", shapes) and _is_label(clause, item[0]):
        return [replace(item[0], shape="w"), *item[1:]]
    if re.fullmatch("Nw+NN+", shapes) or (shapes[:2] == "NN" and _is_label(clause, item[0])):
        return _by_capitals(item[1:], clause)
    if shapes[0] == "w" or re.fullmatch("(Nw){2,}|(Nw+){3,}", shapes):
        return item
    return [item[0], *(replace(token, shape="w") if token.shape == "N" else token for token in item[1:])]


def _grouped(items: list[list[Token]]) -> list[Group]:
    """A group runs on until its first kind comes again, or an item brings both kinds."""
    groups: list[Group] = []
    for item in filter(None, items):
        is_mixed = len({token.shape == "N" for token in item}) > 1
        for token in item:
            is_value = token.shape != "N"
            leads = groups and is_value == groups[-1].value_first
            if not groups or (
                groups[-1].names and groups[-1].values if leads else is_mixed and token is item[0]
            ):
                groups.append(Group(is_value))
            side = groups[-1].values if is_value else groups[-1].names
            if not side or side[-1].word != token.word:
                side.append(token)
    return groups
