"""Giving a fork its own copy of its parent's past."""

import os
import re
import shutil

from harness.record.run import EVENTS, SUFFIXES, Run
from harness.record.writer import Writer

_HASH = re.compile(rb'"([0-9a-f]{32})"')
_CHUNK_BYTES = 1 << 20


def inherit(writer: Writer, parent: Run, length: int) -> None:
    """Copy the first `length` bytes of the parent's log, and the stored files that they name."""
    names: set[bytes] = set()
    with (parent.path / EVENTS).open("rb") as log:
        while (left := length - log.tell()) > 0:
            lines = log.read(min(left, _CHUNK_BYTES))
            if not lines.endswith(b"\n"):
                lines += log.readline()
            names.update(_HASH.findall(lines))
            writer.append_lines(lines)
    for store in SUFFIXES:
        if not (parent.path / store).is_dir():
            continue
        for entry in os.scandir(parent.path / store):
            needed = store == "game" or entry.name[:32].encode() in names
            if needed and entry.is_file(follow_symlinks=False):
                _share(entry.path, f"{writer.run.path}/{store}/{entry.name}")


def _share(source: str, target: str) -> None:
    """Stored files never change, so a hard link is as good as a copy, and outlives the parent too."""
    try:
        os.link(source, target)
    except OSError:  # Another disk, or one without hard links.
        shutil.copyfile(source, target)
