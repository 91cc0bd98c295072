"""The text of an earlier harness's log, which a kill or a full disk may have cut inside a character."""

import codecs
import re
from pathlib import Path

from msgspec import Struct

from harness.common.files import read_bytes
from harness.errors import InputError

MAX_LOG_BYTES = 256 << 20

_HALF_A_CHARACTER = rb"[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2}"
# The file ends there, or a restarted harness went on with its next entry. A power cut can leave zeros.
_CUT = re.compile(rb"(?:%b)[\0\r\n]*+(?=\Z|\d\d-\d\d \d\d:\d\d:\d\d)" % _HALF_A_CHARACTER)


class LogText(Struct, frozen=True):
    """`cuts` are the numbers of the lines that end in half a character."""

    text: str
    cuts: list[int]


def read_log(path: Path) -> LogText:
    data = read_bytes(path, MAX_LOG_BYTES).removeprefix(codecs.BOM_UTF8)
    pieces: list[str] = []
    cuts: list[int] = []
    start, line = 0, 1
    while True:
        try:
            pieces.append(str(memoryview(data)[start:], "utf-8"))
            return LogText("\n".join(pieces).replace("\r\n", "\n"), cuts)
        except UnicodeDecodeError as error:
            end = start + error.start
            if not (cut := _CUT.match(data, end)):
                raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
        pieces.append(data[start:end].decode())
        cuts.append(line + data.count(b"\n", start, end))
        line += data.count(b"\n", start, cut.end())
        start = cut.end()
