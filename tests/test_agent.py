"""What real models send, and what the loop makes of it."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness import prompts
from harness.memory.conversation import Conversation
from harness.memory.editions import SHIPPED
from harness.models.interface import Reply, ToolCall, ToolResult
from harness.record.events import Call as CallEvent
from harness.record.events import Handoff, Played
from harness.tools import read_arguments
from tests.support.command import harness as command
from tests.support.playing import all_text, play, play_command, rule_file
from tests.support.records import events
from tests.support.server import Answer, Call, Server, in_order, notes, press
from tests.support.server import play as ordinary

BOTH_WIRES = pytest.mark.parametrize("model", ["kimi-k3", "claude-fable-5-2"])


def raw(buttons):
    return Call("press_button", json.dumps({"buttons": buttons}))


UNAMBIGUOUS = [
    ([raw(["A", " Up "])], ("a", "up")),
    ([raw("a")], ("a",)),
    ([raw("up, up A")], ("up", "up", "a")),
    ([raw('["left", "b"]')], ("left", "b")),
    ([raw([])], ()),
    ([press("up"), notes("x"), press("a")], ("up", "a")),
    ([press("start"), Call("look", "{}")], ("start",)),
]

WRONG = [
    (Answer("I will go up."), "No button was pressed"),
    (Answer(thinking="Hm."), "Your reply was empty"),
    (Answer(calls=[Call("press_button", '{"buttons": ["a"')]), "not a valid JSON object"),
    (Answer(calls=[press("jump")]), 'no button "jump"'),
    (Answer(calls=[press("l")]), 'no button "l"'),
    (Answer(calls=[raw("a+b")]), 'no button "a+b"'),
    (Answer(calls=[raw([1])]), "must be a list of button names"),
    (Answer(calls=[press(*["a"] * 500)]), "500 presses, and a turn allows 40"),
    (Answer(calls=[press("a"), press("jump")]), "other presses in this reply were refused"),
    (Answer(calls=[Call("press_buttons", '{"buttons": ["a"]}')]), 'no tool "press_buttons"'),
    (Answer(calls=[Call("update_notes", '{"notes": ["a"]}')]), "must be one string"),
    (Answer("SECRET", [press("a")], stop="refused"), "declined"),
    (Answer("SECRET", [press("a")], stop="cut_off"), "length limit"),
]


@BOTH_WIRES
def test_what_is_unambiguous_is_accepted_at_once(model):
    with Server(in_order(*(Answer(calls=calls) for calls, _ in UNAMBIGUOUS))) as server:
        run = play(server, model, turns=len(UNAMBIGUOUS))
    assert [turn.buttons for turn in run.turns] == [buttons for _, buttons in UNAMBIGUOUS]
    assert server.requests == len(UNAMBIGUOUS)


@BOTH_WIRES
def test_the_rest_is_named_to_the_model_asked_again_and_billed(model):
    answers = [answer for wrong, _ in WRONG for answer in (wrong, Answer(calls=[press("b")]))]
    with Server(in_order(*answers), keep=True) as server:
        run = play(server, model, turns=len(WRONG))
    assert [turn.buttons for turn in run.turns] == [("b",)] * len(WRONG)
    for (asked, again), (_, told) in zip(list(pairwise(server.prompts))[::2], WRONG, strict=True):
        assert all_text(again).count(told) > all_text(asked).count(told)
        assert sum(len(m.pngs) for m in again.messages) == sum(len(m.pngs) for m in asked.messages)
    assert "SECRET" not in all_text(server.prompts[-1])
    assert (run.totals.player.calls, run.totals.player.usage) == (len(answers), server.usage)
    command("replay", run.path)


def test_notes_over_the_bound_are_refused_whole_and_the_old_page_stands():
    pages = ["first", "好" * 2667, "x" * 8000]
    with Server(in_order(*(Answer(calls=[notes(page), press("a")]) for page in pages)), keep=True) as server:
        run = play(server, turns=3)
    assert [turn.notes for turn in run.turns] == ["first", "first", "x" * 8000]
    assert "1 bytes over the limit of 8000" in all_text(server.prompts[2])


def test_a_model_that_never_acts_stops_with_a_reason_and_can_be_resumed():
    with Server(lambda prompt: Answer("Hmm.")) as server:
        done = play_command(server, expect=1)
        assert "no_action" in done.stdout
        assert server.requests == 15
        assert all(turn.forfeited for turn in events("run", Played))
        server.script = ordinary
        command("resume", "run", "--turns", 8, env=server.env)
    assert harness.open_run("run").totals.turns == 8


@BOTH_WIRES
@pytest.mark.parametrize(
    "failure", [Answer("Going up.", [press("up")]), Answer(), Answer("Half", stop="cut_off")]
)
def test_a_failed_handoff_keeps_the_conversation_under_the_earlier_edition(model, failure):
    def script(prompt):
        first_window = sum(len(message.pngs) for message in prompt.messages) == 3
        return failure if prompt.is_handoff and first_window else ordinary(prompt)

    with Server(script, keep=True) as server:
        run = play(server, model, turns=7, rule=rule_file(base="new-2", handoff_every=3))
    assert [(event.turn, event.text is None) for event in events(run.path, Handoff)] == [
        (3, True),
        (6, False),
    ]
    pictures = [sum(len(message.pngs) for message in prompt.messages) for prompt in server.prompts]
    assert pictures == [1, 2, 3, 3, 3, 3, 4, 5, 6, 6, 1]


def test_a_model_that_never_hands_off_is_stopped():
    with Server(lambda prompt: Answer(calls=[press("a")])) as server:
        run = play(server, rule=rule_file(handoff_every=2))
    assert (run.status, run.totals.turns) == ("no_handoff", 10)


def test_notes_written_at_a_handoff_are_kept():
    answers = [Answer(calls=[press("a")]), Answer("First my notes.", [notes("late")]), Answer("The handoff.")]
    with Server(in_order(*answers), keep=True) as server:
        play(server, turns=2, rule=rule_file(handoff_every=1))
    assert "<handoff>\nThe handoff.\n</handoff>" in all_text(server.prompts[3])
    assert "<notes>\nlate\n</notes>" in all_text(server.prompts[3])


def test_lean_shows_the_notes_at_a_windows_start_and_after_a_refused_update():
    pages = ["one", None, "x" * 9000, None, None, None]
    answers = [Answer(calls=[*([notes(page)] if page else []), press("a")]) for page in pages]
    answers.insert(5, Answer("Handoff."))
    with Server(in_order(*answers), keep=True) as server:
        play(server, turns=6, rule=rule_file(base="lean", handoff_every=5))
    shown = [prompt.messages[-1].text.partition("<notes>")[2] for prompt in server.prompts]
    assert shown == ["\n\n</notes>", "", "", "\none\n</notes>", "", "", "\none\n</notes>"]


def test_json_mode_asks_for_the_same_two_actions():
    texts = [
        '{"thought": "t", "notes": "page", "buttons": ["A"]}',
        '```json\n{"thought": "t", "notes": "", "buttons": []}\n```',
        "I press up.",
        '{"thought": "t", "notes": null, "buttons": ["up"]}',
        "The handoff.",
    ]
    with Server(in_order(*map(Answer, texts)), keep=True) as server:
        run = play(server, "llamacpp/small", turns=4, tool_mode="json", rule=rule_file(handoff_every=3))
    assert [(turn.buttons, turn.notes) for turn in run.turns[:3]] == [
        (("a",), "page"),
        ((), "page"),
        (("up",), "page"),
    ]
    assert run.turns[2].handoff == "The handoff."
    assert [bool(prompt.json_schema) for prompt in server.prompts] == [True] * 4 + [False, True]
    assert not any(prompt.tools for prompt in server.prompts)
    assert prompts.JSON_MODE.no_press in all_text(server.prompts[3])
    assert run.header.setup.rule_name == "quick+json"
    command("replay", run.path)


def test_in_json_mode_one_more_action_is_not_taken_for_the_handoff():
    action = Answer('{"thought": "t", "notes": null, "buttons": ["a"]}')
    with Server(in_order(action, action, Answer('{"handoff": "By the well."}')), keep=True) as server:
        run = play(server, "llamacpp/small", turns=1, tool_mode="json", rule=rule_file(handoff_every=1))
    assert run.turns[0].handoff == "By the well."
    assert list(server.prompts[2].json_schema["properties"]) == ["handoff"]


def test_arguments_are_refused_at_one_depth_whoever_reads_them():
    nested = [read_arguments('{"x":' + "[" * depth + "]" * depth + "}") for depth in (30, 40, 950, 5000)]
    assert [arguments is None for arguments in nested] == [False, True, True, True]


def test_a_trimmed_context_stops_the_run_and_the_reply_is_not_acted_on():
    with Server(context=2500, trims=True) as server:
        done = play_command(server, model="ollama/small", expect=1)
        assert "context_overflow" in command("resume", "run", expect=1).stdout
    assert "context_overflow" in done.stdout
    assert [call.reply.stop for call in events("run", CallEvent)[-2:]] == ["trimmed"] * 2
    assert "OLLAMA_CONTEXT_LENGTH" in done.stderr
    last = events("run", CallEvent)[-1]
    assert (last.reply.stop, last.turn) == ("trimmed", len(events("run", Played)) + 1)
    with Server() as roomy:
        command("resume", "run", "--turns", 21, "--base-url", roomy.base_url("small"))
    command("replay", "run")


VALUES = st.recursive(
    st.none()
    | st.integers()
    | st.floats()
    | st.sampled_from(["a", "UP", "\ud83d", ""])
    | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["buttons", "notes"]), inner),
)
CALLS = st.lists(
    st.tuples(st.sampled_from(["press_button", "update_notes", ""]), VALUES.map(json.dumps) | st.text())
)
REPLIES = st.builds(
    lambda text, calls, stop: Reply(
        text=text, calls=tuple(ToolCall(f"c{n}", *call) for n, call in enumerate(calls)), stop=stop
    ),
    st.text(max_size=5),
    CALLS,
    st.sampled_from(["done", "done", "cut_off", "refused", "malformed"]),
)


@given(
    st.lists(st.tuples(st.sampled_from(["player", "handoff"]), REPLIES), max_size=6),
    st.sampled_from(list(SHIPPED)),
)
def test_any_replies_leave_a_conversation_that_only_grows_with_every_call_answered(exchanges, rule):
    conversation = Conversation(SHIPPED[rule], "gb", bytes.fromhex)
    for question, reply in exchanges:
        before = conversation.context.messages
        answer = conversation.hear(question, "", reply)
        messages = conversation.context.messages
        assert messages[: len(before)] == before
        assert set(answer.buttons or ()) <= {"a", "b", "start", "select", "up", "down", "left", "right"}
        assert len((answer.notes or "").encode()) <= 8000
        asked = [call.id for message in messages if isinstance(message, Reply) for call in message.calls]
        assert asked == [message.call_id for message in messages if isinstance(message, ToolResult)]


def test_a_function_may_report_that_its_server_trimmed_the_request():
    assert harness.play(lambda _: Reply(stop="trimmed"), turns=1).status == "context_overflow"
