"""The runs that a viewer was given. Folders are looked through again, so new runs appear."""

import threading
from pathlib import Path
from typing import Any

from msgspec import Struct

from harness.errors import InputError
from harness.record.locate import LOGS, run_folders
from harness.record.run import HEADER
from harness.viewer.names import distinct_names, new_key
from harness.viewer.run_view import RunView

# The group of the runs that belong to no sweep.
LOOSE = "runs"


class _Entry(Struct):
    """`stamp` tells a run from another that has taken its folder."""

    key: str
    name: str
    folder: Path
    group: str
    view: RunView | None = None
    stamp: tuple[int, int] | None = None

    def open(self) -> RunView:
        header = (self.folder / HEADER).lstat()
        stamp = header.st_ino, header.st_mtime_ns
        if self.view is None or stamp != self.stamp:
            self.view, self.stamp = RunView(self.key, self.name, self.folder), stamp
        return self.view


class Library:
    """Each of `roots` is a run, or a folder of runs and sweeps."""

    def __init__(self, roots: list[Path]) -> None:
        self._roots = roots
        self._entries: dict[Path, _Entry] = {}
        self._groups: dict[Path, str] = {}
        self._links: list[Path] = []
        self._lock = threading.Lock()

    def listing(self) -> dict[str, Any]:
        runs, damaged = [], []
        for entry in self._scan():
            try:
                with self._lock:
                    view = entry.open()
                runs.append({**view.row(), "group": entry.group})
            except (InputError, OSError) as error:
                damaged.append({"name": entry.name, "problem": str(error)})
        for link in self._links:
            problem = f"{link} is a link out of its folder. To include that run, name it itself."
            damaged.append({"name": link.name, "problem": problem})
        return {"runs": runs, "damaged": damaged, "single": len(self._roots) == 1 and _is_run(self._roots[0])}

    def view(self, key: str) -> RunView:
        entry = self._known(key) or (self._scan() and self._known(key))
        if not entry:
            raise InputError(f"There is no run {key!r} here.")
        with self._lock:
            return entry.open()

    def group(self, name: str) -> list[RunView]:
        return [self.view(run["key"]) for run in self.listing()["runs"] if run["group"] == name]

    def _known(self, key: str) -> _Entry | None:
        return next((entry for entry in self._entries.values() if entry.key == key), None)

    def _scan(self) -> list[_Entry]:
        found: dict[Path, tuple[Path, bool]] = {}
        links = []
        for root in self._roots:
            for folder in [root] if _is_run(root) else run_folders(root):
                # A link in a folder that someone sent must not bring in a run from elsewhere.
                if not folder.resolve().is_relative_to(root.resolve()):
                    links.append(folder)
                else:
                    grouped = folder != root and folder.parent.resolve() != LOGS.resolve()
                    found.setdefault(folder.resolve(), (folder, grouped))
        with self._lock:
            entries = {place: entry for place, entry in self._entries.items() if place in found}
            keys = {entry.key for entry in entries.values()}
            for (place, (folder, grouped)), name in zip(
                found.items(), distinct_names(list(found)), strict=True
            ):
                if place not in entries:
                    group = self._group_of(place.parent) if grouped else LOOSE
                    entries[place] = _Entry(new_key(name, keys), name, folder, group)
                    keys.add(entries[place].key)
            self._entries = entries
            self._links = [link for link in links if link.resolve() not in found]
            return list(entries.values())

    def _group_of(self, folder: Path) -> str:
        if folder not in self._groups:
            self._groups[folder] = new_key(folder.name, [LOOSE, *self._groups.values()])
        return self._groups[folder]


def _is_run(folder: Path) -> bool:
    return (folder / HEADER).exists()
