import _thread
import itertools
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from email.utils import formatdate

import pytest

from harness.errors import InputError
from harness.models import remote, screening, transport
from harness.models.failures import from_error
from harness.models.interface import ModelError
from tests.support.conversation import Conversation, talking_to
from tests.support.server import Answer, Canned, Server, in_order

MODELS = ["kimi-k3", "claude-fable-5-2"]


def error(**fields):
    return {"error": fields}


@pytest.mark.parametrize(
    ("status", "body", "failure"),
    [
        (429, error(type="engine_overloaded_error"), "outage"),
        (429, error(type="rate_limit_reached_error", message="reached the model token limit"), "outage"),
        (
            429,
            [error(code=429, status="RESOURCE_EXHAUSTED", message="You exceeded your current quota")],
            "outage",
        ),
        (
            429,
            error(type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}),
            "no_balance",
        ),
        (400, error(message="You have reached your specified workspace API usage limits."), "no_balance"),
        (403, error(message="Insufficient balance"), "no_balance"),
        (402, "", "no_balance"),
        (403, error(type="permission_error"), "rejected"),
        (404, error(type="not_found_error"), "rejected"),
        (400, error(type="content_filter"), "rejected"),
        (
            400,
            {"object": "error", "message": "This model's maximum context length is 8192"},
            "context_overflow",
        ),
        (400, {"detail": "At most 1 image(s) may be provided in one prompt"}, "context_overflow"),
        (
            400,
            error(message="Provider returned error", metadata={"raw": "prompt is too long"}),
            "context_overflow",
        ),
        (413, "<html>", "context_overflow"),
        (500, error(message="image input is not supported - hint: provide the mmproj"), "rejected"),
        (503, error(message="Loading model"), "outage"),
        (None, error(code=402, message="Out of credits"), "no_balance"),
        (None, error(code=429), "outage"),
        (None, error(type="invalid_request_error"), "rejected"),
        (None, {"type": "error", "code": "insufficient_quota"}, "no_balance"),
        (None, {"code": "context_length_exceeded"}, "context_overflow"),
        (None, {"error": "Trying to keep 5000 tokens with a context length of 4096"}, "context_overflow"),
        (None, {"code": "image_content_policy_violation"}, "rejected"),
        (None, None, "outage"),
    ],
)
def test_errors_are_read_by_body_as_well_as_status(status, body, failure):
    assert from_error(body, status).failure == failure


@pytest.mark.parametrize(("wait", "seconds"), [("8.64s", 8.64), ("7m12.5s", 432.5), ("20ms", 0.02)])
def test_a_wait_that_only_the_message_names_is_honoured(wait, seconds):
    assert from_error(error(message=f"Please try again in {wait}."), 429).retry_after == seconds


@pytest.fixture
def unscaled():
    """Real waits are worked out. It is the loop that sleeps them, so none is slept here."""
    return {"HARNESS_RETRY_SCALE": "1"}


def test_an_outage_is_ridden_out_for_minutes_and_no_longer(unscaled):
    faults = itertools.repeat("overloaded")
    with talking_to("kimi-k3", faults=faults, env=unscaled) as talk, pytest.raises(ModelError) as caught:
        talk.turn()
    assert (caught.value.failure, talk.server.requests) == ("outage", remote.MAX_ATTEMPTS)
    assert 9 * 60 <= sum(wait for _, wait in talk.retries) <= 11 * 60


@pytest.mark.parametrize("name", MODELS)
def test_retry_after_is_honoured_within_reason(name, unscaled):
    date = formatdate(time.time() + 600, usegmt=True)
    faults = [
        Canned("", status, {"retry-after": wait})
        for status, wait in [(429, "90"), (402, "45.5"), (503, date), (429, "soon"), (429, "86400")]
    ]
    with talking_to(name, faults=faults, env=unscaled) as talk, pytest.raises(ModelError, match="86,400 s"):
        talk.turn()
    assert [wait for _, wait in talk.retries] == [
        90,
        45.5,
        pytest.approx(550, abs=50),
        pytest.approx(9, abs=1),
    ]


@pytest.mark.parametrize("name", MODELS)
def test_a_server_that_was_never_there_is_given_up_soon(name, monkeypatch):
    for variable, value in Server.env.items():
        monkeypatch.setenv(variable, value)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        talk = Conversation(name, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with closing(talk), pytest.raises(ModelError, match="There is no answer from"):
            talk.turn()
    assert len(talk.retries) == remote.ATTEMPTS_AT_FIRST_CONTACT - 1


def test_a_server_that_has_answered_before_is_waited_for():
    page = Canned("<html>Back soon</html>", headers={"content-type": "text/html"})
    with talking_to("ollama/x", faults=[None, *[page] * 10]) as talk:
        assert talk.turn().calls and talk.turn().calls


def test_a_forgotten_v1_is_pointed_out():
    with Server() as server, pytest.raises(ModelError, match="ends in /v1"):
        Conversation("some-model", server.url).turn()


@pytest.mark.parametrize("name", MODELS)
def test_silence_is_retried(name):
    with talking_to(name, faults=["silence"], env={"HARNESS_SILENCE_SECONDS": "0.3"}) as talk:
        assert talk.turn().calls
    assert "silence for 0.3 s" in talk.retries[0][0]


def test_a_bad_variable_is_named():
    with (
        pytest.raises(InputError, match="HARNESS_RETRY_SCALE"),
        talking_to("kimi-k3", env={"HARNESS_RETRY_SCALE": "x"}),
    ):
        pass


@pytest.mark.parametrize("name", [*MODELS, "gpt-6-sol"])
def test_a_huge_reply_is_billed_but_not_kept(name):
    huge = Answer("x" * (screening.MAX_REPLY_BYTES + 1), output_tokens=1000)
    with talking_to(name, in_order(huge), piece=1 << 16) as talk:
        reply = talk.turn()
    assert (reply.stop, reply.text, reply.usage.output) == ("cut_off", "", 1000)
    assert reply.cost_usd > 0


def test_huge_thinking_in_a_broken_stream_is_billed_but_not_kept():
    thinking = {"reasoning_content": "x" * screening.MAX_REPLY_BYTES}
    with talking_to("kimi-k3", faults=[Canned([{"choices": [{"delta": thinking}]}])]) as talk:
        assert talk.turn().calls
    assert [(len(lost.thinking), lost.cost_usd > 0) for lost in talk.fragments] == [(0, True)]


@pytest.mark.parametrize("name", MODELS)
def test_an_endless_stream_is_refused_once(name):
    endless = Canned(
        b"data: " + b"x" * transport.MAX_STREAM_BYTES, headers={"content-type": "text/event-stream"}
    )
    with talking_to(name, faults=[endless]) as talk, pytest.raises(ModelError, match="67,108,864 bytes"):
        talk.turn()
    assert talk.server.requests == 1


def test_the_supervisor_can_end_the_asking():
    with talking_to("kimi-k3", faults=["rate_limit"]) as talk:
        talk.retries = None
        with pytest.raises(AttributeError):
            talk.turn()
    assert talk.server.requests == 1


@pytest.mark.parametrize("name", MODELS)
def test_an_interrupt_passes_through(name):
    def interrupt(_):
        _thread.interrupt_main()
        return Answer("Too late.")

    with talking_to(name, interrupt) as talk, pytest.raises(KeyboardInterrupt):
        talk.turn()
    assert talk.server.requests == 1


def test_threads_with_a_model_each_do_not_mix(monkeypatch):
    for variable, value in Server.env.items():
        monkeypatch.setenv(variable, value)
    together = threading.Barrier(4)

    def echo(prompt):
        together.wait(60)
        return Answer(prompt.messages[-1].text)

    def converse(number):
        name = MODELS[number % 2]
        with closing(Conversation(name, server.base_url(name))) as talk:
            return [talk.say(f"I am {number}").text for _ in range(3)]

    with Server(echo) as server, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(converse, range(4))) == [[f"I am {number}"] * 3 for number in range(4)]
