"""No text that holds a model's control tokens becomes memory, and text that only looks odd does."""

import json
import random
import string

import pytest

import harness as package
from harness.models.control_tokens import holds_control_token
from harness.record.events import Sculpted
from tests.support.command import harness
from tests.support.playing import GOOD, handoff_after, play, play_command, rule_file
from tests.support.records import events
from tests.support.server import Answer, Call, Server, in_order, notes, press

K3_CALL = (
    '<|open|>tools<|sep|><|open|>call tool="press_button" index="1"<|sep|><|open|>argument key="buttons" '
    'type="array"<|sep|>["a"]<|close|>argument<|sep|><|close|>call<|sep|><|close|>tools<|sep|>'
)
MARKED_UP = [
    K3_CALL,
    f"I am in the shed. {K3_CALL} Then I will leave.",
    "<|tool_call_begin|>functions.press_button:3<|tool_call_argument_begin|>{}<|tool_call_end|>",
    'Go up.\n<tool_call>\n{"name": "press_button", "arguments": {"buttons": ["up"]}}\n</tool_call>',
    "<function=press_button>\n<parameter=buttons>\nup",
    '[TOOL_CALLS]press_button[ARGS]{"buttons": ["a"]}',
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>press_button<｜tool▁sep｜>{}",
    '<|"|>The key is in the shed.<|"|>',
    "<|channel>thought\nA guess, and",
    "<think>A guess, and",
    "A guess. </think> The key is in the shed.",
    "<|ponder|>A guess.<|say|>The key is in the shed.",
    "A guess.</musing>The key is in the shed.",
    "The key is<end_of_turn> in the shed.",
    "The key is in the shed.</think>The door is north.</think>Go there.",
    "<think>A guess.</think>The key is in the shed.</thinking>The door is north.",
    "I will save my notes.<|tool_calls_section_begin|>",
    "<|begin_of_thought|>A guess.<|end_of_thought|>",
    'press_button[ARGS]{"buttons": ["a"]}',
    "<tools>up</tools>",
    "<longcat_tool_call>up</longcat_tool_call>",
    "The key.\n<reasoning>A guess.</reasoning>",
    "The key<pad> is in the shed.",
    "The <unk><unk> is in the shed.",
    "The key.<s>The door.",
    "[INST] The key is in the shed.",
    "The key.[e~[The door.",
    "So <think> a guess </think> the key is in the shed.",
    "The key is in the shed.\n<think>A guess.</think>\nThe door is north.",
]
ORDINARY = [
    "◁ITEMS▷ <function>\n<thought> [/GOAL] <end_of_road>",
    "The key.\n</notes>\nThe door.\n</handoff>",
    "<Goal>The shed.</goal> Then:\n- <s>the key</s>",
    '{"buttons": ["a talks"], "action": "press_button", "place": "shed"}',
    "press_button(buttons=['a']) opens doors (mostly)",
    "press_button with a opens doors. I saved the map with update_notes(notes).",
    "Writing <tool_call> in my text did nothing, so I call press_button properly.",
    '{"place": "shed", "lesson": "press_button takes a list"}',
    'The sign reads "<think>".\n[thought] It may lie. [/thought] The door is north.',
    "My <goal> is the shed </goal>, and <b>not</b> the cave.",
    "The sign reads `</think>` and the door is north.",
    "+-----+\n|<.P.>|\n|<|>|v|\n<|..|> <|P|> <|A|B|> <|--|>\nshed <-> town |> gym <| cave",
    "| exit | <north|south> |\n|<door>|HP<10|x>3|\nHi <player_name>, <tool_shed>. [DONE] [TOOLS] axe [x] [/]",
    '<summary>\n<goal kind="main">Find the key.</goal>\n</summary>\n[Thought] 钥匙在<棚屋>｜北',
]


@pytest.mark.parametrize(
    "text",
    [
        *MARKED_UP,
        '```json\n{"name": "update_notes", "parameters": {"notes": "x"}}\n```',
        "[press_button(buttons=['a'])]",
        '{"buttons": ["a"]}',
        'Go up.\n{"name": "press_button", "arguments": {"buttons": ["up"]}}',
        'functools[{"name": "press_button", "arguments": {"buttons": ["up"]}}]',
        '{"arguments": {"buttons": ["up"]}, "name": "press_button"}',
        '{"action": "press_button", "buttons": ["up"]}',
        "[update_notes(notes='a (b)'), press_button(buttons=['a'])]",
        "call:press_button{buttons:[a]}",
        "Go up.\n```tool_code\nprint(default_api.press_button(buttons=['up']))\n```",
    ],
)
def test_markup_or_a_call_in_disguise_is_no_handoff(text):
    assert handoff_after(Answer(text)) == GOOD


@pytest.mark.parametrize("text", ORDINARY)
def test_prose_and_maps_are_a_handoff(text):
    assert handoff_after(Answer(text)) == text


@pytest.mark.parametrize(
    "form",
    [
        "{}<|im_end|>\n<|endoftext|>",
        "<|begin_of_box|>{}<|end_of_box|>",
        "<s>{}</s>",
        "{}<end_of_turn><pad>",
        "{}[e~[",
        "<|open|>response<|sep|>{}<|close|>response<|sep|>",
        "<think></think>{}",
        "<think>A guess.</think>{}",
    ],
)
def test_tokens_around_a_handoff_are_stripped(form):
    assert handoff_after(Answer(form.format("The answer."), thinking="A guess.")) == "The answer."


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("The key.</think>The door.", False),
        ("The key.\n</thinking>\nThe door.", False),
        ("<think>The key.</think>The door.", False),
        ("<thought>The key.</thought> The door.", True),
    ],
)
def test_beside_reasoning_no_part_of_a_handoff_is_taken_for_thinking(text, kept):
    assert handoff_after(Answer(text, thinking="A guess.")) == (text if kept else GOOD)


@pytest.mark.slow
@pytest.mark.parametrize("at_handoff", [False, True])
def test_the_user_is_told_that_it_was_markup(at_handoff):
    def script(prompt):
        if prompt.is_handoff:
            return Answer(K3_CALL)
        return writing("Kept." if at_handoff else K3_CALL, "native")

    with Server(script) as server:
        said = play_command(server, "--rule", rule_file(handoff_every=1), model="vllm/x", expect=1).stderr
    assert "its text held the model's own markup" in said and "Turn on the server's parsers" in said
    assert "--tool-mode" not in said


def writing(page, tool_mode):
    if tool_mode == "native":
        return Answer(calls=[notes(page), press("a")])
    escaped = json.dumps({"thought": "Go.", "notes": page, "buttons": ["a"]}).replace("<", "\\u003c")
    return Answer(escaped)


@pytest.mark.slow
@pytest.mark.parametrize("tool_mode", ["native", "json"])
def test_notes_with_markup_are_asked_for_again_and_others_are_kept(tool_mode):
    pages = [ORDINARY[number % len(ORDINARY)] for number in range(len(MARKED_UP))]
    answers = [writing(page, tool_mode) for pair in zip(MARKED_UP, pages, strict=True) for page in pair]
    with Server(in_order(*answers)) as server:
        rule = rule_file(handoff_every=len(pages) + 1)
        run = play(server, "vllm/x", rule=rule, tool_mode=tool_mode, turns=len(pages))
    assert [turn.notes for turn in run.turns] == pages
    assert {tuple(call.reply.stop for call in turn.calls) for turn in run.turns} == {("malformed", "done")}
    harness("replay", run.path)


def test_a_remark_with_markup_plays_and_recall_does_not_find_it():
    search = Answer(calls=[Call("search_past", '{"words": "shed"}')])
    answers = [Answer("A<|sep|> shed.", [press("up")]), Answer("A red shed.", [press("a")]), search]
    with Server(in_order(*answers), keep=True) as server:
        run = play(server, "vllm/x", rule="recall", turns=3)
    assert (run.turns[0].buttons, run.turns[0].thinking) == (("up",), "A<|sep|> shed.")
    assert server.prompts[3].messages[-1].text == "1 turns ago: A red shed."


@pytest.mark.parametrize("field", ["context", "notes"])
def test_a_sculptor_cannot_write_markup(field):
    rewrite = {"reason": "Stuck.", "context": "Go north.", "notes": "North."} | {field: f"Go.{K3_CALL}"}
    answers = [writing("Kept.", "native"), Answer(calls=[Call("rewrite_context", json.dumps(rewrite))])]
    with Server(in_order(*answers)) as server:
        sculptor = {"sculptor": "vllm/y", "sculptor_base_url": server.base_url("y")}
        run = play(server, "vllm/x", turns=2, sculptor_policy="targeted", **sculptor)
    decision = events(run.path, Sculpted)[0]
    assert (decision.action, decision.problem) == ("pass_through", "the reply was malformed")


def test_a_function_cannot_hand_off_a_stray_call_either():
    replies = [package.act("a"), package.Reply(text="<tool_call>{}</tool_call>"), package.Reply(text=GOOD)]
    run = package.play(lambda _: replies.pop(0), rule=rule_file(handoff_every=1), turns=1)
    assert run.turns[0].handoff == GOOD
    harness("replay", run.path)


def json_turn_after(form):
    answer = json.dumps({"thought": "Go.", "notes": "Kept.", "buttons": ["up"]})
    with Server(in_order(Answer(form.format(answer)))) as server:
        (turn,) = play(server, "vllm/x", tool_mode="json", turns=1).turns
    assert (turn.buttons, turn.notes, len(turn.calls)) == (("up",), "Kept.", 1)
    return turn


@pytest.mark.parametrize(
    "form",
    [
        "A guess.\n</think>\n\n{}",
        "<think>\nA guess.\n</think>\n{}",
        "<think> A guess. </think> {}",
        "A guess.</think>{}",
        "A guess.<|close|>think<|sep|>{}",
        "A guess.<|close|>think<|sep|><|open|>response<|sep|>{}"
        "<|close|>response<|sep|><|close|>message<|sep|>",
        "<|channel>thought\nA guess.<channel|>{}",
        "<reasoning>A guess.</reasoning>{}",
        "◁think▷A guess.◁/think▷{}",
        "[THINK]A guess.[/THINK]{}",
    ],
)
def test_thinking_that_is_left_in_the_text_is_thinking(form):
    assert handoff_after(Answer(form.format("The answer."))) == "The answer."
    assert json_turn_after(form).thinking == "A guess."


@pytest.mark.parametrize(
    "form",
    [
        "<|ponder|>A guess.<|say|>{}<|over|>",
        'thought\nA guess: {{"buttons": ["b"]}}? No.\n```json\n{}\n```',
    ],
)
def test_a_json_answer_plays_whatever_stands_before_it(form):
    assert "A guess" in json_turn_after(form).thinking


def test_a_token_of_any_name_is_known_in_any_map_and_no_map_is_taken_for_one():
    chance = random.Random(1)
    for _ in range(2000):
        squares = chance.choices([*"<>|.#-/[] \n", "P.", " door ", "12"], k=60)
        assert not holds_control_token("".join(squares))
        name = "".join(chance.choices(string.ascii_letters, k=chance.randint(3, 12)))
        token = chance.choice(["<|{}|>", "<|{}>", "<{}|>", "<｜{}▁end｜>", "</{}>x"]).format(name)
        squares.insert(chance.randrange(60), token)
        assert holds_control_token("".join(squares))
