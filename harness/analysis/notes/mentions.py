"""Where a page gives a value for a subject, in prose, in a list, or packed as `*Ansa Fern,crab,,37`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

_NAME = r"\*?[A-Z][A-Za-z]*"
# One line may hold many subjects. These are the places where the next one's entry begins.
_NEXT_ENTRY = re.compile(
    rf"""
    (?:;|\.\s)\s*(?={_NAME}|\w+:)                               # Ugo Elm; Tess
    | [,|/]\s*(?!To\ do\b(?!:))(?={_NAME}(?:[:=(\d]|\ [^|]))    # Ugo Elm, Tess Bay
    | \s(?={_NAME}[:=])                                         # Ugo=Elm Tess=Bay
    | (?<=\d)\s(?={_NAME}\d)                                    # Ugo19 Tess37
    """,
    re.VERBOSE,
)
# Those who share the subject's value, as in `Ugo,Tess,Ivo goat`.
_FELLOWS = re.compile(rf"(?:, ?{_NAME})*")
_SEPARATOR = re.compile(r"[,;|]|\.\s")
_CLAUSE_END = re.compile(r";|\.\s")
_LABEL = re.compile(r"([^:;|.,]{1,40}):")
# Each naming of the subject costs a reading of its line.
_MOST_IN_A_LINE = 10


@lru_cache(maxsize=4096)
def mention(page: str, subject: str, value: str) -> str | None:
    """The subject's entry, if it gives `value` or stands under it as a label, as in `Done: Ugo, Tess`."""
    names, gives = _phrase(subject), _phrase(value)
    if not names or not gives or subject.lower() not in page.lower():
        return None
    for heading, line in _lines(page):
        for name in islice(names.finditer(line), _MOST_IN_A_LINE):
            entry, before = _entry(line, name), line[: name.start()]
            if gives.search(entry):
                return entry
            label = [heading, *_LABEL.findall(before)][-1]
            if gives.search(label):
                return f"{label.strip('#: ')}: {entry}"
            if opening := gives.match(_CLAUSE_END.split(before)[-1].strip()):
                return f"{opening[0]}: {entry}"
    # With no spaces at all, as in `Ugoelm19Tessbay`.
    packed = re.findall(rf"{re.escape(subject)}[a-z\d]+", page)
    return next((word for word in packed if value.lower() in word[len(subject) :]), None)


def _lines(page: str) -> Iterator[tuple[str, str]]:
    """Each with the heading that it stands under."""
    heading = ""
    for line in page.splitlines():
        yield heading, line
        if line.startswith("#") or line.rstrip().endswith(":") or not line.strip():
            heading = line


def _entry(line: str, name: re.Match[str]) -> str:
    """From the separator before the name to the next entry."""
    openings = [*_SEPARATOR.finditer(line, 0, name.start()), *_NEXT_ENTRY.finditer(line, 0, name.end() + 1)]
    start = max((found.end() for found in openings if found.end() <= name.start()), default=0)
    following = _NEXT_ENTRY.search(line, (_FELLOWS.match(line, name.end()) or name).end())
    return line[start : following.start() if following else None].strip()


@lru_cache(maxsize=1024)
def _phrase(text: str) -> re.Pattern[str] | None:
    """`To do` is also `todo`. A count may touch a word, as in `air2`, but not a number."""
    if not (words := re.findall(r"[^\W_]+", text)):
        return None
    before, after = (r"\d" if edge.isdigit() else "[a-z]" for edge in (words[0][0], words[-1][-1]))
    return re.compile(rf"(?<!{before}){'[ _-]*'.join(words)}(?!{after})", re.IGNORECASE)
