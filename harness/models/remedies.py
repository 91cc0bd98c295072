"""What a user is told when a host gives no reply: what happened, and what to do about it."""

from harness.models.failures import Setback
from harness.models.hosts import host_of
from harness.models.interface import ModelError, ModelSettings, Reply, Request


def explain(
    setback: Setback, reason: str, server: str, model: ModelSettings, request: Request, flex: bool
) -> ModelError:
    """`reason` is the setback's own, made safe to record."""
    host = host_of(model.provider)
    rejected = f"The request was rejected by {server} ({reason})."
    fork_with = ""
    match setback.cause or setback.failure:
        case _ if model.pinned and setback.status == 404:
            message = (
                f"{rejected} The run is pinned to --provider {model.pinned}, which may not serve "
                f"{model.model}, or not with pictures and tools. Its page at OpenRouter lists those that do."
            )
            fork_with = "--provider NAME"
        case "filtered":
            message = f"{rejected} Its content filter objects to something in the conversation."
            has_history = any(isinstance(each, Reply) for each in request.messages)
            fork_with = "--fresh-window" if has_history else "--fresh-memory"
        case "no_tool_calls" if request.tools:
            message = f"{rejected} This server cannot take the model's tool calls and their answers."
            fork_with = "--tool-mode json"
        case "too_many_images":
            message = (
                f"{rejected} A window holds a screenshot for each turn. Raise the server's limit, as "
                """with vLLM's --limit-mm-per-prompt '{"image": 100}', or hand off sooner."""
            )
        case "no_quota":
            message = (
                f"{rejected} The account's tier allows no use of {model.model}, so waiting cannot help. "
                "Turn on billing or raise the tier and then resume, or take another model."
            )
            fork_with = "--model M"
        case "over_the_rate_limit":
            message = (
                f"{rejected} One request is more than the account's whole rate limit, so waiting cannot "
                "help. Raise the account's tier, lower --max-output-tokens, or hand off sooner."
            )
            fork_with = "--max-output-tokens N --set handoff_every=N"
        case "daily_limit":
            message = (
                f"The account has reached its daily limit at {server} ({reason}). "
                "Resume tomorrow, or raise the account's tier."
            )
        case "bad_key":
            message = f"The key in {host.key_variable} was refused by {server} ({reason}). {host.key_advice}"
        case "no_balance":
            message = (
                f"The account with {server} has no balance left, or has reached its limit ({reason}). "
                "Add credit, raise the limit, or wait until it resets."
            )
        case "context_overflow":
            message = f"The conversation no longer fits the context ({reason}). {host.context_advice}"
        case "outage" if setback.unreachable:
            message = f"There is no answer from {server} ({reason}). Is it up, and is the address right?"
        case "outage":
            message = f"Gave up on {server}: {reason}."
        case _ if flex and ("tier" in reason.lower() or "flex" in reason.lower()):
            message = f"{rejected} If this model has no flex tier, give --tier standard."
        case _ if model.effort and ("effort" in reason.lower() or model.effort in reason.lower()):
            message = f"{rejected} {model.model} may not take the effort {model.effort!r}."
            fork_with = "--effort LEVEL"
        case _ if "reasoning_content" in reason:
            message = f"{rejected} A reply in this window has no reasoning, which the host wants back."
            fork_with = "--fresh-window"
        case _ if setback.status in (404, 405):
            message = (
                f"{rejected} Check the model's name, and that the address ends in /v1 if its API has that."
            )
        case _:
            message = rejected
    return ModelError(setback.failure, message.rstrip(), fork_with)
