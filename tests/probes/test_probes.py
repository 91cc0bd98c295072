"""Probes, through the command line and a real server."""

import json
import re
from pathlib import Path

import pytest

import harness as package
from harness.record.events import Milestone, Notes
from harness.viewer.probes import read_probes
from tests.support.command import harness, report
from tests.support.courier_player import courier_player
from tests.support.playing import all_text, play
from tests.support.probing import forgets_the_parcel, reads_the_parcel
from tests.support.records import contents, edit_header, events
from tests.support.scripted_runs import write_run
from tests.support.server import ENV, Answer, Canned, Server
from tests.support.stored import copy_of

QUESTIONS = """
[[question]]
ask = "Where is the key?"
answers = { 1 = "the shed", 25 = "well" }
choices = ["attic"]
"""


def test_probe_names_the_window_and_the_rewrite_of_the_parcel_failure_and_nothing_in_a_sound_run():
    options = {"seed": 1, "turns": 80, "set": {"handoff_every": 10}}
    package.play(courier_player, out="sound", **options)
    package.play(forgets_the_parcel(12), out="faulty", **options)
    (delivered,) = (each.turn for each in events("faulty", Milestone) if each.name == "Delivered the parcel")
    dropped = next(
        each.turn for each in events("faulty", Notes) if each.turn > delivered + 5 and "Done" not in each.text
    )
    before = contents(Path("faulty"))
    with Server(reads_the_parcel, keep=True) as server:
        reader = server.options("kimi-k3")
        assert "No lapse was found" in harness("probe", "sound", *reader, env=ENV).stdout
        found = report("probe", "faulty", *reader, env=ENV)
        asked = server.requests
        again = report("probe", "faulty", *reader)
    (lapse,) = found["findings"]
    assert (lapse["kind"], lapse["turn"], lapse["rewrite"]) == ("forgotten", -(-dropped // 10) * 10, dropped)
    assert {answer["right"] for answer in found["answers"]} == {True, False, None}
    assert (again["answers"], again["cost_usd"], server.requests) == (found["answers"], 0, asked)
    assert contents(Path("faulty")) == before
    prompt = server.prompts[0]
    assert prompt.png is None and prompt.system.index("Took the parcel") > prompt.system.index("Finished the")


def scripted_run():
    notes = {
        5: "Key: shed",
        25: "Key: well",
        47: "Key: well.",
        50: "Key: shed",
        55: "Key: shed!",
        70: "Key: well!",  # No two windows end alike, so each is asked about.
    }
    Path("questions.toml").write_text(QUESTIONS, encoding="utf-8")
    return write_run(Path("run"), 100, notes, handoffs={20: "", 40: "", 60: "", 80: "", 100: "Key: attic"})


def reads_the_key(request):
    return package.Reply(text="1. In the " + re.findall(r"Key: (\w+)", request.new_text)[-1])


def test_own_questions_tell_a_rewrite_from_a_handoff_and_say_how_long_it_lasted():
    found = package.probe(scripted_run(), reads_the_key, questions="questions.toml")
    assert [answer.right for answer in found.answers] == [True, True, False, True, False]
    assert [(each.turn, each.cause, each.rewrite, each.lasted) for each in found.findings] == [
        (60, "notes", 50, 20),
        (100, "handoff", None, 0),
    ]


def test_one_moment_does_not_tell_how_long_a_lapse_lasted():
    scripted_run()
    found = package.probe("run@060", reads_the_key, questions="questions.toml")
    (lapse,) = found.findings
    assert (len(found.answers), lapse.rewrite, lapse.lasted) == (1, 50, 0) and "not read" in lapse.text


def test_the_flex_tier_halves_the_estimate_and_the_bill():
    scripted_run()
    with Server(lambda _: Answer("1: cannot tell"), keep=True) as server:
        command = ["probe", "run@20", "--questions", "questions.toml", *server.options("gpt-5.5")]
        flex = report(*command, "--tier", "flex", env=ENV)
        Path("run.probes.jsonl").unlink()
        full = report(*command, env=ENV)
    assert [json.loads(body).get("service_tier") for body in server.bodies] == ["flex", None]
    for figure in ("estimate_usd", "cost_usd"):
        assert flex[figure] == pytest.approx(full[figure] / 2)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("1: the shed", True),
        ('{"1": "The Shed", "2": "x"}', True),
        ('{\n  "2": "x",\n  "1": "shed", "why": "x"}', True),
        ("Well:\n**1.** in the shed.", True),
        ("Q1: shed", True),
        (json.dumps({"1": "shéd"}), True),
        ("1: the cellar", None),
        ("1 - shed", True),
        ("| # | Answer | Why |\n|---|---|---|\n| 1 | shed | I saw it |", True),
        ("| 1 | Where is the key? | shed |", True),
        ("1. Where is the key?\n1: shed", True),
        ("1: shed\n\nReasons:\n1. I wrote that down at the start", True),
        ("1. I wrote that down at the start\n\n1: attic", False),
        ("1: attic\n1: shed", None),
        ("1: cannot tell\n1: attic", None),
    ],
)
def test_answers_are_read_as_models_write_them(text, right):
    found = package.probe(
        f"{scripted_run().path}@20", lambda _: package.Reply(text=text), questions="questions.toml"
    )
    assert [answer.right for answer in found.answers] == [right]


def test_one_window_and_one_turn_are_singular():
    write_run(Path("short"), 3, handoffs={2: "Key: attic"})
    Path("questions.toml").write_text(QUESTIONS, encoding="utf-8")
    with Server(lambda _: Answer("1: attic")) as server:
        said = harness("probe", "short", "--questions", "questions.toml", *server.options("kimi-k3"), env=ENV)
    assert "1 window:" in said.stdout and "It lasted 1 turn," in said.stdout


def test_a_probe_is_estimated_capped_and_finished_later_and_no_answer_is_no_verdict():
    scripted_run()
    answers = iter([Answer("I would rather not."), *[Answer("1: cannot tell", output_tokens=1000)] * 9])
    with Server(lambda _: next(answers)) as server:
        command = ["probe", "run", "--questions", "questions.toml", *server.options("kimi-k3")]
        assert 0.01 < report(*command, "--dry-run")["estimate_usd"] < 0.05 and not server.requests
        capped = report(*command, "--max-cost", 0.05, env=ENV)
        assert "--max-cost" in capped["stopped"] and 0.02 < capped["cost_usd"] <= 0.05
        assert [answer["answer"] for answer in capped["answers"]] == [None, *["cannot tell"] * 3]
        assert [answer["answer"] for answer in report(*command, env=ENV)["answers"]] == ["cannot tell"] * 5
    assert server.requests == 6


def test_only_the_cap_stops_a_probe_with_success():
    scripted_run()
    refusal = Canned({"error": {"message": "Unknown parameter: --max-cost"}}, 400)
    with Server(faults=[refusal]) as server:
        command = ["probe", "run", "--questions", "questions.toml", *server.options("kimi-k3")]
        assert "--max-cost" in harness(*command, env=ENV, expect=1).stderr


def test_on_clerk_the_trials_are_the_probe_and_nothing_is_paid():
    package.play("scribe", turns=21, out="run")
    with Server() as server:
        for reader in ([], server.options("kimi-k3")):
            assert "trials are the probe" in harness("probe", "run", *reader, env=ENV, expect=2).stderr
    assert not server.requests and not Path("run.probes.jsonl").exists()


def test_a_probe_that_an_earlier_release_stored_is_still_shown_and_not_paid_for_again():
    run = package.open_run(copy_of("format-2/probed"))
    (shown,) = read_probes(run, run.totals.turns)["reports"]
    assert (shown["reader"], shown["questions"]) == ("kimi-k3", "milestones")
    with Server() as server:
        again = report("probe", run.path, *server.options("kimi-k3"), env=ENV)
    assert {answer["answer"] for answer in again["answers"]} == {"cannot tell"} and not server.requests


def test_an_imported_run_is_asked_about_with_the_memory_of_that_turn():
    run, shown = scripted_run(), []
    edit_header(run.path, lambda header: header.update(imported=True))
    package.probe("run@100", lambda request: shown.append(request) or package.Reply(text="Hm."), ask="Where?")
    assert "Key: well!" in shown[0].new_text and "Key: attic" in shown[0].new_text


@pytest.mark.parametrize("reader", ["claude-fable-5-2", "claude-opus-5-6", "gpt-6-sol"])
def test_ask_shows_the_whole_context_of_the_moment_to_any_model(reader):
    with Server(keep=True) as server:
        play(server, "claude-fable-5-2", turns=4, out="run")
        server.script = lambda _: Answer("By the well.")
        other = server.options(reader) if reader != "claude-fable-5-2" else []
        assert (
            harness("probe", "run@3", "--ask", "Where are you?", *other, env=ENV).stdout == "By the well.\n"
        )
    played, asked = server.prompts[-2:]
    assert (asked.replies, asked.png, server.refusals) == (3, played.png, [])
    assert all_text(asked).count("Where are you?") == 1


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("free", "--model"),
        ("free --model kimi-k3", "No window"),
        ("run --model kimi-k3", "no referee"),
        ("run --model kimi-k3 --questions bad.toml", "'soon' is none"),
        ("run --model kimi-k3 --questions questions.toml", "MOONSHOT_API_KEY"),
        ("paid --model kimi-k3.1-pro --ask Why?", "Give --base-url too"),
    ],
)
def test_bad_input_is_named(arguments, named):
    scripted_run()
    Path("bad.toml").write_text(QUESTIONS.replace("25", "soon"), encoding="utf-8")
    package.play("random", turns=1, out="free")
    with Server() as server:
        play(server, turns=1, out="paid")
    assert named in harness("probe", *arguments.split(), expect=2).stderr
