import os
import tempfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from harness.emulator.screenshots import frame_of_png
from harness.errors import InputError
from harness.importer.convert import import_run
from harness.importer.entries import MAX_ENTRY_CHARS
from harness.record.events import Call, Handoff, Notes, Remark, Retry, Totals
from harness.record.run import Run
from tests.support.command import harness, report
from tests.support.scripted_runs import landscape

LOG = """\
12-31 23:59:40 [state]  --fresh: cleared previous run (state, log, frames, save)
12-31 23:59:45 [usage]  in=2000 out=100 cache_write=1000 cache_read=0  ($0.0375, session $0.04)
12-31 23:59:45 \n[big-model · thinking] A title screen.
12-31 23:59:45 \n[big-model] I will press START.
12-31 23:59:47 [press]  start a  [settled in 300 frames]
12-31 23:59:47 [notes]   Player: 小绿
12-31 23:59:00 was on the clock.
12-31 23:59:50 [api]    APIConnectionError: retry 1/8 in 5s
12-31 23:59:58 [usage]  in=100 out=300 cache_write=0 cache_read=3000  ($0.0190, session $0.06)
12-31 23:59:58 [warn]   reply contained no tool call - discarding and re-asking
01-01 00:00:03 [usage]  in=100 out=50 cache_write=400 cache_read=3000  ($0.0115, session $0.07)
01-01 00:00:05 [press]  (wait)  [settled in 24 frames]
01-01 00:00:05 \n[memory] compressing history...
01-01 00:00:09 [usage]  in=50 out=200 cache_write=0 cache_read=4000  ($0.0145, session $0.08)
01-01 00:00:09 [memory] So far:

nothing.
01-01 00:00:09 [usage]  SESSION TOTAL — in=2250 out=650 cache_write=1400 cache_read=10000 cost=$0.08
"""


def earlier_run(folder, log, screenshots=(), newline="\n", encoding="utf-8"):
    (folder / "debug_frames").mkdir(parents=True)
    (folder / "run.log").write_text(log, encoding=encoding, newline=newline)
    for number in screenshots:
        image = Image.frombuffer("RGBA", (240, 160), landscape(100 * number, 0)).convert("RGB")
        image.resize((480, 320), Image.Resampling.NEAREST).save(screenshot(folder, number))
    return folder


def screenshot(folder, number):
    return folder / "debug_frames" / f"turn_{number:05d}.png"


def dated(*entries):
    """Five seconds apart, but for an entry that starts with `+`, which comes at once."""
    lines, clock = [], 0
    for entry in entries:
        clock += 0 if entry.startswith("+") else 5
        lines.append(f"07-12 10:{clock // 60:02}:{clock % 60:02} {entry.removeprefix('+')}\n")
    return "".join(lines)


def only(run, kind):
    return [event for event in run.events if isinstance(event, kind)]


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_a_log_becomes_a_run(tmp_path, newline, encoding):
    source = earlier_run(tmp_path / "旧 run", LOG, [1, 2], newline, encoding)
    figures = report("import", source, "--out", "run", "--rule", "old", "--game", "FireRed")
    run = Run("run")
    assert (figures["presses"], figures["handoffs"], figures["discarded_replies"]) == (2, 1, 1)
    assert figures["prices"] == {"input": 10, "output": 50, "cache_read": 1, "cache_write": 12.5}
    assert figures["seconds"] == 29
    assert (run.header.imported, run.status, run.header.setup.model.name) == (True, "imported", "big-model")
    assert (run.header.setup.rule_name, run.header.rom.name, run.header.rom.console) == (
        "old",
        "FireRed",
        "gba",
    )
    assert [(turn.buttons, len(turn.calls)) for turn in run.turns] == [(("start", "a"), 1), ((), 3)]
    assert (run.turns[0].thinking, run.turns[0].text) == ("A title screen.", "I will press START.")
    assert run.turns[0].notes == " Player: 小绿\n12-31 23:59:00 was on the clock."
    assert run.turns[1].handoff == "So far:\n\nnothing."
    assert [(retry.turn, retry.wait) for retry in only(run, Retry)] == [(2, 5)]
    assert (run.totals.player.usage.output, run.totals.player.cost_usd) == (650, pytest.approx(0.0825))
    for turn in run.turns:
        original = frame_of_png(screenshot(source, turn.turn).read_bytes())
        assert turn.frame == original == frame_of_png(run.png(turn.frame))
    assert "run (imported)" in harness("notes", "log", "run").stdout


def test_the_year_is_the_last_that_ends_before_the_log_was_saved(tmp_path):
    log = earlier_run(tmp_path / "old", LOG) / "run.log"
    os.utime(log, (datetime(2026, 3, 1).timestamp(),) * 2)
    import_run(log, tmp_path / "run")
    assert datetime.fromtimestamp(Run("run").header.created) == datetime(2025, 12, 31, 23, 59, 40)


def test_turns_are_found_without_usage_entries(tmp_path):
    log = dated(
        *["\n[claude] One.", "[press]  a", "+[notes]  first"],
        *["[press]  b  [settled in 24 frames]"],
        *["[notes]  second", "[press]  up"],
        *["[warn]   reply contained no tool call - discarding and re-asking", "\n[claude] Only talk."],
        *["\n[claude] Five.", "+[notes]  third"],
    )
    imported = import_run(earlier_run(tmp_path / "old", log), tmp_path / "run", model="qwen")
    assert [(turn.buttons, turn.notes) for turn in Run("run").turns] == [
        (("a",), "first"),
        (("b",), "first"),
        (("up",), "second"),
        ((), "second"),
        ((), "third"),
    ]
    assert (imported.model, imported.cost_usd) == ("qwen", None)
    assert any("6 of 6 calls have no usage" in notice for notice in imported.notices)


@pytest.mark.parametrize(
    ("restart", "files", "last_notes"),
    [
        ("resumed: 1 actions so far", [1, None, None, 2], "kept"),
        ("--fresh: discarded", [None, None, 3, 1], ""),
    ],
)
def test_a_screenshot_overwritten_after_a_restart_goes_to_its_last_turn(tmp_path, restart, files, last_notes):
    log = dated(
        "[notes]  kept", "[press]  a", "[press]  b", "[press]  up", f"[state]  {restart}", "[press]  left"
    )
    source = earlier_run(tmp_path / "old", log, [1, 2, 3])
    imported = import_run(source, tmp_path / "run")
    turns = Run("run").turns
    assert [turn.frame for turn in turns] == [
        n and frame_of_png(screenshot(source, n).read_bytes()) for n in files
    ]
    assert (turns[-1].notes, imported.updates) == (last_notes, 1)


def test_screenshots_that_are_missing_damaged_or_spare_are_named(tmp_path):
    source = earlier_run(tmp_path / "old", dated(*["[press]  a"] * 3), [1, 3, 9])
    screenshot(source, 1).write_bytes(screenshot(source, 1).read_bytes()[:200])
    notices = harness("import", source / "run.log").stderr
    assert "overwritten after a restart: 1, 2." in notices
    assert "cannot be read: turn_00001.png" in notices
    assert "no turn of the log: turn_00009.png" in notices
    assert harness("notes", "audit", "latest").stdout.endswith("No findings.\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no turn"),
        (b"hello\n", "holds no turn"),
        (LOG.encode("utf-16"), "not UTF-8"),
        (LOG.encode("gbk"), "not UTF-8"),
        (dated("[notes]  " + "x" * (MAX_ENTRY_CHARS + 1)).encode(), "longer than the limit"),
    ],
    ids=["empty", "prose", "utf-16", "gbk", "huge entry"],
)
def test_what_is_no_log_is_refused_and_leaves_nothing(tmp_path, content, cause):
    (tmp_path / "run.log").write_bytes(content)
    assert cause in harness("import", "run.log", "--out", "run", expect=2).stderr
    assert not (tmp_path / "run").exists()


def test_no_path_or_address_is_stored_and_maps_stay_whole(tmp_path):
    page = "Go up/down/left, or /up/up/a.\n /--\\ /\\/\\\n#/..#/ ~/~/ A:/B/ HP 3 /20/\nN:\\./ /door/exit/"
    log = dated(
        "[state]  resumed from /Users/Ann Lee/poke/state.json",
        "\n[/home/ann/models/q.gguf · thinking] I read /gpfs/ann/shot.png and C:\\Users\\Ann Lee\\a.txt",
        f"+[notes]  {page}",
        "[api]    No /srv/ann/ca at https://gateway.test/ann/v1: retry 1/8 in 5s",
        "[notes]  Saved in /home/ann/saves and ~/ann/x",
        '[fatal]  Traceback:\n  File "/home/ann/poke/agent.py", line 3',
    )
    import_run(earlier_run(tmp_path / "old", log), tmp_path / "run", game="/home/ann/roms/red.gb")
    run = Run("run")
    stored = "".join((run.path / name).read_text("utf-8") for name in ("run.json", "events.jsonl"))
    assert "ann" not in stored.lower() and "gateway" not in stored and "…/agent.py" in stored
    assert (run.turns[0].notes, run.header.setup.model.name) == (page, "…/q.gguf")
    assert run.turns[0].thinking == "I read …/shot.png and …/a.txt"


@pytest.mark.parametrize("kept", [1, 2])
@pytest.mark.parametrize(("after", "turns"), [(b"", 1), (b"\0\0", 1), (b"07-12 11:00:00 [press]  b\n", 2)])
def test_a_log_cut_in_mid_character_is_imported_and_the_cut_is_named(tmp_path, kept, after, turns):
    whole = dated("[press]  a", "+[notes]  小绿").encode()
    (tmp_path / "run.log").write_bytes(whole[: whole.index("绿".encode()) + kept] + after)
    imported = import_run(tmp_path, tmp_path / "run")
    assert imported.notices[0] == "The log is cut in mid-character at line 2."
    assert [turn.notes for turn in Run("run").turns] == ["小"] * turns
    assert (imported.usage, imported.logged_cost_usd) == (None, None)


def test_an_import_never_overwrites_a_run(tmp_path):
    source = earlier_run(tmp_path / "old", LOG)
    import_run(source, tmp_path / "run")
    with pytest.raises(InputError, match="already holds a run, and an import replaces nothing"):
        import_run(source, tmp_path / "run")
    with pytest.raises(InputError, match="needs no import"):
        import_run(tmp_path / "run", tmp_path / "again")


def import_or_refuse(log):
    """Whatever imports must read back as a consistent run."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "run.log").write_bytes(log)
        try:
            import_run(Path(folder), Path(folder) / "run")
        except InputError:
            return None
        run, totals = Run(Path(folder) / "run"), Totals()
        for event in run.events:
            totals.count(event)
        assert totals == run.totals
        assert [turn.turn for turn in run.turns] == list(range(1, totals.turns + 1))
        assert [event.turn for event in run.events] == sorted(event.turn for event in run.events)
        return run


ENTRIES = [
    "[usage]  in=1 out=2 cache_write=3 cache_read=4",
    "[press]  a b  [settled in 24 frames]",
    "\n[memory] compressing history...",
    "[warn]   reply contained no tool call",
    "[api]    Timeout: retry 1/8 in 5s",
    *(
        f"{tag} WORD"
        for tag in ["[notes] ", "[memory]", "\n[model]", "\n[model · thinking]", "[state] ", "[usage] "]
    ),
    *(f"{tag} WORD" for tag in ["[state]  --fresh", "[fatal] ", "[press] ", "[api]   ", "[warn]  "]),
]


@given(st.lists(st.tuples(st.sampled_from(["", "+"]), st.sampled_from(ENTRIES)).map("".join), max_size=25))
def test_entries_in_any_order_are_all_kept(entries):
    entries = [entry.replace("WORD", f"<{index}>") for index, entry in enumerate(entries)]
    run = import_or_refuse(("Before the first entry.\n" + dated("[press]  a", *entries)).encode())
    texts = [event.text for event in only(run, Notes | Handoff | Remark)]
    texts += [call.reply.text + call.reply.thinking for call in only(run, Call)]
    assert all(f"<{index}>" in "".join(texts) for index, entry in enumerate(entries) if "<" in entry)
    assert texts[0] == "Before the first entry."
    assert run.totals.player.usage.output == 2 * sum("out=2" in entry for entry in entries)
    assert sum(len(turn.buttons) for turn in run.turns) == 1 + 2 * sum("a b" in entry for entry in entries)


@given(
    st.lists(
        st.tuples(st.integers(0, len(LOG)), st.integers(0, 30), st.text("0129 -:[]\n$.é\0", max_size=12))
    )
)
def test_a_mangled_log_imports_or_is_refused(edits):
    log = LOG
    for start, length, text in edits:
        log = log[:start] + text + log[start + length :]
    import_or_refuse(log.encode())
