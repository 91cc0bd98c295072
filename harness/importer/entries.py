"""The earlier harness's `run.log`, cut into dated entries."""

import re
from datetime import datetime
from itertools import accumulate
from pathlib import Path

from msgspec import Struct

from harness.common.files import read_bytes
from harness.common.paths import without_folders
from harness.errors import InputError
from harness.importer.privacy import without_private_parts
from harness.record.run import MAX_LINE_BYTES

MAX_LOG_BYTES = 256 << 20
# In JSON a character takes up to six bytes, and notes are stored twice.
MAX_ENTRY_CHARS = MAX_LINE_BYTES // 64
# Any other tag is followed by a model's words.
HARNESS_TAGS = {"press", "usage", "state", "warn", "api", "fatal", "undated"}

# Bytes that are not UTF-8 are read as surrogates. A kill or a full disk leaves half a character where the
# file ends, or where a restarted harness went on with its next entry. A power cut can leave zeros.
_CUT = re.compile(r"([\udcc2-\udcf4][\udc80-\udcbf]{0,2}[\0\r\n]*+)(?=\Z|\d\d-\d\d \d\d:\d\d:\d\d)")

# A line that only looks dated, such as one that a model quotes, has no tag and starts no entry.
_START = re.compile(
    r"^(\d\d-\d\d \d\d:\d\d:\d\d) ?\n?\[([^\]\n]{1,200})\]",
    re.MULTILINE | re.ASCII,
)
_PADDED_WIDTH = len("[memory] ")
_LEAP_YEAR = 2000
_HALF_A_YEAR = 183


class Entry(Struct, frozen=True):
    at: float
    tag: str
    text: str


def read_log(path: Path) -> tuple[str, list[int]]:
    """Its text, and the numbers of the lines that end in half a character."""
    pieces = _CUT.split(read_bytes(path, MAX_LOG_BYTES).decode("utf-8-sig", "surrogateescape"))
    text = "\n".join(pieces[::2]).replace("\r\n", "\n")
    if re.search("[\udc80-\udcff]", text):
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    lines = accumulate((piece.count("\n") for piece in pieces), initial=1)
    return text, list(lines)[1:-1:2]


def split_entries(log: str, saved: datetime) -> list[Entry]:
    """Every character of `log` lands in an entry. It names no year, so it is taken to end by `saved`."""
    starts = [(match, moment) for match in _START.finditer(log) if (moment := _moment(match[1]))]
    if not starts:
        return []
    times = _with_years([moment for _, moment in starts], saved)
    ends = [match.start() for match, _ in starts[1:]] + [len(log)]
    entries = [
        _entry(at, match[2], log[match.end() : end])
        for (match, _), at, end in zip(starts, times, ends, strict=True)
    ]
    preamble = log[: starts[0][0].start()].strip()
    return [_entry(times[0], "undated", preamble), *entries] if preamble else entries


def _moment(stamp: str) -> datetime | None:
    try:
        return datetime.fromisoformat(f"{_LEAP_YEAR}-{stamp}")
    except ValueError:
        return None


def _entry(at: float, tag: str, text: str) -> Entry:
    # Only what the logger added is removed, so that notes keep their exact size.
    text = text.removeprefix(" " * max(1, _PADDED_WIDTH - len(tag) - 2)).removesuffix("\n")
    if len(text) > MAX_ENTRY_CHARS:
        raise InputError(f"The log has an entry longer than the limit of {MAX_ENTRY_CHARS:,} characters.")
    return Entry(at, without_folders(tag), without_private_parts(text, by_model=tag not in HARNESS_TAGS))


def _with_years(moments: list[datetime], saved: datetime) -> list[float]:
    later = saved.replace(year=_LEAP_YEAR)
    year = saved.year - ((moments[-1] - later).days > 0)
    later = moments[-1]
    times = []
    for moment in reversed(moments):
        year -= (moment - later).days > _HALF_A_YEAR
        into_month = moment - datetime(_LEAP_YEAR, moment.month, 1)
        times.append((datetime(max(year, 1971), moment.month, 1) + into_month).timestamp())
        later = moment
    return times[::-1]
