"""What was chosen or found on this machine, kept outside the runs so that a received run cannot choose it.

Each entry is a file of its own, written whole, so concurrent writers need no lock.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from harness.common.files import write_whole

_ANY_FILE_NAME = "surrogateescape"


def remember(kind: str, key: str, value: str) -> None:
    """The index is a convenience: where it cannot be written, options supply what it would have."""
    if recall(kind, key) == value:
        return
    with suppress(OSError):
        entry = _entry(kind, key)
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(entry, value.encode(errors=_ANY_FILE_NAME))


def recall(kind: str, key: str) -> str | None:
    try:
        return _entry(kind, key).read_bytes().decode(errors=_ANY_FILE_NAME)
    except OSError:
        return None


def _entry(kind: str, key: str) -> Path:
    # A key may come from a received run, so it never becomes part of a path as it stands.
    return _home() / kind / hashlib.sha256(key.encode(errors=_ANY_FILE_NAME)).hexdigest()


def _home() -> Path:
    if chosen := os.environ.get("HARNESS_HOME"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("vision-game-harness", appauthor=False)
