"""The runs that a viewer was given. Folders are looked through again, so new runs appear."""

import math
import shlex
import threading
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from msgspec import Struct

from harness.errors import InputError
from harness.record.locate import LOGS, run_folders
from harness.record.run import EVENTS, HEADER, Run
from harness.viewer.names import distinct_names, endings, lasting_name, new_key
from harness.viewer.run_view import RunView

# The group of the runs that belong to no sweep.
LOOSE = "runs"
_MEND = "Restore it from a copy, or remove the folder. A sweep's command then plays that run again."


class _Entry(Struct):
    """`stamp` tells a run from another that has taken its folder. The log last had this `size` and `time`."""

    key: str
    folder: Path
    group: str
    name: str = ""
    view: RunView | None = None
    stamp: tuple[int, ...] = ()
    size: int = 0
    time: int = 0

    def open(self) -> RunView:
        if not _is_run(self.folder):
            raise InputError(f"{self.name} has been deleted or moved.")
        header = (self.folder / HEADER).lstat()
        log = (self.folder / EVENTS).stat() if (self.folder / EVENTS).exists() else header
        stamp = header.st_ino, header.st_mtime_ns, log.st_ino
        was_edited = log.st_mtime_ns != self.time and log.st_size <= self.size  # Playing makes a log longer.
        if self.view is None or stamp != self.stamp or was_edited:
            self.view = RunView(self.key, self.name, self.folder)
        self.view.name = self.name
        self.stamp = stamp
        self.size, self.time = log.st_size, log.st_mtime_ns
        return self.view


class Library:
    """Each of `roots` is a run, or a folder of runs and sweeps."""

    def __init__(self, roots: list[Path]) -> None:
        self._roots = roots
        self._entries: dict[Path, _Entry] = {}
        self._groups: dict[Path, str] = {}
        self._lock = threading.Lock()

    def listing(self, seconds: float = 0) -> dict[str, Any]:
        """It looks for damage for `seconds`, from where the last listing left off."""
        links = self._scan()
        runs, damaged = [], []
        for entry in self._entries.values():
            try:
                with self._lock:
                    view = entry.open()
                if seconds > 0:
                    seconds -= view.check(seconds)
                runs.append({**view.row(), "group": entry.group})
            except (InputError, OSError) as error:
                damaged.append({"name": entry.name, "group": entry.group, "problem": f"{error} {_MEND}"})
        for link in links:
            problem = f"{link} is a link out of its folder. To include that run, name it itself."
            damaged.append({"name": link.name, "problem": problem})
        for folder in _without_header(self._roots):
            problem = f"{folder} has a log but no {HEADER}. {_MEND}"
            group = self._groups.get(folder.resolve().parent, LOOSE)
            damaged.append({"name": folder.name, "group": group, "problem": problem})
        single = len(self._roots) == 1 and _is_run(self._roots[0])
        # Only an empty viewer says where a first run would go, so that no export holds a path.
        out = "" if runs or self._roots == [LOGS] else f" --out {shlex.quote(str(self._roots[0] / 'first'))}"
        first = f"harness --model explorer --turns 200{out}"
        return {"runs": runs, "damaged": damaged, "single": single, "first_command": first}

    def view(self, key: str) -> RunView:
        if not self._known(key):
            self._scan()
        # A link may have been made while an older run had this one's name.
        named = (
            entry
            for place, entry in self._entries.items()
            if any(key == new_key(name, ()) for name in endings(place))
        )
        entry = self._known(key) or next(named, None)
        if not entry:
            raise InputError(f"There is no run {key!r} here.")
        with self._lock:
            return entry.open()

    def comparison(self, group: str, only: str = "") -> dict[str, Any]:
        """`only` has the keys of some of the group's runs, with commas between them."""
        from harness.viewer.comparison import compare_views

        listing = self.listing()
        keys = only.split(",") if only else [run["key"] for run in listing["runs"] if run["group"] == group]
        unread = [each for each in listing["damaged"] if each.get("group") == group]
        return compare_views(list(map(self.view, keys)), unread)

    def _known(self, key: str) -> _Entry | None:
        return next((entry for entry in self._entries.values() if entry.key == key), None)

    def _scan(self) -> list[Path]:
        """Bring the entries up to date, and give the links that were not followed."""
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
            # All of logs/ has a say in a key, so that a link holds whichever part of it is being viewed.
            unseen = [place for place in found if place not in entries]
            others = {*found, *(folder.resolve() for folder in run_folders())} if unseen else set()
            created = cache(_created)
            for place in sorted(unseen, key=created):
                folder, grouped = found[place]
                taken = [each.key for each in entries.values()]
                key = new_key(lasting_name(place, others, created), taken)
                entries[place] = _Entry(key, folder, self._group_of(place.parent) if grouped else LOOSE)
            for place, name in zip(found, distinct_names(list(found)), strict=True):
                entries[place].name = name
            self._entries = {place: entries[place] for place in found}
        return [link for link in links if link.resolve() not in found]

    def _group_of(self, folder: Path) -> str:
        if folder not in self._groups:
            self._groups[folder] = new_key(folder.name, [LOOSE, *self._groups.values()])
        return self._groups[folder]


def _created(folder: Path) -> float:
    try:
        return Run(folder).header.created
    except (InputError, OSError):
        return math.inf


def _without_header(roots: list[Path]) -> list[Path]:
    """Folders that hold a log, but no header."""
    logs = []
    for root, depth in product(roots, ("", "[!.]*/", "[!.]*/[!.]*/")):
        logs += sorted(root.glob(depth + EVENTS))
    return [log.parent for log in logs if not _is_run(log.parent)]


def _is_run(folder: Path) -> bool:
    return (folder / HEADER).exists()
