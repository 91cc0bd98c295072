"""Every design, through the real loop, against the strict server."""

import json
import shutil
from pathlib import Path

import pytest

import harness
from harness.errors import InputError
from harness.memory.editions import SHIPPED
from harness.record.events import Call, Cut, Handoff, Sculpted
from tests.support import command
from tests.support.playing import play, resume
from tests.support.records import course, events
from tests.support.sculpting import decide, turn_of, with_sculptor
from tests.support.server import Answer, Server, press
from tests.support.server import Call as ServerCall

DESIGNS = [name for name in SHIPPED if name not in ("old", "new", "lean", "compacted")]
WIRES = ["kimi-k3", "claude-fable-5-2", "gpt-6-sol"]
SHORT = {"handoff_every": 4}


def short(design):
    return SHORT | ({"window.keep_turns": 2} if design == "sliding" else {})


def cut_and_resumed(server, run, share):
    """The run as a kill would leave it, with a torn line, and then resumed."""
    copy = Path(shutil.copytree(run.path, f"cut-{share}"))
    log = (copy / "events.jsonl").read_bytes()
    (copy / "events.jsonl").write_bytes(log[: int(len(log) * share)])
    return resume(server, copy)


MODES = [*((model, "native") for model in WIRES), (WIRES[1], "json")]


@pytest.mark.parametrize(
    ("design", "model", "mode"),
    [*((design, *mode) for design in DESIGNS for mode in MODES), ("compacted", WIRES[1], "native")],
)
def test_a_design_plays_resumes_and_replays_on_each_wire(design, model, mode):
    with Server() as server:
        run = play(server, model, rule=design, set=short(design), tool_mode=mode, turns=10, seed=len(design))
        resumed = cut_and_resumed(server, run, 0.7)
    assert (run.status, server.refusals) == ("turn_limit", [])
    assert course(resumed.path) == course(run.path)
    assert harness.replay(resumed).ok


def requests_under(rule, turns, player=None, **options):
    seen = []

    def watching(request):
        seen.append(request)
        if player:
            return player(request)
        return (
            harness.Reply(text="Handing off.")
            if request.is_handoff
            else harness.act("a", text=f"Move {len(seen)}.")
        )

    return seen, harness.play(watching, rule=rule, turns=turns, **options)


def says(*calls, text="", buttons=("a",)):
    pressed = () if buttons is None else (harness.call("press_button", buttons=buttons),)
    return harness.Reply(text=text, calls=(*calls, *pressed))


def in_turn(*replies):
    waiting = list(replies)
    return lambda request: (
        waiting.pop(0) if waiting else harness.Reply(text="Done.") if request.is_handoff else says()
    )


def words(request):
    return [message.text for message in request.messages if isinstance(message, harness.Reply)]


@pytest.mark.parametrize(
    ("design", "kept", "ending"),
    [
        ("no-memory", [], Cut),
        ("notes-only", [], Cut),
        ("sliding", ["Move 3.", "Move 4."], Cut),
        ("handoff-only", [], Handoff),
    ],
)
def test_what_a_window_keeps(design, kept, ending):
    seen, run = requests_under(design, 5, set=short(design))
    assert words(seen[-1]) == kept
    assert [type(event) for event in events(run.path, Cut | Handoff)] == [ending]
    has_notes = design in ("notes-only", "sliding")
    assert (len(seen[-1].tools), "<notes>" in seen[-1].new_text) == (1 + has_notes, has_notes)
    assert ("Your notes are" in seen[-1].system) == has_notes


def test_the_whole_conversation_is_never_cut():
    seen, _ = requests_under("whole", 6, set=SHORT)
    assert words(seen[-1]) == [f"Move {turn}." for turn in range(1, 6)]


def test_the_budget_is_stated_and_too_much_is_refused_with_the_excess():
    replies = [
        harness.act("a", notes="n" * 501),
        harness.act("a", notes="n" * 400),
        harness.Reply(text="h" * 130),
        says(harness.call("update_notes", notes="n" * 300), buttons=None),
        harness.Reply(text="h" * 201),
        harness.Reply(text="h" * 200),
    ]
    seen, run = requests_under("tight", 3, in_turn(*replies), set={"handoff_every": 2})
    assert (
        "shares 500 bytes" in seen[0].system and "1,000" not in seen[0].system + seen[0].tools[1].description
    )
    told = [request.new_text for request in seen]
    assert "1 bytes over the limit of 500" in told[1] and "may take 100" in told[2]
    assert "30 bytes over" in told[3] and "may take 200" in told[4]
    assert (run.turns[1].handoff, len(run.turns[1].notes)) == ("h" * 200, 300)
    assert harness.compare(run).runs[0].notes.refused_writes == 3


def test_a_refused_handoff_does_not_leave_the_conversation_standing():
    def wordy(request):
        return harness.Reply(text="h" * 600) if request.is_handoff else harness.act("a", text="A secret.")

    seen, run = requests_under("tight", 7, wordy, set={"handoff_every": 1})
    assert run.status == "turn_limit"
    assert [words(request) for request in seen if not request.is_handoff] == [[]] * 7


def test_append_drops_its_oldest_lines_and_says_so():
    adding = [says(harness.call("add_notes", notes=f"line {number}")) for number in range(4)]
    seen, run = requests_under("append", 5, in_turn(*adding), set={"memory_bytes": 20, "handoff_every": 4})
    assert "oldest lines are gone (1 of them)" in seen[4].new_text
    assert (run.turns[3].notes, run.turns[3].handoff) == ("line 2\nline 3", "Done.")


@pytest.mark.parametrize(
    ("edits", "page"),
    [
        ({"add": ["Cy: red"]}, "Ann: red\nAnna: blue\nBo: red, old\nCy: red"),
        ({"delete": ["Anna"], "add": "Cy"}, "Ann: red\nBo: red, old\nCy"),
        (
            {"change": [{"old": "old", "new": "new"}, {"old": "Ann: red", "new": ""}]},
            "Anna: blue\nBo: red, new",
        ),
        ({"delete": ["Ann"]}, "in 2 places"),
        ({"delete": ["Anna"], "change": [{"old": "green", "new": "x"}]}, 'do not hold "green"'),
        ({"notes": "A whole new page."}, 'Give "add"'),
    ],
)
def test_edit_changes_only_what_is_quoted_or_else_nothing(edits, page):
    first = ["Ann: red", "Anna: blue", "Bo: red, old"]
    replies = [says(harness.call("edit_notes", **each)) for each in ({"add": first}, edits)]
    seen, run = requests_under("edit", 3, in_turn(*replies))
    assert run.turns[1].notes == (page if ": " in page else "\n".join(first))
    assert page in seen[2].new_text


def test_pages_shows_names_and_reading_uses_no_re_ask_up_to_its_own_bound():
    writes = [harness.call("write_page", name=name, text=f"All about {name}.") for name in ("map", "goals")]
    opening = says(harness.call("open_page", name="Map"), buttons=None)
    seen, run = requests_under("pages", 2, in_turn(says(*writes), *[opening] * 7))
    assert "Your pages: map, goals" in seen[1].new_text and "All about" not in seen[1].new_text
    assert [request.new_text for request in seen[2:8]] == ["All about map."] * 6
    assert "6 times" in seen[8].new_text
    assert (run.turns[1].buttons, run.turns[1].notes.count("===")) == (("a",), 4)


def test_recall_finds_its_own_words_and_screenshots_of_an_earlier_window():
    replies = [
        says(harness.call("update_notes", notes="密码是 4711."), text="The well is dry.", buttons=["start"]),
        harness.Reply(text="Nothing to add."),
        says(harness.call("update_notes", notes="")),
        harness.Reply(text="Nothing to add."),
        says(
            harness.call("search_past", words="WELL 密码"),
            harness.call("see_again", turns_ago=2),
            buttons=None,
        ),
    ]
    seen, run = requests_under("recall", 3, in_turn(*replies), set={"handoff_every": 1})
    found = seen[5]
    assert "2 turns ago: The well is dry." in found.new_text and "密码是 4711." in found.new_text
    assert (
        found.messages[-1].parts[-1].frame
        == run.turns[0].frame
        != found.screenshot.frame
        == run.turns[2].frame
    )
    assert harness.replay(run).ok


@pytest.mark.parametrize("design", ["tight", "no-memory", "sliding", "recall", "pages"])
def test_a_sculptor_a_fork_and_the_reports_work_with_a_design(design):
    plan = {
        2: decide("rewrite_context", context="x" * 600),
        3: decide("rewrite_context", context="Go east."),
        7: decide("rollback", turn=5),
    }
    with Server(with_sculptor(lambda prompt: plan.get(turn_of(prompt), decide("pass_through")))) as server:
        sculptor = {"sculptor": WIRES[1], "sculptor_base_url": server.url, "sculptor_policy": "targeted"}
        run = play(
            server, WIRES[1], rule=design, set=short(design), turns=9, max_cost=9, out="run", **sculptor
        )
        command.harness("fork", "run@8", "--sculptor", "none", "--out", "fork", env=server.env)
    assert server.refusals == []
    assert [bool(each.problem) for each in events("run", Sculpted)][1] == (design == "tight")
    assert harness.replay(run).ok and harness.replay("fork").ok
    for report in (
        ["notes", "stats", "run"],
        ["notes", "blame", "run"],
        ["export", "run", "--format", "html"],
    ):
        command.harness(*report)


def test_a_rollback_takes_its_turns_out_of_the_searchable_past():
    said = iter(["Apple.", "Banana.", "Cherry."])

    def player(prompt):
        if text := next(said, None):
            return Answer(text, [press("a")])
        searching = ServerCall("search_past", json.dumps({"words": "apple banana cherry"}))
        return Answer(calls=[press("a") if prompt.messages[-1].role == "tool" else searching])

    def sculptor(prompt):
        return decide("rollback", turn=1) if turn_of(prompt) == 3 else decide("pass_through")

    with Server(with_sculptor(sculptor, player), keep=True) as server:
        outer = {
            "sculptor": "kimi-k3",
            "sculptor_base_url": server.base_url("kimi-k3"),
            "sculptor_policy": "targeted",
        }
        play(server, rule="recall", turns=4, max_cost=9, **outer)
    assert server.prompts[-2].messages[-1].text == "1 turns ago: Apple."


def test_a_handoff_can_fall_at_a_count_of_tokens():
    with Server() as server:
        run = play(server, set={"handoff_tokens": 2000}, turns=10)
    sizes = [(call.role, call.reply.usage.input >= 2000) for call in events(run.path, Call)]
    ends = [at for at, (role, _) in enumerate(sizes) if role == "handoff"]
    assert ends and ends == [at + 1 for at, size in enumerate(sizes) if size == ("player", True)]


def test_a_count_of_tokens_that_never_comes_stops_the_run():
    class Uncounting(Server):
        def _stream(self, wire, prompt, answer):
            return [event for event in super()._stream(wire, prompt, answer) if "usage" not in event]

    with Uncounting() as server:
        run = play(server, "ollama/x", set={"handoff_tokens": 2000}, turns=10)
        assert (run.status, run.totals.turns) == ("rejected", 3) and "handoff_tokens" in run.ending.detail
        options = [*run.ending.fork_with.split(), "--turns", 8]
        assert command.report("fork", f"{run.path}@3", *options, env=server.env)["status"] == "turn_limit"


@pytest.mark.parametrize("model", ["kimi-k3", "claude-fable-5-2"])
@pytest.mark.parametrize("rule", ["masked", "sliding"])
def test_the_estimate_knows_what_a_cut_costs_each_cache(model, rule):
    with Server(lambda _: Answer("Some words of thought. " * 40, [press("a")])) as server:
        run = play(server, model, rule=rule, set={"handoff_every": 12}, turns=48, out="run")
    options = ["--rule", "run", "--rom", "courier", "--turns", 48, "--like", "run"]
    estimate = command.report("estimate", *server.options(model), *options)
    assert estimate["cost_usd"]["likely"] == pytest.approx(run.totals.own.cost_usd, rel=0.03)


def test_the_estimate_follows_the_design():
    cost = {
        rule: command.report("estimate", "--model", "kimi-k3", "--rule", rule, "--turns", 200)["cost_usd"][
            "likely"
        ]
        for rule in ("no-memory", "tight", "new", "sliding", "whole")
    }
    assert cost["no-memory"] < cost["tight"] < cost["new"] < cost["sliding"]
    assert cost["whole"] > 2 * cost["no-memory"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"rule": "no-memory", "set": {"memory_bytes": 500}}, "has neither"),
        ({"rule": "whole", "set": {"handoff_tokens": 500}}, "never ends"),
        ({"set": {"handoff_tokens": 500}}, "counts of tokens"),
        ({"set": {"window.keep_turns": 5}}, "has no field"),
        ({"rule": "notes-only", "set": {"window.keep_turns": 5}}, "sliding"),
        ({"set": {"notebook": "edti"}}, "Did you mean 'edit'"),
        ({"set": {"notebook": "custom"}}, "--notebook"),
        ({"rule": "edit", "set": {"notebook.texts.not_fond": "x"}}, "Did you mean 'not_found'"),
        ({"rule": "recall", "set": {"tools.notes_name": "see_again"}}, "name of its own"),
    ],
)
def test_a_pairing_that_makes_no_sense_is_refused_before_anything_is_played(options, named):
    with pytest.raises(InputError, match=named):
        harness.play("random", **options)
    assert not Path("logs").exists()


def test_a_fork_cannot_carry_more_than_the_budget_and_reports_say_what_it_leaves_out():
    parent = harness.play(lambda _: harness.act("a", notes="n" * 600), turns=2)
    with pytest.raises(InputError, match="100 bytes over memory_bytes"):
        harness.fork(parent, "random", rule="tight", turns=3)
    fork = harness.fork(parent, "random", rule="sliding", set={"memory_bytes": 600}, turns=3)
    assert any("does not cover the turns" in caveat for caveat in harness.compare(fork).caveats)
