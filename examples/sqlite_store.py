"""A store in SQLite: harness --model kimi-k3 --rom clerk --notebook examples/sqlite_store.py"""

import os
import re
import sqlite3

import harness

# Its calls are recorded, priced and capped with the run's.
CHEAPER = harness.model(os.getenv("CHEAP_MODEL", "claude-haiku-4-5"), base_url=os.getenv("CHEAP_BASE_URL"))
WORDS = {"type": "object", "properties": {"words": {"type": "string"}}, "required": ["words"]}


class Store(harness.Notebook):
    prompt = "Each line that you say is stored, until newer lines push it out. search_past finds them."
    tools = (harness.Tool("search_past", "Find stored lines. Call it alone to see them first.", WORDS),)

    def __init__(self):
        self.db = sqlite3.connect(":memory:", check_same_thread=False)
        self.db.execute("create virtual table said using fts5(line, turn unindexed)")
        self.turn = self.taken = 0

    def observe(self, page, turn):
        self.turn = turn.turn
        for line in filter(None, turn.text.splitlines()):
            self.db.execute("delete from said where line = ?", [line])
            self.db.execute("insert into said values (?, ?)", [line, turn.turn])
        return page

    def call(self, page, tool, arguments):
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", str(arguments.get("words", ""))))
        if not query:
            raise harness.Refuse("Give some words.")
        rows = self.db.execute("select line, turn from said(?) order by rank, turn desc limit 8", [query])
        found = [f"{self.turn + 1 - turn} turns ago: {line}" for line, turn in rows]
        return page, "\n".join(found) or "Nothing is stored with those words."

    def compact(self, page, request):
        room = self.memory_bytes and self.memory_bytes // 4  # The rest is the store's.
        handoff = CHEAPER(request).text.encode()[:room].decode(errors="ignore")
        self.taken = len((page + handoff).encode())
        return handoff

    def save(self):
        lines = [f"{turn} {line}\n".encode() for line, turn in self.db.execute("select * from said")]
        head = f"{self.turn}\n".encode()
        size = self.taken + len(head) + sum(map(len, lines))
        while lines and self.memory_bytes and size > self.memory_bytes:
            size -= len(lines.pop(0))  # The oldest go.
        return head + b"".join(lines)

    def load(self, state):
        head, *lines = state.decode().splitlines()
        self.turn = int(head)
        rows = (line.split(" ", 1) for line in lines)
        self.db.executemany("insert into said values (?, ?)", [(line, int(turn)) for turn, line in rows])
