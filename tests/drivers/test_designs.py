"""Each driver under each shipped rule, in this process, where a turn is cheap."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

import harness as api
from harness.drivers import joining
from harness.drivers.mcp_server import McpTools
from harness.drivers.person import Person, Submission, ToolUse
from harness.drivers.seat import Seat
from harness.drivers.shell import TurnCommand, take_turn
from harness.errors import InputError
from harness.memory.editions import SHIPPED
from harness.record import events as ev
from harness.session.keywords import options_from
from harness.session.options import Options

CALLS = {
    "update_notes": {"notes": "a fact"},
    "add_notes": {"notes": "a fact"},
    "edit_notes": {"add": ["a fact"]},
    "write_page": {"name": "facts", "text": "a fact"},
    "open_page": {"name": "facts"},
    "search_past": {"words": "fact"},
    "see_again": {"turns_ago": 1},
    "remember": {"fact": "a fact"},
}
NOTEBOOK = """
import harness

class Facts(harness.Notebook):
    prompt = "You can remember facts."
    tools = [harness.Tool("remember", "Keep a fact.", {"type": "object", "properties": {"fact": {}}})]

    def call(self, page, tool, arguments):
        return page + arguments["fact"], "kept"
"""


def begin(rule, *settings, one_window=False, **more):
    keeps = ["window.keep_turns=1"] if rule == "sliding" else []
    options = options_from(
        {"rule": rule, "set": ["handoff_every=2", *keeps, *settings], "goal": "Win.", "turns": 5, **more},
        "agent",
    )
    options = replace(options, one_window=one_window)
    joining.join("run", options)
    return joining.join("run", options), options


def command(run, options, *presses, say=None, calls=()):
    return take_turn(run, options, TurnCommand(presses, say, None, calls))


def other_calls(run):
    return [(tool.name, CALLS[tool.name]) for tool in Seat(run, Options()).request().tools[1:]]


def by_shell(run, options):
    calls = [(tool, json.dumps(arguments)) for tool, arguments in other_calls(run)]
    shown = command(run, options, "start")
    while not shown.ended:
        pressing = shown.due == "press"
        shown = command(run, options, *["a"] * pressing, say="so far", calls=calls)


def by_mcp(run, options):
    calls = other_calls(run) * 4
    with Seat(run, options) as seat:
        tools = McpTools(seat)
        tools.call("press_button", {"buttons": ["start"]})
        while request := seat.request():
            assert not tools.call("look", {}).is_error
            for tool, arguments in calls:
                tools.call(tool, arguments)
            last = (
                ("handoff", {"text": "so far"})
                if request.is_handoff
                else ("press_button", {"buttons": ["a"]})
            )
            tools.call(*last)


def by_person(run, options):
    calls = other_calls(run)
    with Seat(run, options) as seat:
        person = Person(seat)
        while (page := person.page())["due"] != "end":
            for call in calls:
                person.answer(Submission(person.page()["question"], [ToolUse(*call)]))
            press, question = ToolUse("press_button", {"buttons": ["a"]}), person.page()["question"]
            person.answer(
                Submission(question, [press])
                if page["due"] == "press"
                else Submission(question, [], "so far")
            )


@pytest.mark.parametrize("driver", [by_shell, by_mcp, by_person])
@pytest.mark.parametrize("rule", [*(rule for rule in SHIPPED if rule != "compacted"), "custom"])
def test_every_tool_is_used_and_no_turn_or_handoff_is_lost(rule, driver):
    Path("facts.py").write_text(NOTEBOOK)
    driver(*(begin("new", notebook="facts.py") if rule == "custom" else begin(rule)))
    run = api.open_run("run")
    design = run.header.setup.rule
    assert [event.forfeited for event in run.events if isinstance(event, ev.Played)] == [False] * 5
    handoffs = [event.text for event in run.events if isinstance(event, ev.Handoff)]
    assert handoffs == ["so far"] * (0 if design.window else 2)
    notes = [event.text for event in run.events if isinstance(event, ev.Notes)]
    assert any("a fact" in text for text in notes) == (design.notebook_kind != "none")
    assert api.replay(run)


@pytest.mark.parametrize(("rule", "kept"), [("notes-only", False), ("sliding", True)])
def test_a_cut_stops_the_agent_and_the_next_is_shown_what_was_kept(rule, kept):
    run, options = begin(rule, one_window=True)
    said = ["thought 0"]
    while command(run, options, "a", say=said[-1]).due != "stop":
        said.append(f"thought {len(said)}")
    fresh = command(run, options).text
    assert (said[0] in fresh, said[-1] in fresh, "Earlier picture" in fresh) == (False, kept, kept)


def test_a_call_that_breaks_a_notebook_stops_the_run_once_and_is_refused():
    Path("facts.py").write_text(NOTEBOOK)
    run, options = begin("new", notebook="facts.py")
    with pytest.raises(TypeError, match="The notebook raised this"):
        command(run, options, calls=[("remember", '{"fact": 1}')])
    assert "refused" in command(run, options).text
    command(run, options, "a", calls=[("remember", '{"fact": "a fact"}')])
    assert [turn.notes for turn in api.open_run("run").turns] == ["a fact"] and api.replay("run")


def test_a_window_that_never_ends_cannot_be_played_one_at_a_time():
    with pytest.raises(InputError, match="needs a window that ends"):
        begin("whole", one_window=True)


def test_a_recalled_screenshot_comes_beside_the_present_one():
    run, options = begin("recall")
    first = Path(command(run, options).screenshot).read_bytes()
    command(run, options, "start")
    shown = command(run, options, calls=[("see_again", json.dumps(CALLS["see_again"]))])
    assert Path("run.earlier-1.png").read_bytes() == first != Path(shown.screenshot).read_bytes()


def test_a_handoff_over_the_budget_is_asked_for_again():
    run, options = begin("tight", one_window=True)
    command(run, options, "start")
    command(run, options, "a")
    assert command(run, options, say="x" * 600).due == "handoff"
    assert command(run, options, say="short").due == "stop"


@pytest.mark.parametrize("seed", range(3))
def test_whatever_the_order_of_calls_and_drivers_saved_means_in_the_log(seed):
    chance, (run, options) = random.Random(seed), begin("append")
    facts = [f"fact {number}" for number in range(24)]
    for fact in facts:
        if chance.random() < 0.5:
            answer = command(run, options, calls=[("add_notes", json.dumps({"notes": fact}))]).text
        else:
            with Seat(run, options) as seat:
                answer = McpTools(seat).call("add_notes", {"notes": fact}).content[0].text
        notes = [event.text for event in api.open_run("run").events if isinstance(event, ev.Notes)]
        assert answer.startswith("saved") and notes[-1].split("\n") == facts[: facts.index(fact) + 1]
        if chance.random() < 0.2 and api.open_run("run").totals.turns < 4:
            command(run, options, *["a"] * (command(run, options).due == "press"), say="so far")
    assert all(turn.buttons == ("a",) for turn in api.open_run("run").turns) and api.replay("run")


@pytest.mark.parametrize(
    ("rule", "more"),
    [("tight", {}), ("tight-1", {}), ("tight", {"one_window": True}), ("tight", {"turns": 2})],
)
def test_a_dropped_handoff_is_told_whatever_follows(rule, more):
    run, options = begin(rule, **more)
    command(run, options, "a")
    command(run, options, "a")
    texts = [command(run, options, say="x" * 600).text for _ in range(3)]
    assert ["No handoff was kept" in text for text in texts] == [False, False, True]


@pytest.mark.parametrize(
    ("rule", "more"),
    [("notes-only", {}), ("sliding", {}), ("notes-only", {"one_window": True}), ("notes-only", {"turns": 2})],
)
def test_a_refused_write_is_told_once_whether_or_not_the_window_ends(rule, more):
    run, options = begin(rule, **more)
    write = [("update_notes", json.dumps({"notes": "x" * 9000}))]
    for _ in range(2):
        assert command(run, options, "a", calls=write).text.count("Not saved") == 1


def test_a_forfeited_turn_is_told():
    run, options = begin("new")
    texts = [command(run, options, say="Hm.").text for _ in range(3)]
    assert ["was forfeited" in text for text in texts] == [False, False, True]


@pytest.mark.slow
def test_a_person_loses_no_turn_by_saving():
    with Seat(*begin("new", "reasks=0")) as seat:
        person = Person(seat)

        def save(text, *more):
            write = ToolUse("update_notes", {"notes": text})
            person.answer(Submission(person.page()["question"], [write, *more]))

        with pytest.raises(InputError, match="Not saved"):
            for number in range(200):
                save(f"version {number}")
        save("the last", ToolUse("press_button", {"buttons": ["a"]}))
    assert [(turn.buttons, turn.notes) for turn in api.open_run("run").turns] == [(("a",), "the last")]
