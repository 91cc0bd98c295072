"""`sweep.json`: what the runs in a sweep's folder have in common, their cap included."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from harness.common.files import read_bytes, write_whole
from harness.errors import InputError
from harness.record.run import LOCK, UNREADABLE

MANIFEST = "sweep.json"
_MAX_BYTES = 16 << 20

_FREE_TO_ADD = ("model", "rule", "memory")

Conditions = dict[str, str]


class Manifest(Struct, frozen=True, kw_only=True):
    """It holds no path, key or address."""

    format: int
    shared: Conditions
    arms: dict[str, Conditions]
    max_cost: float | None

    @property
    def whole_arms(self) -> dict[str, Conditions]:
        return {name: self.shared | own for name, own in self.arms.items()}


def shared_by(arms: Sequence[Conditions]) -> Conditions:
    """The conditions that are the same in all arms, and that a later command must therefore keep."""
    return {
        name: value
        for name, value in arms[0].items()
        if name not in _FREE_TO_ADD and all(arm.get(name) == value for arm in arms)
    }


def beyond(arm: Conditions, shared: Conditions) -> Conditions:
    """What the manifest stores for one arm."""
    return {name: value for name, value in arm.items() if name not in shared or name == "sculptor"}


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    for own in (path, folder / LOCK):
        if own.is_symlink():
            raise InputError(f"{own} is a link, and nothing in a sweep may point outside it.")
    if not path.is_file():
        return None
    try:
        return msgspec.json.decode(read_bytes(path, _MAX_BYTES), type=Manifest)
    except UNREADABLE as error:
        raise InputError(f"{path} is damaged: {error}") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_whole(folder / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n", durable=True)
