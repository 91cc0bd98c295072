"""Telling runs apart without giving away where they are kept."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

_KEY_CHARS = 80


def endings(folder: Path) -> list[str]:
    """The names that a folder can go by: its own, and then with one more of its parents each time."""
    return ["/".join(folder.parts[-depth:]) for depth in range(1, len(folder.parts))]


def distinct_names(folders: list[Path]) -> list[str]:
    """Each folder's name, with only as many of its parents as tell it from the others."""
    choices = [endings(folder.resolve()) for folder in folders]
    counts = Counter(name for names in choices for name in names)
    return [next((name for name in names if counts[name] == 1), names[-1]) for names in choices]


def new_key(name: str, taken: Collection[str]) -> str:
    """`name` in a form that is safe in an address and on any disk, and is not yet `taken`."""
    stem = re.sub(r"[^\w.-]+", "-", name)[-_KEY_CHARS:].strip("-.") or "run"
    used = {key.casefold() for key in taken}
    key = stem
    copies = 1
    while key.casefold() in used:
        copies += 1
        key = f"{stem}-{copies}"
    return key


def new_keys(names: Iterable[str]) -> list[str]:
    keys: list[str] = []
    for name in names:
        keys.append(new_key(name, keys))
    return keys
