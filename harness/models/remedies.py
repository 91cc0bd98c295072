"""What a user is told when a host gives no reply: what happened, and what to do about it."""

from harness.models.failures import Cause, Setback
from harness.models.hosts import host_of
from harness.models.interface import ModelError, ModelSettings, Reply, Request

_ADVICE: dict[Cause, str] = {
    "filtered": "Its content filter objects to something in the conversation.",
    "no_tool_calls": "This server cannot take the model's tool calls and their answers.",
    "too_many_images": "A window holds a screenshot for each turn. Raise the server's limit, as "
    """with vLLM's --limit-mm-per-prompt '{{"image": 100}}', or hand off sooner.""",
    "no_quota": "The account's tier allows no use of {model.model}, so waiting cannot help. "
    "Turn on billing or raise the tier and then resume, or take another model.",
    "over_the_rate_limit": "One request is more than the account's whole rate limit, so waiting cannot "
    "help. Raise the account's tier, lower --max-output-tokens, or hand off sooner.",
    "daily_limit": "The account has reached its daily limit. Resume tomorrow, or raise its tier.",
    "no_balance": "The account has no balance left, or has reached its limit. "
    "Add credit, raise the limit, or wait until it resets.",
    "bad_key": "It refuses the key in {host.key_variable}. {host.key_advice}",
    "context_overflow": "The conversation no longer fits the context. {host.context_advice}",
    "unreachable": "Is it up, and is the address right?",
}
_FORKS: dict[Cause, str] = {
    "no_tool_calls": "--tool-mode json",
    "no_quota": "--model M",
    "over_the_rate_limit": "--max-output-tokens N --set handoff_every=N",
}


def explain(
    setback: Setback, reason: str, server: str, model: ModelSettings, request: Request, flex: bool
) -> ModelError:
    """`reason` is the setback's own, made safe to record."""
    cause = "rejected" if setback.cause == "no_tool_calls" and not request.tools else setback.cause
    advice = _ADVICE.get(cause, "").format(model=model, host=host_of(model.provider))
    fork_with = _FORKS.get(cause, "")
    if model.pinned and setback.status == 404:
        advice = (
            f"The run is pinned to --provider {model.pinned}, which may not serve "
            f"{model.model}, or not with pictures and tools. Its page at OpenRouter lists those that do."
        )
        fork_with = "--provider NAME"
    elif cause == "filtered":
        has_history = any(isinstance(each, Reply) for each in request.messages)
        fork_with = "--fresh-window" if has_history else "--fresh-memory"
    elif cause == "rejected":
        advice, fork_with = _hint(reason.lower(), setback.status, model, flex)
    what = "There is no answer from" if setback.failure == "outage" else "The request was rejected by"
    return ModelError(setback.failure, f"{what} {server} ({reason}). {advice}".rstrip(), fork_with)


def _hint(reason: str, status: int | None, model: ModelSettings, flex: bool) -> tuple[str, str]:
    """The advice and the fork for a refusal of no known cause."""
    if flex and ("tier" in reason or "flex" in reason):
        return "If this model has no flex tier, give --tier standard.", ""
    if model.effort and ("effort" in reason or model.effort in reason):
        return f"{model.model} may not take the effort {model.effort!r}.", "--effort LEVEL"
    if "reasoning_content" in reason:
        return "A reply in this window has no reasoning, which the host wants back.", "--fresh-window"
    if status in (404, 405):
        return "Check the model's name, and that the address ends in /v1 if its API has that.", ""
    return "", ""
