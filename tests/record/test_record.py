"""The run format: stored runs keep opening, and a damaged one gives a clear error."""

import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import harness as package
from harness.errors import InputError
from harness.models.screening import MAX_REPLY_BYTES
from harness.record import run as run_module
from harness.record.events import Event
from harness.record.run import Run
from harness.state import load
from tests.support.command import exported_turns, harness, report
from tests.support.records import edit_header
from tests.support.server import Server

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/stored_runs"


@pytest.fixture
def stored():
    """A sculpted fork, written by the first release of format 1. It must never be written again."""
    return Path(shutil.copytree(STORED / "format-1", "stored"))


def test_a_run_of_format_1_opens_whole_replays_and_resumes(stored):
    turns = exported_turns(stored)
    assert len(turns) == 26
    assert (turns[0]["buttons"], turns[2]["notes"]) == (["start"], "东门 is open.")
    assert report("replay", stored)["ok"]
    with Server() as server:
        addresses = ["--base-url", server.url, "--sculptor-base-url", f"{server.url}/v1"]
        harness("resume", stored, "--turns", 27, *addresses, env=server.env)
    assert report("replay", stored)["turns"] == 27


def test_the_manual_describes_every_event_and_field():
    manual = (ROOT / "docs/run-format.md").read_text(encoding="utf-8")
    for kind in Event.__args__:
        row = next(
            line for line in manual.splitlines() if line.startswith(f"| `{kind.__struct_config__.tag}`")
        )
        assert [
            field
            for field in kind.__struct_fields__
            if f"`{field}`" not in row and field not in ("turn", "at")
        ] == []


def test_a_later_format_is_refused_by_number(stored):
    edit_header(stored, lambda header: header.update(format=99))
    assert "format 99" in harness("replay", stored, expect=2).stderr


def test_a_line_past_the_limit_is_refused(stored, monkeypatch):
    monkeypatch.setattr(run_module, "MAX_LINE_BYTES", 10_000)
    with (stored / "events.jsonl").open("ab") as log:
        log.write(b"x" * 20_000)
    with pytest.raises(InputError, match="longer than 10,000 bytes"):
        load(Run(stored))


def test_a_functions_huge_reply_is_cut_off_and_asked_for_again():
    replies = [package.act("up", text="x" * (MAX_REPLY_BYTES + 1)), package.act("a")]
    (turn,) = package.play(lambda _: replies.pop(0), rom="courier", turns=1).turns
    assert ([call.reply.stop for call in turn.calls], turn.buttons) == (["cut_off", "done"], ("a",))


def test_a_line_past_the_limit_is_never_written():
    class Wordy(package.Notebook):
        prompt = "Your handoff is written for you."

        def compact(self, page, request):
            return "x" * run_module.MAX_LINE_BYTES

    with pytest.raises(InputError, match="The limit is 67,108,864"):
        package.play("random", notebook=Wordy, set={"handoff_every": 1}, turns=2, out="run")
    assert package.replay("run").ok


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(data=st.data())
def test_a_mangled_run_loads_or_is_a_clear_error(stored, data):
    name = data.draw(st.sampled_from(["events.jsonl", "events.jsonl", "run.json"]))
    lines = (STORED / "format-1" / name).read_bytes().splitlines(keepends=True)
    first, second = (data.draw(st.integers(0, len(lines) - 1)) for _ in range(2))
    at = data.draw(st.integers(0, len(lines[first]) - 1))
    mangled = lines[first][:at] + data.draw(st.binary(max_size=2)) + lines[first][at + 1 :]
    lines[first] = data.draw(st.sampled_from([b"", lines[second], lines[second] + lines[first], mangled]))
    for whole in ("events.jsonl", "run.json"):
        shutil.copy(STORED / "format-1" / whole, stored)
    (stored / name).write_bytes(b"".join(lines))
    try:
        state = load(Run(stored))
        assert state.turn == len(Run(stored).turns)
    except InputError as error:
        assert str(error)


def test_a_python_player_plays_is_read_and_resumes():
    def walker(request):
        return (
            package.Reply(text="Walking.") if request.is_handoff else package.act("start", "up", notes="Up.")
        )

    run = package.play(walker, rom="courier", turns=21)
    assert [turn.handoff for turn in run.turns if turn.handoff] == ["Walking."]
    assert "Python" in harness("resume", run.path, "--turns", 22, expect=2).stderr
    assert package.resume(run, walker, turns=22).turns[-1].notes == "Up."
    harness("replay", run.path)
