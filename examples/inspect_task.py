"""Clerk as a task for Inspect AI: inspect eval examples/inspect_task.py --model anthropic/claude-haiku-4-5"""

import json

from inspect_ai import Task, task
from inspect_ai import model as chat
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, mean, stderr
from inspect_ai.solver import solver
from inspect_ai.tool import ToolInfo

import harness

STOPS = {"max_tokens": "cut_off", "model_length": "cut_off", "content_filter": "refused"}


def conversation(request, originals):
    yield chat.ChatMessageSystem(content=request.system)
    for msg in request.messages:
        if isinstance(msg, harness.UserMessage):
            yield chat.ChatMessageUser(content=[content(part) for part in msg.parts])
        elif isinstance(msg, harness.Reply):
            name = {call.id: call.name for call in msg.calls}
            yield originals[msg.calls or msg.text]  # As the model gave it, with its signed reasoning.
        else:
            yield chat.ChatMessageTool(content=msg.text, tool_call_id=msg.call_id, function=name[msg.call_id])


def content(part):
    if isinstance(part, str):
        return chat.ContentText(text=part)
    return chat.ContentImage(image=f"data:image/png;base64,{part.base64}")


@solver
def play(**options):
    async def solve(state, generate):
        model, originals = chat.get_model(), {}
        with harness.start(name=str(model), rom="clerk", seed=state.sample_id, **options) as game:
            state.metadata["run"] = str(game.run.path)
            while request := game.request():
                tools = [ToolInfo.model_validate(tool, from_attributes=True) for tool in request.tools]
                output = await model.generate(list(conversation(request, originals)), tools)
                used = output.message.tool_calls or ()
                calls = tuple(harness.ToolCall(c.id, c.function, json.dumps(c.arguments)) for c in used)
                originals[calls or output.completion] = output.message
                stop = STOPS.get(output.stop_reason, "done")
                game.answer(harness.Reply(text=output.completion, calls=calls, stop=stop))
        retention = harness.compare(game.run).runs[0].retention
        state.scores = {"retention": Score.unscored() if retention is None else Score(value=retention)}
        return state

    return solve


@task
def clerk(seeds=6, rule="tight", turns=None):
    days = [Sample(id=seed, input=f"Day {seed} of Clerk") for seed in range(1, seeds + 1)]
    return Task(days, solver=play(rule=rule, turns=turns), metrics=[mean(), stderr()])
