"""Telling runs apart without giving away where they are kept."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

_KEY_CHARS = 80


def distinct_names(folders: list[Path]) -> list[str]:
    """Each folder's name, with only as many of its parents as tell it from the others."""
    parts = [folder.resolve().parts[1:] for folder in folders]
    depths = [1] * len(parts)
    while True:
        names = ["/".join(each[-depth:]) for each, depth in zip(parts, depths, strict=True)]
        counts = Counter(names)
        clashing = [at for at, name in enumerate(names) if counts[name] > 1 and depths[at] < len(parts[at])]
        if not clashing:
            return names
        for at in clashing:
            depths[at] += 1


def new_key(name: str, taken: Collection[str]) -> str:
    """`name` in a form that is safe in an address and on any disk, and is not yet `taken`."""
    stem = re.sub(r"[^\w.-]+", "-", name)[-_KEY_CHARS:].strip("-.") or "run"
    used = {key.casefold() for key in taken}
    key, copies = stem, 1
    while key.casefold() in used:
        copies += 1
        key = f"{stem}-{copies}"
    return key


def new_keys(names: Iterable[str]) -> list[str]:
    keys: list[str] = []
    for name in names:
        keys.append(new_key(name, keys))
    return keys
