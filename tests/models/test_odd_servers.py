"""What servers really send that would spoil a memory in silence, or stop a run that could be played."""

import itertools
import json
import shlex

import pytest

import harness as package
from harness.record.events import Lost
from tests.support.command import harness
from tests.support.playing import play, play_command, resume, rule_file
from tests.support.records import events
from tests.support.server import Answer, Call, Canned, Server, chat_stream, in_order, notes, press
from tests.support.server import play as ordinary

GOOD = "I left the key in the shed."
JSON_ANSWER = json.dumps({"thought": "Go.", "notes": "Kept.", "buttons": ["up"]})


def handoff_after(first, model="vllm/x", **options):
    """The handoff that stands when the server answers `first`, and then something good."""
    with Server(in_order(Answer(calls=[press("a")]), first, Answer(GOOD))) as server:
        run = play(server, model, rule=rule_file(handoff_every=1), turns=1, **options)
    assert server.refusals == []
    return run.turns[0].handoff


@pytest.mark.parametrize(
    "text",
    [
        "<|tool_call_begin|>functions.press_button:3<|tool_call_argument_begin|>{}<|tool_call_end|>",
        'Go up.\n<tool_call>\n{"name": "press_button", "arguments": {"buttons": ["up"]}}\n</tool_call>',
        "<function=press_button>\n<parameter=buttons>\nup",
        '[TOOL_CALLS]press_button[ARGS]{"buttons": ["a"]}',
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>press_button<｜tool▁sep｜>{}",
        '```json\n{"name": "update_notes", "parameters": {"notes": "x"}}\n```',
        "[press_button(buttons=['a'])]",
        '{"buttons": ["a"]}',
    ],
)
def test_a_call_in_the_models_own_markup_is_no_handoff(text):
    assert handoff_after(Answer(text)) == GOOD


@pytest.mark.parametrize(
    "text",
    [
        "press_button with a opens doors. I saved the map with update_notes(notes).",
        "Writing <tool_call> in my text did nothing, so I call press_button properly.",
        '{"place": "shed", "lesson": "press_button takes a list"}',
        "The sign reads `</think>` and the door is north.",
    ],
)
def test_prose_that_mentions_a_tool_or_a_tag_is_a_handoff(text):
    assert handoff_after(Answer(text)) == text


def test_a_function_cannot_hand_off_a_stray_call_either():
    replies = [package.act("a"), package.Reply(text="<tool_call>{}</tool_call>"), package.Reply(text=GOOD)]
    run = package.play(lambda _: replies.pop(0), rule=rule_file(handoff_every=1), turns=1)
    assert run.turns[0].handoff == GOOD
    harness("replay", run.path)


@pytest.mark.parametrize(
    "finish", ["abort", "insufficient_system_resource", "something_new", "model_length", None]
)
def test_only_a_finish_reason_that_means_finished_is_done(finish):
    assert (
        handoff_after(chat_stream(content="So far I have", finish=finish, usage={"completion_tokens": 4}))
        == GOOD
    )


@pytest.mark.parametrize("model", ["kimi-k3", "claude-fable-5-2", "gpt-6-sol"])
def test_a_call_that_the_parser_closed_at_the_cap_is_cut_off(model):
    cut = Answer(calls=[notes("Key is in th"), press("a")], output_tokens=500)
    with Server(
        in_order(Answer(calls=[notes("Kept."), press("a")]), cut, Answer(calls=[press("b")]))
    ) as server:
        run = play(server, model, turns=2, max_output_tokens=500)
    assert [call.reply.stop for call in run.turns[1].calls] == ["cut_off", "done"]
    assert run.turns[1].notes == "Kept."


@pytest.mark.parametrize(
    "form", ["A guess.\n</think>\n\n{}", "<think>\nA guess.\n</think>\n{}", "A guess.</think>{}"]
)
def test_thinking_that_is_left_in_the_text_is_thinking(form):
    assert handoff_after(Answer(form.format("The answer."))) == "The answer."
    with Server(in_order(Answer(form.format(JSON_ANSWER)))) as server:
        (turn,) = play(server, "vllm/x", tool_mode="json", turns=1).turns
    assert (turn.buttons, turn.thinking) == (("up",), "A guess.")


def test_thinking_that_never_ends_is_no_handoff():
    assert handoff_after(Answer("<think>A guess, and")) == GOOD


@pytest.mark.parametrize(
    "answer", [Answer(thinking=f"Hm {{so}}.\n{JSON_ANSWER}"), Answer(json.dumps(JSON_ANSWER))]
)
def test_a_json_answer_is_found_in_the_reasoning_or_in_a_string(answer):
    with Server(lambda _: answer) as server:
        run = play(server, "vllm/x", tool_mode="json", turns=2)
    assert [(turn.buttons, turn.notes) for turn in run.turns] == [(("up",), "Kept.")] * 2


def test_json_mode_is_not_advised_when_it_is_on():
    with Server(lambda _: Answer(thinking="I only think.")) as server:
        said = play_command(server, "--tool-mode", "json", model="vllm/x", expect=1).stderr
    assert "reasoning and no answer" in said and "--tool-mode" not in said


@pytest.mark.parametrize("model", ["kimi-k3", "claude-fable-5-2", "gpt-6-sol"])
def test_arguments_that_are_encoded_twice_are_accepted(model):
    with Server(lambda _: Answer(calls=[Call("press_button", json.dumps(press("up").arguments))])) as server:
        assert [turn.buttons for turn in play(server, model, turns=2).turns] == [("up",)] * 2


def test_a_server_that_gives_no_finish_reasons_can_be_played_and_resumed():
    def mute(prompt):
        return chat_stream(
            finish=None, **{"content": GOOD} if prompt.is_handoff else {"calls": [press("up")]}
        )

    with Server(mute, faults=[None, None, "bad_key"]) as server:
        run = resume(server, play(server, "vllm/x", rule=rule_file(handoff_every=2), turns=3))
    assert (run.status, run.turns[1].handoff, server.requests) == ("turn_limit", GOOD, 5)


@pytest.mark.parametrize(("finish", "cause"), [(None, "no finish reason"), ("odd", "finish reason 'odd'")])
def test_a_stream_that_cannot_be_known_whole_stops_the_run_early(finish, cause):
    with Server(lambda _: chat_stream(content="So far I", finish=finish)) as server:
        run = play(server, turns=3)
    assert (cause in run.ending.detail, server.requests) == (True, 3)
    assert [lost.reply.text for lost in events(run.path, Lost)] == ["So far I"] * 3


@pytest.mark.parametrize("names_the_cache", [True, False])
@pytest.mark.parametrize("warm", [False, True])
def test_counts_that_leave_out_the_cache_are_not_taken_for_trimming(names_the_cache, warm):
    class Sparing(Server):
        def _stream(self, wire, prompt, answer):
            stream = super()._stream(wire, prompt, answer)
            usage = stream[-2]["usage"]
            cached = usage["prompt_tokens_details"]["cached_tokens"]
            usage["prompt_tokens"] -= cached
            usage["total_tokens"] -= cached
            usage["prompt_tokens_details"]["cached_tokens"] *= names_the_cache
            return stream

    with Sparing() as server:
        if warm:
            play(server, "ollama/x", turns=1, seed=9)
        run = resume(server, play(server, "ollama/x", turns=6), turns=12)
    assert (run.status, run.totals.turns) == ("turn_limit", 12)
    assert run.totals.own.lost <= 2


def refusal(message, status=400, kind="invalid_request_error"):
    return Canned({"error": {"type": kind, "message": message}}, status)


FILTERED = refusal("The request was rejected because it was considered high risk", kind="content_filter")


@pytest.mark.parametrize(
    ("refuses", "answer", "option", "attempts"),
    [
        (
            lambda prompt: any(each.role == "tool" for each in prompt.messages),
            refusal("Unexpected role 'user' after role 'tool'"),
            "--tool-mode json",
            1,
        ),
        (lambda prompt: any("rude" in each.text for each in prompt.messages), FILTERED, "--fresh-window", 3),
    ],
    ids=["roles", "filter"],
)
def test_the_fork_that_is_advised_works(refuses, answer, option, attempts):
    def script(prompt):
        return answer if refuses(prompt) else ordinary(prompt)

    with Server(in_order(Answer("Something rude.", [press("a")]), then=script)) as server:
        advice = play_command(server, "--turns", 3, expect=1).stderr.splitlines()[-1]
        assert (advice, server.requests) == (f"To go on: harness fork run@1 {option}", 1 + attempts)
        assert "(turn_limit)" in harness(*shlex.split(advice)[4:], env=server.env).stdout


def test_a_filter_that_fires_by_mistake_is_ridden_out():
    with Server(faults=itertools.cycle([FILTERED, FILTERED, None])) as server:
        assert play(server, turns=2).status == "turn_limit"


@pytest.mark.parametrize(
    ("answer", "status", "remedy"),
    [
        (
            refusal("At most 4 image(s) may be provided in one prompt."),
            "context_overflow",
            "--limit-mm-per-prompt",
        ),
        (
            refusal(
                "Your account request reached organization TPD rate limit, current: 1500271, limit: 1500000",
                429,
                "rate_limit_reached_error",
            ),
            "no_balance",
            "daily limit",
        ),
        (
            refusal("Invalid Authentication", 401, "invalid_authentication_error"),
            "bad_key",
            "https://api.moonshot.cn/v1",
        ),
    ],
    ids=["images", "daily", "platform"],
)
def test_a_refusal_is_named_with_its_remedy(answer, status, remedy):
    with Server(lambda _: answer) as server:
        run = play(server, turns=1)
    assert (run.status, remedy in run.ending.detail, server.requests) == (status, True, 1)


def test_a_change_of_server_is_announced():
    names = iter(["k3 at A", "k3 at A", "k3 at B"])
    with Server(lambda _: chat_stream(calls=[press("a")], model=next(names))) as server:
        said = play_command(server, "--turns", 3).stderr
    assert said.count("now served by") == said.count("turn 3: the model is now served by k3 at B") == 1
