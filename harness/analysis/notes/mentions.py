"""Where a page gives a value for a subject, in prose, in a list, or packed as `*Ansa Fern,crab,,37`."""

import re
from functools import lru_cache
from itertools import islice

# One line may hold many subjects, as in `Ugo Elm, Tess Bay` or `Ugo=Elm Tess=Bay`. A capitalised word after
# a separator begins the next one's entry if more follows it.
_NEXT_ENTRY = re.compile(r"(?:[,;|/.]\s*(?=\*?[A-Z]\w*\*?[ :=(]+[\w,])|\s(?=\*?[A-Z]\w*[:=]))")
_CLAUSE_START = re.compile(r"[,;|]|\.\s")
_LABEL = re.compile(r"([^:;|.,]{1,40}):")
# Each naming of the subject costs a reading of its line.
_MOST_IN_A_LINE = 10


@lru_cache(maxsize=4096)
def mention(page: str, subject: str, value: str) -> str | None:
    """The subject's entry, if it gives `value` or stands under it as a label, as in `Done: Ugo, Tess`."""
    names, gives = _phrase(subject), _phrase(value)
    if not names or not gives or subject.lower() not in page.lower():
        return None
    heading = ""
    for line in page.splitlines():
        for name in islice(names.finditer(line), _MOST_IN_A_LINE):
            entry, label = _entry(line, name, gives), [heading, *_LABEL.findall(line, 0, name.start())][-1]
            if gives.search(entry):
                return entry
            if gives.search(label):
                return f"{label.strip('#: ')}: {entry}"
        if line.startswith("#") or line.rstrip().endswith(":") or not line.strip():
            heading = line
    return None


def _entry(line: str, name: re.Match[str], gives: re.Pattern[str]) -> str:
    """From the start of the name's clause to the next entry. A value such as `To do` begins none."""
    openings = [
        *_CLAUSE_START.finditer(line, 0, name.start()),
        *_NEXT_ENTRY.finditer(line, 0, name.end() + 1),
    ]
    start = max((found.end() for found in openings), default=0)
    ends = (found for found in _NEXT_ENTRY.finditer(line, name.end()) if not gives.match(line, found.end()))
    return line[start : next((found.start() for found in ends), None)].strip()


@lru_cache(maxsize=1024)
def _phrase(text: str) -> re.Pattern[str] | None:
    """`To do` is also `todo`. A count may touch a word, as in `air2`, but not a number."""
    if not (words := re.findall(r"[^\W_]+", text)):
        return None
    before, after = (r"\d" if edge.isdigit() else "[a-z]" for edge in (words[0][0], words[-1][-1]))
    return re.compile(rf"(?<!{before}){'[ _-]*'.join(words)}(?!{after})", re.IGNORECASE)
