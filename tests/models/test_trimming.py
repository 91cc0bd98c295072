import pytest

from tests.support.conversation import talking_to
from tests.support.server import Canned, in_order


def counting(*counts, **delta):
    choices = [{"delta": {"content": "Hm."} | delta, "finish_reason": "stop"}]
    return in_order(
        *(Canned([{"choices": choices, "usage": {"prompt_tokens": n}}, "[DONE]"]) for n in counts)
    )


@pytest.mark.parametrize("name", ["ollama/qwen3-vl", "some-model"])
@pytest.mark.parametrize("context", range(2500, 4500, 250))
def test_a_server_that_trims_is_caught_within_a_turn(name, context):
    with talking_to(name, context=context, trims=True) as talk:
        stops = [talk.turn().stop for _ in range(12)]
    first_trimmed = next(
        turn for turn, prompt in enumerate(talk.server.prompts) if prompt.messages[0].role != "user"
    )
    assert stops.index("trimmed") - first_trimmed in (0, 1)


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


def test_openrouter_is_told_not_to_compress():
    with talking_to("openrouter/a/b") as talk:
        talk.turn()
    assert talk.server.prompts[0].options["plugins"] == [{"id": "context-compression", "enabled": False}]
