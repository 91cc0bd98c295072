from contextlib import closing

import pytest

from tests.support.conversation import Conversation, talking_to
from tests.support.server import Answer, Canned, in_order, press


def counting(*counts, **delta):
    choices = [{"delta": {"content": "Hm."} | delta, "finish_reason": "stop"}]
    return in_order(
        *(Canned([{"choices": choices, "usage": {"prompt_tokens": n}}, "[DONE]"]) for n in counts)
    )


@pytest.mark.parametrize("name", ["ollama/qwen3-vl", "some-model"])
@pytest.mark.parametrize("context", range(2500, 4500, 250))
def test_a_server_that_trims_is_caught_within_a_turn(name, context):
    """Its turns are of one size. Among unequal ones, a count can go on growing for a turn more."""
    with talking_to(name, lambda _: Answer("Go.", [press("a")]), context=context, trims=True) as talk:
        caught = next(turn for turn in range(20) if talk.turn().stop == "trimmed")
    first_trimmed = next(
        turn for turn, prompt in enumerate(talk.server.prompts) if prompt.messages[0].role != "user"
    )
    assert caught - first_trimmed in (0, 1)


@pytest.mark.parametrize(
    ("name", "counts", "trimmed_at"),
    [
        ("ollama/x", [100, 100, 100, 100], []),
        ("ollama/x", [1, 2, 3, 4], []),
        ("ollama/x", [3000, 0, 3600, 3900], []),
        ("ollama/x", [3000, 3300, 3200], [2]),
        ("ollama/x", [3700, 4096, 4096], [2]),
        ("kimi-k3", [3000, 3300, 3200], []),
    ],
)
def test_which_counts_show_trimming(name, counts, trimmed_at):
    with talking_to(name, counting(*counts)) as talk:
        assert [turn for turn in range(len(counts)) if talk.turn().stop == "trimmed"] == trimmed_at


def test_thinking_that_a_template_drops_is_not_trimming():
    call = {"index": 0, "id": "1", "function": {"name": "update_notes", "arguments": "{}"}}
    with talking_to("vllm/x", counting(1000, 2100, 1500, reasoning="hm " * 1000, tool_calls=[call])) as talk:
        assert [talk.turn().stop, talk.say().stop, talk.turn().stop] == ["done"] * 3


def test_a_new_process_knows_from_the_window_that_the_counts_grew():
    with talking_to("ollama/x", counting(3700, 4096, 4096, 4096)) as talk:
        assert [talk.turn().stop, talk.turn().stop] == ["done"] * 2
        with closing(Conversation("ollama/x", talk.server.base_url("ollama/x"))) as resumed:
            resumed.messages = talk.messages
            assert resumed.turn().stop == "trimmed"


def test_openrouter_is_told_not_to_compress():
    with talking_to("openrouter/a/b") as talk:
        talk.turn()
    assert talk.server.prompts[0].options["plugins"] == [{"id": "context-compression", "enabled": False}]
