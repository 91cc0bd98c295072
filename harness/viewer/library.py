"""The runs that a viewer was given. Folders are looked through again, so new runs appear."""

import shlex
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from harness.errors import InputError
from harness.record.locate import LOGS, is_run, run_folders
from harness.record.run import EVENTS, HEADER
from harness.viewer.names import distinct_names, endings, new_key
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
        has_log = (self.folder / EVENTS).exists()
        if not is_run(self.folder):
            gone = f"{self.name} has been deleted or moved."
            raise InputError(f"{self.folder} has a log but no {HEADER}." if has_log else gone)
        header = (self.folder / HEADER).lstat()
        log = (self.folder / EVENTS).stat() if has_log else header
        stamp = header.st_ino, header.st_mtime_ns, log.st_ino
        was_edited = log.st_mtime_ns != self.time and log.st_size <= self.size  # Playing makes a log longer.
        if self.view is None or stamp != self.stamp or was_edited:
            self.view = RunView(self.key, self.name, self.folder)
        self.view.name = self.name
        self.stamp = stamp
        self.size = log.st_size
        self.time = log.st_mtime_ns
        return self.view


class Library:
    """Each of `roots` is a run, or a folder of runs and sweeps."""

    def __init__(self, roots: list[Path]) -> None:
        self._roots = roots
        self._entries: dict[Path, _Entry] = {}
        self._groups = {LOGS.resolve(): LOOSE}
        self._lock = threading.Lock()

    def listing(self, seconds: float = 0) -> dict[str, Any]:
        """It looks for damage for `seconds`, from where the last listing left off."""
        links = self._scan()
        runs, damaged = [], []
        for entry in self._entries.values():
            try:
                view = self._open(entry)
                if seconds > 0:
                    seconds -= view.check(seconds)
                runs.append({**view.row(), "group": entry.group})
            except (InputError, OSError) as error:
                damaged.append({"name": entry.name, "group": entry.group, "problem": f"{error} {_MEND}"})
        for link in links:
            problem = f"{link} is a link out of its folder. To include that run, name it itself."
            damaged.append({"name": link.name, "problem": problem})
        single = len(self._roots) == 1 and is_run(self._roots[0])
        # Only an empty viewer says where a first run would go, so that no export holds a path.
        out = "" if runs or self._roots == [LOGS] else f" --out {shlex.quote(str(self._roots[0] / 'first'))}"
        first = f"harness --model explorer --turns 200{out}"
        return {"runs": runs, "damaged": damaged, "single": single, "first_command": first}

    def view(self, key: str) -> RunView:
        """A link may have been made before a newer run took the same name, so then the oldest is meant."""
        if not self._known(key):
            self._scan()
        namesakes = self._known(key) or [
            entry
            for place, entry in self._entries.items()
            if any(key == new_key(name, ()) for name in endings(place))
        ]
        if not namesakes:
            raise InputError(f"There is no run {key!r} here.")
        return min(map(self._open, namesakes), key=lambda view: view.run.header.created)

    def comparison(self, group: str, only: str = "") -> dict[str, Any]:
        """`only` has the keys of some of the group's runs, with commas between them."""
        from harness.viewer.comparison import compare_views

        listing = self.listing()
        keys = only.split(",") if only else [run["key"] for run in listing["runs"] if run["group"] == group]
        unread = [each for each in listing["damaged"] if each.get("group") == group]
        return compare_views(list(map(self.view, keys)), unread)

    def _known(self, key: str) -> list[_Entry]:
        return [entry for entry in self._entries.values() if entry.key == key]

    def _open(self, entry: _Entry) -> RunView:
        with self._lock:
            return entry.open()

    def _scan(self) -> list[Path]:
        """Bring the entries up to date, and give the links that were not followed."""
        found: dict[Path, Path] = {}
        links = []
        for root in self._roots:
            for folder in _folders(root):
                # A link in a folder that someone sent must not bring in a run from elsewhere.
                if folder.resolve().is_relative_to(root.resolve()):
                    found.setdefault(folder.resolve(), folder)
                else:
                    links.append(folder)
        with self._lock:
            entries = {place: entry for place, entry in self._entries.items() if place in found}
            if unseen := [place for place in found if place not in entries]:
                # All of logs/ has a say in a key, so that a link holds whichever part of it is viewed.
                others = {*found, *(folder.resolve() for folder in run_folders())}.difference(unseen)
                for place, name in zip(unseen, distinct_names([*unseen, *others]), strict=False):
                    key = new_key(name, [each.key for each in entries.values()])
                    group = LOOSE if found[place] in self._roots else self._group_of(place.parent)
                    entries[place] = _Entry(key, found[place], group)
            for place, name in zip(found, distinct_names(list(found)), strict=True):
                entries[place].name = name
            self._entries = {place: entries[place] for place in found}
        return [link for link in links if link.resolve() not in found]

    def _group_of(self, folder: Path) -> str:
        return self._groups.setdefault(folder, new_key(folder.name, self._groups.values()))


def _folders(root: Path) -> Iterator[Path]:
    """Its runs, and the folders that hold a log but have lost their header."""
    yield from run_folders(root)
    for depth in () if is_run(root) else ("", "[!.]*/", "[!.]*/[!.]*/"):
        yield from (log.parent for log in sorted(root.glob(depth + EVENTS)) if not is_run(log.parent))
