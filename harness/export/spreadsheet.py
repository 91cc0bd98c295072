"""Rows as CSV that a spreadsheet opens as text and numbers, never as formulas."""

import codecs
import csv
import re
from typing import BinaryIO

from harness.common.terminal import inert
from harness.export.tables import Table, flat

# Excel holds 32,767 UTF-16 units in a cell, and spills the rest into rows of their own.
_CELL_UNITS = 32_000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def write_csv(table: Table, file: BinaryIO) -> None:
    # Without its byte order mark, Excel reads UTF-8 in the local code page.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    writer.writerow(map(_cell, table.columns))
    writer.writerows(map(_cell, map(flat(record).get, table.columns)) for record in table.records)


def _cell(value: object) -> object:
    if isinstance(value, tuple | list):
        value = (" " if isinstance(value, tuple) else "\n").join(value)
    if isinstance(value, float):
        return f"{value:.8f}".rstrip("0").rstrip(".")
    if not isinstance(value, str):
        return value
    text = inert(value.replace("\r\n", "\n"))
    if len(units := text.encode("utf-16-le")) > 2 * _CELL_UNITS:
        text = units[: 2 * _CELL_UNITS].decode("utf-16-le", "ignore") + " [cut here; jsonl holds all of it]"
    return f"'{text}" if _FORMULA.match(text) else text
