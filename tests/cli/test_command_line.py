"""What a user sees of a run, from the first error to the last line."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import harness as package
from harness.cli.app import COMMANDS
from harness.common.terminal import inert
from tests.support.command import HARNESS, exported_turns, harness, report
from tests.support.playing import play_command
from tests.support.records import contents
from tests.support.server import KEY, Answer, Server, press

COURIER = Path(package.__file__).parent / "games/courier/courier.gb"


def test_a_keyless_run_says_what_it_plays_why_it_ended_and_where_it_is():
    done = harness("--model", "explorer", "--turns", 21, cold=True)
    (run,) = report("runs")
    assert "Courier" in done.stderr
    assert "turn 21/21" in done.stderr
    assert f"(turn_limit): {run['path']}" in done.stdout
    assert (run["model"], run["rule"], run["turns"], run["cost_usd"]) == ("explorer", "new", 21, 0)
    assert [turn["turn"] for turn in exported_turns("latest")] == list(range(1, 22))


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--model", "kimi-k3"], "MOONSHOT_API_KEY"),
        (["--turns", "5"], "--model"),
        (["--model", "random", "--turns", "0"], "--turns"),
        (["--model", "random", "--seed", "-1"], "--seed"),
        (["--model", "random", "--max-cost", "nan"], "--max-cost"),
        (["--model", "random", "--rule", "neww"], "Did you mean 'new'"),
        (["--model", "random", "--rom", "absent.gb"], "absent.gb"),
        (["--model", "random", "--rewind-game"], "needs --sculptor"),
        (["--model", "x", "--base-url", "http://127.0.0.1:9/v1", "--max-cost", "1"], "no known price"),
        (["--model", "random", "--rule", "old", "--rule=new"], "harness sweep"),
        (["--model", "random", "--out", f"{__file__}/run"], "Cannot create"),
        (["replay", __file__], "a run is a folder"),
        (["resume", "run@10"], "`fork` goes on from a moment"),
        (["replya", "latest"], "Did you mean 'replay'"),
        (["resume", "latest"], "no runs"),
        (["bench", "scribe"], "write --model before it"),
        (["notes", "show", "examples/courier-new"], "`harness examples`"),
        (["bench", "--check", "examples/benchmark.zip"], "`harness examples`"),
        (["bench", "result.zip"], "write --check"),
        (["diff", "one", "other"], "'notes diff'"),
        (["compare", "first/*-500"], "such as logs/first/*-500"),
    ],
)
def test_bad_input_is_named_before_anything_is_written(arguments, named):
    assert named in harness(*arguments, expect=2).stderr
    assert not Path("logs").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_loads_in_a_new_python(name):
    """Other tests fork a process that has imported everything, which could hide a circle of imports."""
    assert f"harness {name}" in harness(name, "--help", cold=True).stdout


def test_a_new_run_never_overwrites_an_old_one():
    harness("--model", "random", "--turns", 2, "--out", "run")
    before = contents(Path("run"))
    assert "already holds a run" in harness("--model", "random", "--out", "run", expect=2).stderr
    assert contents(Path("run")) == before


def test_max_cost_is_not_passed_and_can_be_raised():
    with Server() as server:
        done = play_command(server, "--max-cost", 0.05)
        first = package.open_run("run").totals
        harness("resume", "run", "--max-cost", 0.1, env=server.env)
    second = package.open_run("run").totals
    assert "cost_limit" in done.stdout
    assert "Estimate for 2,000 turns" in done.stderr
    assert 0.04 < first.own.cost_usd <= 0.05 < second.own.cost_usd <= 0.1
    assert second.own.usage == server.usage


def test_a_cost_without_a_price_is_unknown_not_zero():
    with Server() as server:
        done = play_command(server, "--turns", 2, model="my-model")
    assert "Cost: unknown" in done.stdout
    assert [turn["cost_usd"] for turn in exported_turns("run")] == [None, None]


def test_a_run_folder_holds_no_key_address_rom_or_absolute_path(tmp_path):
    rom = tmp_path / "my game.gb"
    rom.write_bytes(COURIER.read_bytes()[:-1] + b"\x42")
    with Server(faults=[None, "overloaded", None, "bad_key"]) as server:
        play_command(server, "--rom", rom, out=tmp_path / "run", expect=1)
    held = b"".join(path.read_bytes() for path in Path("run").rglob("*") if path.is_file())
    for secret in (
        KEY.encode(),
        server.url.removeprefix("http://").encode(),
        str(tmp_path).encode(),
        rom.read_bytes()[0x100:0x400],
    ):
        assert secret not in held


def test_a_models_words_cannot_drive_the_terminal_or_crash_a_narrow_encoding():
    hostile = "\x1b]0;title\x07[bold red]你好\x9b2J"
    with Server(lambda prompt: Answer(hostile, [press("a")])) as server:
        arguments = [*server.options("kimi-k3"), "--turns", "2"]
        for extra in ({"PYTHONIOENCODING": "ascii"}, {"FORCE_COLOR": "1", "TERM": "xterm"}):
            done = subprocess.run(
                [*HARNESS, *arguments], capture_output=True, env=os.environ | server.env | extra
            )
            assert done.returncode == 0, done.stderr
            assert b"[bold red]" in done.stderr
            assert b"\x1b]0" not in done.stderr
    assert inert("a\x1b\u202e\nb") == "a\ufffd\ufffd\nb"


def test_saved_notes_are_utf_8_whatever_the_systems_encoding():
    package.play(lambda request: package.act(notes="小绿"), turns=1)
    assert harness("notes", "show", "latest", env={"PYTHONIOENCODING": "cp1252"}).stdout == "小绿\n"


def test_replies_that_are_all_cut_off_point_to_the_output_cap():
    with Server(lambda prompt: Answer("Let me th", stop="cut_off")) as server:
        assert "harness fork run@5 --max-output-tokens" in play_command(server, expect=1).stderr


def test_one_damaged_run_does_not_hide_the_others():
    harness("--model", "random", "--turns", 1, "--out", "logs/good")
    shutil.copytree("logs/good", "logs/bad")
    Path("logs/bad/run.json").write_text("{", encoding="utf-8")
    done = harness("runs")
    assert "good" in done.stdout
    assert "bad" in done.stderr
