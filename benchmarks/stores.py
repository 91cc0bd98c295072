"""A user's store that grows to 10 MB over 2,000 turns: its disk and its CPU, against the rule `new`."""

import random
import sqlite3
from pathlib import Path

import harness
from benchmarks.measure import measure, megabytes
from harness.record.events import Hooked
from harness.record.run import Run
from tests.support.server import base_url, own_process

MODEL, TURNS = "kimi-k3", 2000


def _rows(turn: int) -> list[str]:
    chance = random.Random(turn)
    return [chance.randbytes(240).hex() for _ in range(10)]


class Database(harness.Notebook):
    """It saves the file of a database, in which pages change in place."""

    prompt = "You have a store."

    def __init__(self):
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        self.db.execute("create table rows (turn, text)")
        self.db.execute("create index by_turn on rows (turn)")

    def observe(self, page, turn):
        self.db.executemany("insert into rows values (?, ?)", [(turn.turn, row) for row in _rows(turn.turn)])

    def show(self, page):
        return "".join(
            text for (text,) in self.db.execute("select text from rows order by turn desc limit 1")
        )

    def save(self):
        return self.db.serialize()

    def load(self, state):
        self.db.deserialize(state)


class Sorted(harness.Notebook):
    """It saves a text, and inserts each window's rows at a new place in it."""

    prompt = "You have a store."
    text, rows = b"", ()

    def observe(self, page, turn):
        self.rows += tuple(_rows(turn.turn))

    def save(self):
        at = random.Random(len(self.text)).randint(0, len(self.text))
        return self.text[:at] + "\n".join(self.rows).encode() + self.text[at:]

    def load(self, state):
        self.text = state


def run(scratch: Path) -> None:
    with own_process() as url:
        game = ["--model", MODEL, "--base-url", base_url(url, MODEL), "--rom", "courier", "--turns", TURNS]
        plain = measure(*game, "--out", scratch / "new").cpu
        print(f"new: {plain / TURNS * 1000:.1f} ms a turn, {megabytes(scratch / 'new'):.0f} MB", flush=True)
        for name in ("Database", "Sorted"):
            folder, own = scratch / name, ["--notebook", f"{__file__}:{name}"]
            cpu = measure(*game, *own, "--out", folder).cpu
            size = max(event.size for event in Run(folder).events if isinstance(event, Hooked))
            fork = measure("fork", f"{folder}@1990", *own, "--turns", 1991, "--out", f"{folder}-fork")
            print(
                f"{name}, {size / 1e6:.1f} MB at the end: {cpu / plain:.2f}x the CPU of new (target 2x), "
                f"a folder of {megabytes(folder):.0f} MB (target 100), and a fork in {fork.cpu:.1f} s of CPU",
                flush=True,
            )
