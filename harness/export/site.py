"""The viewer as a folder of files: the server's answers, each stored under its address."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import msgspec

from harness.errors import InputError
from harness.state import State
from harness.viewer.auditor import Auditor
from harness.viewer.conversations import conversations_in
from harness.viewer.index import BLOCK_TURNS
from harness.viewer.library import Library
from harness.viewer.page import page_files
from harness.viewer.pairs import Pair
from harness.viewer.run_view import RunView

# Pairs grow with the square of the runs. These are enough for every pair of 12 runs.
MOST_DIFFED_PAIRS = 66


class Site:
    def __init__(self, folder: Path, track: Callable[[str, int], Callable[[], None]]) -> None:
        """`track(task, total)` gives what to call after each step of a task."""
        self._folder = folder
        self._track = track

    def write(self, library: Library) -> None:
        listing = library.listing()
        if listing["damaged"]:
            raise InputError(listing["damaged"][0]["problem"])
        for name, data in page_files(exported=True).items():
            (self._folder / name).write_bytes(data)
        views = []
        groups = defaultdict(list)
        for row in listing["runs"]:
            view = library.view(row["key"])
            view.freeze()
            row.update(view.row())
            views.append(view)
            groups[row["group"]].append(view)
        self._store(listing, "listing")
        advance = self._track("Writing runs", sum(view.index().blocks for view in views))
        for view in views:
            self._write_run(view, advance)
        self._write_pairs([view for view in views if view.index().turns])
        for name, group in groups.items():
            if len(group) > 1:
                self._write_comparison(name, group)

    def _write_run(self, view: RunView, advance: Callable[[], None]) -> None:
        index = view.index()
        here = "runs", view.key
        self._store(view.outline(called=view.run.name), *here, "outline")
        # Not the view's own, which would hold every run's analyses to the end.
        auditor = Auditor(index)
        state = State(view.run) if view.run.header.setup.rule else None
        frames = self._folder.joinpath("data", *here, "frames")
        frames.mkdir()
        for block in range(index.blocks):
            turns = view.turns(block)
            self._store(turns, *here, "turns", block)
            self._store(auditor.notes(block), *here, "notes", block)
            played = [turn.played for turn in turns["turns"] if turn.played]
            shown = {each.frame for each in played} | {each.next_frame for each in played}
            for frame in filter(None, shown):
                (frames / f"{frame}.png").write_bytes(view.run.png(frame))
            if state:
                self._store(conversations_in(state, block), *here, "requests", block)
            advance()
        findings = auditor.findings(math.inf)
        if findings["problem"]:
            raise InputError(findings["problem"])
        self._store(findings, *here, "findings")
        self._store(view.habits(), *here, "habits")
        self._store(view.probes(), *here, "probes")

    def _write_pairs(self, views: list[RunView]) -> None:
        """The page asks for a pair in the order of its keys, compared as UTF-16."""
        ordered = sorted(views, key=lambda view: view.key.encode("utf-16-be"))
        pairs = sorted(combinations(ordered, 2), key=lambda pair: _distance(*pair))[:MOST_DIFFED_PAIRS]
        advance = self._track("Pairing runs", len(pairs))
        for left, right in pairs:
            pair = Pair(left, right)
            here = "pairs", left.key, right.key
            outline = pair.outline()
            self._store(outline, *here, "outline")
            for lock in outline["steps"] if outline["milestones"] else ["turn"]:
                for block in range(math.ceil(outline["steps"][lock] / BLOCK_TURNS)):
                    self._store(pair.block(lock, block), *here, lock, block)
            advance()

    def _write_comparison(self, name: str, views: list[RunView]) -> None:
        from harness.viewer.comparison import compare_views

        advance = self._track("Comparing", len(views))
        for view in views:
            view.measured()
            advance()
        self._store(compare_views(views), "comparisons", name)

    def _store(self, value: object, *address: str | int) -> None:
        """As a script, since a page on disk may not fetch. The JSON is one string in it, never code."""
        path = self._folder / f"data/{'/'.join(map(str, address))}.js"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"deliver(%b);\n" % msgspec.json.encode(msgspec.json.encode(value).decode()))


def _distance(left: RunView, right: RunView) -> tuple[bool, ...]:
    """A fork and its parent come first, then runs from one start, then those of one model."""
    one, other = left.run.header, right.run.header
    kin = {one.id, *(each.id for each in one.lineage)} & {other.id, *(each.id for each in other.lineage)}
    parent = any(fork.lineage and fork.lineage[-1].id == run.id for fork, run in ((one, other), (other, one)))
    starts = {(header.rom.sha256, header.seed, header.player_seed) for header in (one, other)}
    return not parent, len(starts) > 1, not kin, one.setup.model != other.setup.model
