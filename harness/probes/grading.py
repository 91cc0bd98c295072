"""Whether a reply gives the true answer. Only the answer itself is right, however it is spelled."""

import math
import re
import unicodedata
from collections.abc import Collection

from harness.analysis.notes.words import HAN

YES_OR_NO = {"yes", "no"}
SOMETHING_ELSE = "something else"

_SPELLED = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"""
_NUMERALS = dict(zip(_SPELLED.split(), [*range(20), *range(20, 100, 10)], strict=True))
_ONES = "|".join(list(_NUMERALS)[1:10])
_TENS = "|".join(list(_NUMERALS)[20:])
_NUMERAL = re.compile(rf"\b(?:({_TENS})[ -](?=(?:{_ONES})\b))?({'|'.join(_NUMERALS)})\b")
_NUMBER = r"(?:(?<!\w)-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)?"
# Chinese has no spaces, so it is taken a character at a time. Symbols count: Nidoran♂ is not Nidoran♀.
_TOKEN = re.compile(rf"({_NUMBER})|[^\W\d_{HAN}]+|\S")
_LEAD_IN = re.compile(r"(?:it is |its )?(?:in |at |on |在 )?(?:an? )?")
_HAN_DIGIT = "[一二三四五六七八九]"
_HAN_NUMERAL = re.compile(rf"(?:{_HAN_DIGIT}?[十百千]零?)+{_HAN_DIGIT}?|{_HAN_DIGIT}|零")
_ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f'‘’ʼ]")

# There are endless ways to decline. Nearly all hedge, are negative, or speak of what is known.
_HEDGE = r"or|but|maybe|perhaps|probably|possibly|guess|silent|un(?:\w+ed|able|known|clear|sure|certain)"
_NEGATIVE = r"no|not|none|cannot|(?:do|does|did|is|are|was|ca|could)nt|never|nothing|insufficient|hard|n a"
_KNOWING = r"(?:say|said|tell|state|know|sure|certain|clear|info|mention|record|note|evidence|sign|determin)"
_NOT_ONE_ANSWER = re.compile(rf"\b(?:{_HEDGE}|{_NEGATIVE}|and|say|tell|determine)\b|[不没未无难或]")
_DOUBT = re.compile(rf"\b(?:{_HEDGE})\b|\b(?:{_NEGATIVE})(?: \w+){{0,2}} {_KNOWING}|\b(?:yes|no)$")
# A reply that is longer than the truth by more words is a sentence.
_SPARE_WORDS = 3


def grade(reply: str, truth: str, answers: Collection[str], question: str) -> bool | None:
    """`answers` are all that the question is known to have. None is for a reply that gives no one answer."""
    said = plain(reply)
    known = set(map(plain, answers))
    if said and said in known:
        return said == plain(truth)
    if known <= YES_OR_NO:
        # "No, it has not" chooses, and "No sign of it" does not.
        choice, *reasons = map(plain, re.split(r"[,.;:!(—]| [-–] ", reply, maxsplit=1))
        is_firm = choice in YES_OR_NO and not any(map(_DOUBT.search, reasons))
        return choice == plain(truth) if is_firm else None
    if all(map(is_number, known)):
        # A unit may follow, if it is the question's own: "3 badges".
        number, _, unit = said.partition(" ")
        is_unit = not unit or (unit.isalpha() and unit in plain(question).split())
        return number == plain(truth) if is_number(number) and is_unit else None
    meant = [each for each in known if _leads_into(said, each) or _leads_into(each, said)]
    if meant:
        return meant == [plain(truth)] if len(meant) == 1 else None
    if len(known) > 1:  # A list was offered, and other words may mean anything on it.
        return False if said == SOMETHING_ELSE else None
    # The truth among other words may be a sentence, a list or a denial.
    is_short = 0 < len(said.split()) <= len(plain(truth).split()) + _SPARE_WORDS
    is_another = is_short and not _NOT_ONE_ANSWER.search(said) and f" {plain(truth)} " not in f" {said} "
    return False if is_another else None


def is_number(text: str) -> bool:
    return bool(re.fullmatch(_NUMBER, text))


def plain(text: str) -> str:
    """Words, numbers and symbols with a space between them, and no case, accents, punctuation or "the"."""
    unaccented = _ACCENTS_AND_APOSTROPHES.sub("", unicodedata.normalize("NFKD", text))
    folded = _in_digits(unicodedata.normalize("NFC", unaccented).casefold())
    tokens = (_bare(found[1]) if found[1] else found[0] for found in _TOKEN.finditer(folded))
    return " ".join(token for token in tokens if token != "the" and not _is_decoration(token))


def _in_digits(text: str) -> str:
    text = _HAN_NUMERAL.sub(lambda found: f" {_han_value(found[0])} ", text.replace("两", "二"))
    text = _NUMERAL.sub(lambda found: str(_NUMERALS.get(found[1], 0) + _NUMERALS[found[2]]), text)
    for word, size in (("hundred", 100), ("thousand", 1000)):
        while found := re.search(rf"(?<![\d.])(\d{{1,3}}) {word}\b(?:,?(?: and)? (\d{{1,3}})\b)?", text):
            text = text.replace(found[0], str(int(found[1]) * size + int(found[2] or 0)), 1)
    return re.sub(r"(?:\bminus |\bnegative |[-−–])[$€£¥₽]?(?=\d)", "-", text)


def _han_value(numeral: str) -> int:
    terms = re.findall(f"{_HAN_DIGIT}?[十百千]|.", numeral)
    return int(sum(math.prod(map(unicodedata.numeric, term)) for term in terms))


def _bare(number: str) -> str:
    """Leading zeros stay, since the code 007 is not 7."""
    whole, _, fraction = number.replace(",", "").partition(".")
    return f"{whole if whole.strip('-') else whole + '0'}.{fraction.rstrip('0')}".rstrip(".")


def _is_decoration(token: str) -> bool:
    """Punctuation, a currency sign or a backtick."""
    return len(token) == 1 and unicodedata.category(token).startswith(("P", "Sc", "Sk"))


def _leads_into(longer: str, shorter: str) -> bool:
    """As "in a shed" does into "shed"."""
    return longer.endswith(f" {shorter}") and bool(_LEAD_IN.fullmatch(longer.removesuffix(shorter)))
