import csv
import json
import shutil
from pathlib import Path

import pytest

from tests.support.command import exported_turns, harness
from tests.support.scripted_runs import write_run


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_jsonl_has_one_object_for_each_turn(run):
    rows = exported_turns("run")
    assert [[row[key] for key in ("turn", "frame", "buttons", "notes", "handoff")] for row in rows] == [
        [turn.turn, turn.frame, list(turn.buttons), turn.notes, turn.handoff] for turn in run.turns
    ]
    assert len(rows) == 105 and rows[-1]["notes"] and rows[19]["handoff"]
    harness("export", "run", "--format", "jsonl", "--out", "turns.jsonl")
    assert list(map(json.loads, Path("turns.jsonl").read_bytes().splitlines())) == rows


def test_rows_name_their_run_and_mark_what_a_fork_inherited(run):
    harness("fork", "run@2", "--turns", 3, "--out", "forks/run")
    shutil.move("run", "parent")
    shutil.copytree("parent", "parents/run")
    lines = harness("export", "forks", "parents", "--format", "jsonl").stdout.splitlines()
    assert [(row["run"], row["inherited"]) for row in map(json.loads, lines[:4])] == [
        ("forks/run", True),
        ("forks/run", True),
        ("forks/run", False),
        ("parents/run", False),
    ]


def test_what_is_unknown_is_null():
    Path("run.log").write_text("07-13 09:48:46 [press]  start a\n", encoding="utf-8")
    harness("import", "run.log", "--out", "old")
    [row] = exported_turns("old")
    tokens = {"input_tokens", "cache_read_tokens", "output_tokens"}
    unknown = {"cost_usd", "milestones", "frames", "refused_writes", *tokens}
    assert {name: row[name] for name in unknown} == dict.fromkeys(unknown)


def test_csv_opens_in_a_spreadsheet_as_text():
    formulas = ["=1+1", "+1", "- a bullet", "@SUM(A1)", "\t=1", " \n=1", "＝1"]
    plain = ['宝可梦, "中心"\n한국어', "1-1=0"]
    pages = dict(enumerate([*formulas, *plain, "😀" * 20_000], 1))
    write_run(Path("=run"), len(pages), pages, thoughts=pages)
    harness("export", "=run", "--format", "csv", "--out", "turns.csv")
    assert Path("turns.csv").read_bytes().startswith(b"\xef\xbb\xbfrun,turn,")
    *rows, long = read_csv("turns.csv")
    for column in ("notes", "text"):
        assert [row[column] for row in rows] == [*(f"'{each}" for each in formulas), *plain]
    assert (rows[0]["run"], rows[0]["cost_usd"], rows[0]["input_tokens"]) == ("'=run", "0.01", "900")
    assert len(long["notes"].encode("utf-16-le")) // 2 <= 32_767 and "cut here" in long["notes"]


@pytest.mark.parametrize("kind", ["jsonl", "csv"])
def test_standard_output_is_utf8_and_cannot_steer_a_terminal(kind):
    write_run(Path("run"), 1, {1: "宝\x1b]0;title\x07\x9b2J"})
    printed = harness("export", "run", "--format", kind, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "宝" in printed and not set(printed) & set("\x1b\x07\x9b")
