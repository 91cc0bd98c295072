"""Telling a failure that will pass from one that will not. Codes decide, and words only where a host
gives no code of its own."""

import re
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, cast

from harness.models.interface import Failure

_NO_BALANCE_CODES = {
    "billing_error",
    "billing_hard_limit_reached",
    "enforced_spend_limit_reached",
    "exceeded_current_quota_error",
    "insufficient_quota",
}
_BAD_KEY_CODES = {"authentication_error", "invalid_authentication_error", "invalid_api_key"}
_OVERFLOW_CODES = {"context_length_exceeded", "exceed_context_size_error", "request_too_large"}
_BUSY_CODES = {"resource_unavailable", "flex_unavailable", "rate_limit_exceeded", "UNAVAILABLE"}
# Inside a stream there is no status, and an error passes unless its code says otherwise.
_REJECTED_CODE = re.compile(r"^invalid_|^image_|policy|content_filter|not_found_error|permission_error")

_NO_BALANCE_WORDS = re.compile(
    r"(?<!load )balance\b|(usage|spend(ing)?)[ _]limit|key limit exceeded|(week|month)ly|per.(week|month)"
    r"|(credits?|budget).{0,20}(deplet|used up|exhaust|exceeded)|余额|欠费|每[周月]"
    r"|(out of|used all|insufficient|enough|exceeded).{0,25}(credits|budget)",
    re.IGNORECASE,
)
_BAD_KEY_WORDS = re.compile(r"api key (not valid|expired)|valid api key", re.IGNORECASE)
_OVERFLOW_WORDS = re.compile(
    r"context (length|size|window|limit)|(prompt is|token length) too long|model token limit"
    r"|maximum (number of tokens|model length)|total message size",
    re.IGNORECASE,
)
# llama.cpp answers 500 when it was started without --mmproj or --jinja.
_UNSUPPORTED_WORDS = re.compile(r"input is not supported|requires --jinja")
_TOO_MANY_IMAGES = re.compile(r"too (many images|much media)|at most \d+ image", re.IGNORECASE)
_FILTERED = re.compile(r"content_filter|considered high risk|data_inspection_failed")
_NO_TOOL_CALLS = re.compile(
    r"role .?user.? after role .?tool|user\b.{0,60}\b(follow|after).{0,30}\btool|roles must alternate"
    r"|after.{0,20}\btool\b.{0,60}\bassistant|expected.{0,30}\bassistant.{0,40}\btool"
    r"|does not support tools|enable-auto-tool-choice|support tool use",
    re.IGNORECASE,
)

_NO_QUOTA = re.compile(r"\blimit(?: of|:)? 0(?![.,]?\d)", re.IGNORECASE)
_LIMIT_AND_REQUEST = re.compile(
    r"\blimit:? ([\d,]{1,15})\b.{0,40}?\brequested:? ~?([\d,]{1,15})", re.IGNORECASE
)
_DAILY_LIMIT = re.compile(r"\b[TR]PD\b|per[ _-]?day|daily", re.IGNORECASE)
# A limit over a rolling day says when there will be room again. Moonshot's and Gemini's last all day.
_CALENDAR_DAY = re.compile("TPD rate|PerDay")
# DashScope words its limit for a minute as OpenAI does an empty balance, but for the link.
_THROTTLE = re.compile(r"per.?min|\b[TR]PM\b|#token-limit|(?<!free )allocated quota", re.IGNORECASE)
_WAIT = re.compile(r"(?:again|retry) (?:in|after) ((?:\d{1,9}(?:\.\d+)? ?(?:ms|[hms])[a-z]* ?)+)")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
MAX_RETRY_AFTER_SECONDS = 15 * 60
# A filter that fired by mistake often lets the same request pass.
ATTEMPTS_AT_A_FILTER = 3
_ERROR_DEPTH = 5

Cause = (
    Failure
    | Literal["filtered", "too_many_images", "no_tool_calls", "unreachable"]
    | Literal["no_quota", "over_the_rate_limit", "daily_limit"]
)
_FAILURES: dict[Cause, Failure] = {
    "filtered": "rejected",
    "too_many_images": "context_overflow",
    "no_tool_calls": "rejected",
    "unreachable": "outage",
    "no_quota": "no_balance",
    "over_the_rate_limit": "rejected",
    "daily_limit": "no_balance",
}


@dataclass(eq=False)
class Setback(Exception):
    """One attempt failed. An outage is retried for long, and another failure not, unless `attempts` says so.

    It is `unanswered` if its host took the request and said nothing, so that a model may have worked on it.
    A `busy` host had no room for it. An `unreachable` one is down if it has answered before, or else absent.
    """

    cause: Cause
    reason: str
    _: KW_ONLY
    status: int | None = None
    retry_after: float | None = None
    attempts: int | None = None
    unanswered: bool = False
    busy: bool = False

    @property
    def failure(self) -> Failure:
        """What the run ends with, if this attempt is the last."""
        return _FAILURES.get(self.cause, cast(Failure, self.cause))


def cut_stream() -> Setback:
    return Setback("outage", "the stream ended before the reply did", unanswered=True)


def is_error(body: object) -> bool:
    """Whether JSON that came with a status of 200 is an error all the same."""
    if isinstance(body, dict):
        return bool(body.get("error")) or "error" in (body.get("type"), body.get("object"))
    return isinstance(body, list)


def from_error(body: Any, status: int | None = None, retry_after: float | None = None) -> Setback:
    """Read any host's form of error. One that came inside a 200 has no `status`."""
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error") or error
    if not isinstance(error, dict):
        error = {"message": error}

    codes = _strings(error, ("type", "code", "status", "error_code", "error_type"))
    words = " ".join(dict.fromkeys(_strings(error, ("message", "detail", "raw", "quotaId"))))
    if status is None and isinstance(error.get("code"), int) and 400 <= error["code"] <= 599:
        status = error["code"]
    said = " ".join([*codes, words])
    is_rate_limit = status == 429 or "rate_limit" in said
    wait = _wait_named(words) if is_rate_limit else None
    retry_after = wait if retry_after is None else retry_after
    cause = _lasting_limit(said, retry_after) if is_rate_limit else _cause(said)
    cause = cause or _classify(status, set(codes), words, retry_after)
    is_brief = wait <= MAX_RETRY_AFTER_SECONDS if wait else _THROTTLE.search(said)
    if is_brief and status in (429, None) and cause == "no_balance":
        cause = "outage"
    heading = " ".join([f"HTTP {status}" if status else "error in the stream", *codes[:1]])
    return Setback(
        cause,
        f"{heading}: {words}" if words.strip() else heading,
        status=status,
        retry_after=retry_after,
        attempts=ATTEMPTS_AT_A_FILTER if cause == "filtered" else None,
        busy=cause == "outage" and (status in (408, 429, 503) or not _BUSY_CODES.isdisjoint(codes)),
    )


def _strings(value: object, names: tuple[str, ...], depth: int = _ERROR_DEPTH) -> list[str]:
    """The texts under these names, in an error and in its details."""
    table = value if isinstance(value, dict) else {}
    inner = (value if isinstance(value, list) else table.values()) if depth else ()
    own = [table[name] for name in names if isinstance(table.get(name), str)]
    return own + [text for each in inner for text in _strings(each, names, depth - 1)]


def _wait_named(words: str) -> float | None:
    """The seconds of "try again in 7m12.5s"."""
    parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|[hms])", "".join(_WAIT.findall(words)[:1]))
    return sum(float(number) * _SECONDS[unit] for number, unit in parts) or None


def _lasting_limit(said: str, retry_after: float | None) -> Cause | None:
    """A rate limit that no short wait will lift."""
    if _NO_QUOTA.search(said):
        return "no_quota"
    for figures in _LIMIT_AND_REQUEST.findall(said):
        limit, requested = (int(figure.replace(",", "") or 0) for figure in figures)
        if requested > limit:
            return "over_the_rate_limit"
    soon = retry_after is not None and retry_after <= MAX_RETRY_AFTER_SECONDS
    if _CALENDAR_DAY.search(said) or (_DAILY_LIMIT.search(said) and not soon):
        return "daily_limit"
    return None


def _cause(said: str) -> Cause | None:
    if _FILTERED.search(said):
        return "filtered"
    if _TOO_MANY_IMAGES.search(said):
        return "too_many_images"
    return "no_tool_calls" if _NO_TOOL_CALLS.search(said) else None


def _classify(status: int | None, codes: set[str], words: str, retry_after: float | None) -> Failure:
    if status == 402:
        return "no_balance" if retry_after is None else "outage"
    if codes & _NO_BALANCE_CODES or (status in (400, 403, 429, None) and _NO_BALANCE_WORDS.search(words)):
        return "no_balance"
    if status == 401 or codes & _BAD_KEY_CODES or (status in (400, 403) and _BAD_KEY_WORDS.search(words)):
        return "bad_key"
    if status == 413 or codes & _OVERFLOW_CODES or (status != 429 and _OVERFLOW_WORDS.search(words)):
        return "context_overflow"
    if status is None:
        return "rejected" if any(map(_REJECTED_CODE.search, codes)) else "outage"
    passing = status in (408, 409, 425, 429) or (status >= 500 and status != 501)
    return "outage" if passing and not _UNSUPPORTED_WORDS.search(words) else "rejected"
