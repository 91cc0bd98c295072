import json
import random
import re
import shlex
import subprocess
import time
from pathlib import Path

import pytest

import harness as api
from harness.record import events as ev
from tests.support.command import HARNESS, harness, report


def turn(*arguments, **options):
    return report("turn", "run", *arguments, **options)


def log():
    return Path("run/events.jsonl").read_bytes()


def events(kind, run="run"):
    return [event for event in api.open_run(run).events if isinstance(event, kind)]


def test_it_sends_the_same_requests_as_a_player_in_python(short):
    options = ("--rom", "courier", "--rule", short, "--seed", 3, "--turns", 5, "--name", "sam")
    shown = turn(*options)
    while not shown["ended"]:
        pressing = ("--say", "hm", "--notes", "page", "--press", "start a")
        shown = turn(*options, *(pressing if shown["due"] == "press" else ("--say", "so far")))

    def player(request):
        calls = api.call("update_notes", notes="page"), api.call("press_button", buttons=["start", "a"])
        calls = [api.ToolCall("", each.name, json.dumps(json.loads(each.arguments))) for each in calls]
        return api.Reply(text="so far") if request.is_handoff else api.Reply(text="hm", calls=tuple(calls))

    api.play(player, rom="courier", rule=short, seed=3, turns=5, out="twin")
    assert [call.sent for call in events(ev.Call)] == [call.sent for call in events(ev.Call, "twin")]
    assert api.replay("run")
    assert api.open_run("run").header.setup.model.name == "sam"
    assert "external" in harness("runs", "run").stdout
    assert "external" in harness("compare", "run", "twin").stdout
    assert "has ended" in harness("turn", "run", "--press", "a", expect=2).stderr


def test_a_newcomer_is_told_all_and_looking_writes_nothing(short):
    first = turn("--rule", short)
    request = api.open_run("run").header.setup.rule
    assert request.prompts.system[:60] in first["text"] and "--press" in first["text"]
    picture = Path(first["screenshot"])
    assert not picture.is_relative_to(Path("run").resolve())
    before_press = picture.read_bytes()

    pressed = turn("--press", "start", "--say", "my thought")
    assert "# Tools" not in pressed["text"]
    assert pressed["screenshot"] == first["screenshot"] and picture.read_bytes() != before_press
    before = log()
    again = turn()
    assert "# Tools" in again["text"] and "my thought" in again["text"]
    assert log() == before

    turn("--press", "")
    assert "# Tools" in turn("--say", "the handoff")["text"]
    assert not list(Path().glob("run.earlier*"))


def test_two_turns_that_show_the_same_differ_in_no_word():
    turn()
    assert turn("--press", "start") == turn("--press", "a")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--press", "a jump", "--notes", "lost"), "no button"),
        (("--press", "a " * 41), "41 presses"),
        (("--call", "update_note", "{}"), "Did you mean 'update_notes'"),
        (("--call", "update_notes", "{notes"), "valid JSON"),
        (("--call", "update_notes", "{}"), "needs the argument 'notes'"),
        (("--call", "update_notes"), "requires 2"),
        (("--say", " "), "empty"),
        (("--notes", "a <|sep|> b", "--press", "a"), "markup"),
        (("--notes", "\udcff"), "UTF-8"),
        (("--press", "a", "--seed", 9), "another --seed"),
        (("--rule", "old"), "another rule"),
        (("--rom", "courier-gba"), "another --rom"),
        (("--turns", 7), "harness resume"),
        (("--name", "other"), "--name"),
        (("--one-window",), "--one-window"),
        (("--tool-mode", "json"), "JSON mode"),
    ],
)
def test_bad_input_leaves_the_run_as_it_was(arguments, cause):
    turn()
    before = log()
    assert cause in harness("turn", "run", *arguments, expect=2, cold="\udcff" in arguments).stderr
    assert log() == before


def test_what_cannot_begin_leaves_no_folder():
    for arguments in (("--press", "a"), ("--tool-mode", "json"), ("--name", "human"), ("--rule", "none")):
        harness("turn", "run", *arguments, expect=2)
    harness("sweep", "--model", "human", "--one-window", "--out", "run", expect=2)
    assert not Path("run").exists()


def test_an_agent_cannot_answer_in_a_models_run():
    harness("--model", "random", "--turns", 1, "--out", "run")
    assert "random's run" in harness("turn", "run", expect=2).stderr


def test_an_agent_cannot_answer_in_a_functions_run_though_it_is_external():
    assert api.play(lambda _: api.act("a"), name="mine", turns=1, out="run").external
    assert "mine's run" in harness("turn", "run", expect=2).stderr


def test_one_window_shows_nothing_of_the_next_until_a_fresh_start(short):
    turn("--rule", short, "--one-window")
    turn("--press", "start")
    assert turn("--press", "a")["due"] == "handoff"
    assert "Not pressed" in harness("turn", "run", "--press", "a", expect=2).stderr
    assert turn("--say", '{"buttons": ["a"]}')["due"] == "handoff"

    stopped = turn("--say", "go east", "--notes", "the page")
    assert stopped["due"] == "stop" and "go east" not in stopped["text"]
    assert not list(Path().glob("*.png"))
    assert "Stop now" in harness("turn", "run", "--press", "a", expect=2).stderr

    fresh = turn()["text"]
    assert "go east" in fresh and "the page" in fresh and "You called" not in fresh
    assert turn("--press", "a")["due"] == "press"


def test_the_manuals_loop_starts_an_agent_for_each_window_and_ends(short):
    manual = (Path(__file__).parents[2] / "docs/players.md").read_text(encoding="utf-8")
    loop = re.search(r"^while .*?^done$", manual, re.MULTILINE | re.DOTALL)[0]
    harness("turn", "logs/game", "--rule", short, "--turns", 3, "--one-window")
    stand_ins = f"""
        harness() {{ {shlex.join(HARNESS)} "$@"; }}
        claude() {{
            echo start >> starts
            for answer in --press=start --press=a --say=handoff; do harness turn logs/game $answer; done
            true
        }}
    """
    subprocess.run(["sh", "-c", stand_ins + loop], check=True, capture_output=True, timeout=120)
    assert Path("starts").read_text().split() == ["start"] * 2
    assert api.open_run("game").status == "turn_limit"


def test_resume_and_fork_leave_the_run_to_its_driver():
    turn("--turns", 1, "--name", "kimi-k3")
    assert turn("--press", "start")["ended"]
    assert "harness turn run" in harness("resume", "run", "--turns", 3).stderr
    assert not turn("--press", "a")["ended"]
    assert "harness turn fork" in harness("fork", "run@1", "--out", "fork").stderr
    harness("turn", "fork", "--press", "b")
    assert api.replay("fork") and api.open_run("fork").external
    harness("fork", "run@1", "--model", "random", "--out", "machine")
    assert not api.open_run("machine").external
    assert "MOONSHOT_API_KEY" in harness("fork", "run@1", "--model", "kimi-k3", expect=2).stderr


def test_a_kill_between_any_two_events_loses_no_answer(short):
    """A killed process leaves some start of the log that it would have written, perhaps with a torn line."""
    turn("--rule", short)
    turn("--press", "start")
    start = len(log())
    expected = turn("--notes", "kept", "--press", "a")["due"]
    whole = log()
    for end in (at for at in range(start, len(whole)) if whole[at] == ord("\n")):
        Path("run/events.jsonl").write_bytes(whole[: end + 9])
        answered = b'"type":"call"' in whole[start:end]
        assert turn()["due"] == (expected if answered else "press")
        assert [notes.text for notes in events(ev.Notes)] == ["kept"] * answered
    assert api.replay("run")


def test_real_kills_leave_a_run_that_goes_on():
    turn()
    chance = random.Random(1)
    for _ in range(3):
        before = len(log())
        with subprocess.Popen([*HARNESS, "turn", "run", "--press", "start a"]) as process:
            while len(log()) == before and process.poll() is None:
                time.sleep(0.001)
            time.sleep(chance.random() * 0.02)
            process.kill()
    turn("--press", "a")
    assert len(events(ev.Played)) == len(events(ev.Call))
    assert api.replay("run")


def test_writes_without_a_press_are_recorded_and_cost_no_turn():
    turn("--rule", "append")
    for number in range(6):
        assert turn("--notes", f"line {number}")["text"].startswith("saved")
        assert events(ev.Notes)[-1].text.endswith(f"line {number}")
    turn("--press", "a")
    assert [event.buttons for event in events(ev.Played)] == [("a",)]


def test_a_write_that_the_rule_would_ignore_is_refused():
    turn("--set", "handoff_every=1", "--set", "mechanics.lenient_handoff=true")
    turn("--press", "a")
    refusal = harness("turn", "run", "--notes", "page", "--say", "so far", expect=2).stderr
    assert "only the handoff" in refusal and not events(ev.Handoff)


def test_a_handoff_that_failed_is_said_to_have():
    turn("--rule", "tight", "--set", "handoff_every=1")
    turn("--press", "a")
    texts = [turn("--say", "x" * 600)["text"] for _ in range(3)]
    assert ["No handoff was kept" in text for text in texts] == [False, False, True]


@pytest.mark.parametrize("room", [0, 400, 800])
def test_a_write_that_fails_exits_with_1_and_the_cause(room):
    """The log has `room` bytes left, so that each case fails at another event."""
    resource = pytest.importorskip("resource")
    turn()
    turn("--press", "start", "--say", "on")
    with Path("run/events.jsonl").open("ab") as file:  # Larger than any other file that a turn writes.
        file.write(log().splitlines(keepends=True)[0] * 5000)
    limit = len(log()) + room
    failed = subprocess.run(
        [*HARNESS, "turn", "run", "--notes", "page " * 20, "--press", "a"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert (failed.returncode, failed.stdout) == (1, "") and "The disk is full" in failed.stderr
    assert turn("--press", "b")["due"] == "press" and api.replay("run")


def test_a_screenshot_that_cannot_be_written_says_that_the_answer_stands():
    turn()
    Path("run.screen.png").unlink()
    Path("run.screen.png").mkdir()
    assert "Nothing is lost" in harness("turn", "run", "--press", "a", expect=1).stderr
    assert len(events(ev.Played)) == 1


def test_a_run_that_stopped_early_is_never_said_to_have_ended():
    turn("--set", "max_forfeited_turns=1", "--set", "reasks=0")
    for arguments in (("--say", "I only talk."), (), ("--press", "a")):
        assert "pressed nothing" in harness("turn", "run", *arguments, expect=1).stderr
    harness("resume", "run")
    assert turn("--press", "a")["due"] == "press"


def test_the_manuals_command_for_gemini_turns_loop_detection_off():
    manual = (Path(__file__).parents[2] / "docs/players.md").read_text(encoding="utf-8")
    subprocess.run(["sh", "-c", re.search(r"^mkdir \.gemini.*$", manual, re.MULTILINE)[0]], check=True)
    assert json.loads(Path(".gemini/settings.json").read_text()) == {"model": {"disableLoopDetection": True}}
