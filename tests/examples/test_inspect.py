import json
import shutil
import threading
from pathlib import Path

import pytest

import harness
from harness.record.events import Call as Asked
from harness.state import State
from tests.examples.helpers import EXAMPLES, needs, python, scribe
from tests.support import command
from tests.support.server import Answer, Call, Server, in_order, press

pytestmark = needs("inspect_ai")

# The strict server takes only requests that stream.
MODELS = {
    "anthropic/claude-sonnet-5": ("-M", "streaming=true"),
    "moonshot/kimi-k3": ("-M", "stream=true"),
}


def evaluate(model, *options, **task):
    """Inspect's log, and the run of each sample."""
    shutil.copytree(EXAMPLES, "examples")
    settings = [part for name, value in task.items() for part in ("-T", f"{name}={value}")]
    inspect = ("-m", "inspect_ai")
    python(
        *inspect, "eval", "examples/inspect_task.py", "--model", model, *MODELS[model], *settings, *options
    )
    (path,) = Path("logs").glob("*.eval")
    log = json.loads(python(*inspect, "log", "dump", path).stdout)
    assert log["status"] == "success", log["error"]["message"][-500:]
    return log, [harness.open_run(sample["metadata"]["run"]) for sample in log["samples"]]


def as_the_harness_asked(run):
    state = State(run)
    for event in state.walk():
        if isinstance(event, Asked):
            request = state.request(event.role)
            closed = {"additionalProperties": False}  # Inspect adds it to every tool.
            tools = [(tool.name, tool.description, tool.parameters | closed) for tool in request.tools]
            yield request.system, tools, [part for each in request.messages for part in parts_of(each)]


def parts_of(message):
    match message:
        case harness.UserMessage(parts):
            return [("user", part if isinstance(part, str) else part.png) for part in parts]
        case harness.ToolResult(call_id, text):
            return [(call_id, text)]
    return [
        (message.text.strip(), [(call.id, call.name, json.loads(call.arguments)) for call in message.calls])
    ]


def as_the_server_saw(prompt):
    parts = []
    for each in prompt.messages:
        if each.role == "assistant":
            # Over Chat Completions, Inspect puts a line break before a reply's words.
            parts.append((each.text.strip(), [(c.id, c.name, json.loads(c.arguments)) for c in each.calls]))
        else:
            parts += [(each.call_id or "user", part) for part in each.parts]
    return prompt.system, [(t["name"], t["description"], t["parameters"]) for t in prompt.tools], parts


def in_any_order(requests):
    return sorted(json.dumps(each, sort_keys=True, default=hash) for each in requests)


@pytest.mark.parametrize("model", MODELS)
def test_inspect_plays_two_days_at_once_and_sends_only_what_the_harness_shows(model, serve):
    skilled, both = scribe(), threading.Barrier(2, timeout=60)

    def script(prompt):
        if prompt.is_handoff:
            both.wait()
        return skilled(prompt)

    with Server(script, keep=True) as server:
        serve(server)
        log, runs = evaluate(model, seeds=2, turns=36)
    # Inspect also asks Anthropic to count the tokens of reasoning, and does without.
    assert all("count_tokens" in refusal for refusal in server.refusals)
    expected = [request for run in runs for request in as_the_harness_asked(run)]
    assert in_any_order(map(as_the_server_saw, server.prompts)) == in_any_order(expected)
    replies = [each for prompt in server.prompts for each in prompt.messages if each.role == "assistant"]
    assert replies and all(each.signature or each.thinking for each in replies)

    direct = [harness.play("scribe", rom="clerk", rule="tight", seed=seed, turns=36) for seed in (1, 2)]
    retention = [harness.compare(run).runs[0].retention for run in direct]
    assert [sample["scores"]["retention"]["value"] for sample in log["samples"]] == retention
    (score,) = log["results"]["scores"]
    assert score["metrics"]["mean"]["value"] == pytest.approx(sum(retention) / 2) and min(retention) > 0
    assert all(map(harness.replay, runs)) and len(command.report("runs")) == 4


def test_a_reply_that_is_of_no_use_is_asked_for_again(serve):
    odd = (
        Answer("I think", [press("up")], "Hm.", stop="cut_off"),
        Answer(" No call. ", thinking="Hm."),
        Answer("Next.", [press("a")], "Hm."),
        Answer("Next.", [Call("press_button", "{broken")], "Hm."),
        Answer("Next.", [Call("dance", "{}")], "Hm."),
        Answer("Next.", [press("a")], "Hm."),
        Answer("No.", thinking="Hm.", stop="refused"),
        Answer(thinking="Hm."),
    )
    with Server(in_order(*odd, then=scribe()), keep=True) as server:
        serve(server)
        log, (run,) = evaluate("moonshot/kimi-k3", seeds=1, turns=4)
    assert not server.refusals and (run.status, server.requests) == ("turn_limit", 10)
    assert list(map(as_the_server_saw, server.prompts)) == list(as_the_harness_asked(run))
    assert log["results"]["scores"][0]["unscored_samples"] == 1  # So short a run has no retention.
