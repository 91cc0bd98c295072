"""What servers really send that would spoil a memory in silence, or stop a run that could be played."""

import itertools
import json
import shlex
from dataclasses import replace

import pytest

from harness.record.events import Lost
from tests.support.command import harness
from tests.support.playing import GOOD, handoff_after, play, play_command, resume, rule_file
from tests.support.records import events
from tests.support.server import Answer, Call, Canned, Server, chat_stream, in_order, notes, press
from tests.support.server import play as ordinary

JSON_ANSWER = json.dumps({"thought": "Go.", "notes": "Kept.", "buttons": ["up"]})


@pytest.mark.parametrize(
    "finish",
    [
        "abort",
        "insufficient_system_resource",
        "something_new",
        "model_length",
        "unexpected_end",
        "not_done",
        None,
    ],
)
def test_only_a_finish_reason_that_means_finished_is_done(finish):
    assert (
        handoff_after(chat_stream(content="So far I have", finish=finish, usage={"completion_tokens": 4}))
        == GOOD
    )


@pytest.mark.parametrize("finish", ["SPII", "guardrail_intervened"])
def test_a_filtered_reply_is_refused(finish):
    with Server(in_order(chat_stream(finish=finish, calls=[press("up")]))) as server:
        (turn,) = play(server, "vllm/x", turns=1).turns
    assert [call.reply.stop for call in turn.calls] == ["refused", "done"]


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


@pytest.mark.parametrize("finish", [None, "end", "END_TURN", "FINISH_REASON_STOP", "natural"])
def test_a_server_with_its_own_finish_reason_or_none_can_be_played_and_resumed(finish):
    def mute(prompt):
        return chat_stream(
            finish=finish, **{"content": GOOD} if prompt.is_handoff else {"calls": [press("up")]}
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


TOO_LARGE = "Request too large for gpt-5.5 on tokens per min (TPM): Limit 30000, Requested 37313."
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
        (
            lambda prompt: prompt.replies and prompt.options["max_completion_tokens"] > 500,
            refusal(TOO_LARGE, 429, "tokens"),
            "--max-output-tokens N --set handoff_every=N",
            1,
        ),
    ],
    ids=["roles", "filter", "rate limit"],
)
def test_the_fork_that_is_advised_works(refuses, answer, option, attempts):
    def script(prompt):
        return answer if refuses(prompt) else ordinary(prompt)

    with Server(in_order(Answer("Something rude.", [press("a")]), then=script)) as server:
        advice = play_command(server, "--turns", 3, expect=1).stderr.splitlines()[-1]
        assert (advice, server.requests) == (f"To go on: harness fork run@1 {option}", 1 + attempts)
        assert "(turn_limit)" in harness(*shlex.split(advice.replace("N", "500"))[4:], env=server.env).stdout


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


def gemini_quota(limit, quota):
    violations = [{"quotaMetric": "generate_content_free_tier_requests", "quotaId": quota}]
    error = {
        "code": 429,
        "status": "RESOURCE_EXHAUSTED",
        "message": f"You exceeded your current quota.\n* Quota exceeded, limit: {limit}",
        "details": [{"violations": violations}, {"retryDelay": "20s"}],
    }
    return Canned(json.dumps([{"error": error}]), 429, {"retry-after": "20"})


@pytest.mark.parametrize("tier", ["standard", "flex"])
@pytest.mark.parametrize(
    ("model", "answer", "remedy"),
    [
        ("gpt-5.5", refusal(TOO_LARGE, 429, "tokens"), "lower --max-output-tokens"),
        (
            "gpt-5.5",
            Canned([{"type": "error", "code": "rate_limit_exceeded", "message": TOO_LARGE}]),
            "lower --max-output-tokens",
        ),
        ("gpt-5.5", refusal("Rate limit reached (RPM): Limit 0, Requested 1.", 429), "Turn on billing"),
        ("gemini-3.5-flash", gemini_quota(0, "GenerateRequestsPerDayPerProjectPerModel"), "Turn on billing"),
        ("gemini-3.5-flash", gemini_quota(20, "GenerateRequestsPerDayPerProjectPerModel"), "Resume tomorrow"),
    ],
    ids=["too large", "too large in the stream", "no quota", "no quota at gemini", "daily at gemini"],
)
def test_a_rate_limit_that_no_wait_lifts_is_tried_once(model, answer, remedy, tier):
    with Server(lambda _: answer) as server:
        run = play(server, model, turns=1, tier=tier)
    assert (remedy in run.ending.detail, server.requests) == (True, 1)
    assert bool(run.ending.fork_with) == (remedy != "Resume tomorrow")


@pytest.mark.parametrize(
    "answer",
    [
        refusal("Rate limit reached (TPM): Limit 30,000, Used 25,000, Requested 7,313.", 429),
        replace(refusal("On tokens per day (TPD). Try again in 7m.", 429), headers={"retry-after": "420"}),
        refusal("Limit reached on requests per day (RPD). Please try again in 8.64s.", 429),
        refusal("Monthly usage limit reached. Try again in 2 minutes.", 429),
        refusal("You exceeded your current quota. See error-code#token-limit", 429, "insufficient_quota"),
        refusal("Allocated quota exceeded, please increase your quota limit.", 429, "insufficient_quota"),
        gemini_quota(10, "GenerateRequestsPerMinutePerProjectPerModel"),
    ],
)
def test_a_rate_limit_that_passes_is_waited_out(answer):
    with Server(faults=[answer] * 3) as server:
        assert play(server, "gemini-3.5-flash", turns=1).status == "turn_limit"


@pytest.mark.parametrize(
    "message",
    [
        "You have reached your weekly usage limit.",
        "Monthly limit reached. Try again in 71h3m.",
        "Your credits are used up.",
        "Your team has used all available credits.",
        "余额不足或无可用资源包，请充值。",
        "Budget has been exceeded! Current cost: 10.2, Max budget: 10",
    ],
)
def test_an_account_that_is_spent_is_tried_once(message):
    with Server(lambda _: refusal(message, 429)) as server:
        run = play(server, turns=1)
    assert (run.status, "Add credit" in run.ending.detail, server.requests) == ("no_balance", True, 1)


def test_a_call_without_reasoning_can_go_back_to_kimi():
    with Server(lambda _: Answer(calls=[press("a")])) as server:
        run = play(server, "kimi-k2.6", turns=3)
    assert (run.status, server.refusals, run.turns[0].thinking) == ("turn_limit", [], "")
    harness("replay", run.path)


def test_the_host_judges_its_own_levels_of_effort():
    with Server(keep=True) as server:
        assert play(server, "gemini-3.5-flash", turns=1, effort="xhigh").status == "turn_limit"
        said = play_command(server, "--effort", "medium", expect=1).stderr
        assert "may not take the effort 'medium'" in said and "harness fork run@0 --effort LEVEL" in said
        assert (
            "turn_limit" in harness("fork", "run@0", "--effort", "low", "--turns", 1, env=server.env).stdout
        )
    assert server.prompts[0].options["reasoning_effort"] == "xhigh"


def test_a_change_of_server_is_announced():
    names = iter(["k3 at A", "k3 at A", "k3 at B"])
    with Server(lambda _: chat_stream(calls=[press("a")], model=next(names))) as server:
        said = play_command(server, "--turns", 3).stderr
    assert said.count("now served by") == said.count("turn 3: the model is now served by k3 at B") == 1
